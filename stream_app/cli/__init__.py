"""Commands. Each one parses, calls and prints, and imports only what it uses."""
