"""Weibo text: cleaning, sentences, words and copy fingerprints."""
