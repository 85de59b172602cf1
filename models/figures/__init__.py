"""The dead, injured, missing and evacuated, as a post gives them."""
