"""The language of watches and watched terms: its tree, its parser and its matching."""
