"""The tables of the list of what needs a look."""
