"""The rule-based emotional value, which shows the words that counted."""
