"""The console, its API and reports."""
