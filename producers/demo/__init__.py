"""A synthetic feed for the demo: three days of a fictional typhoon in a fictional city."""
