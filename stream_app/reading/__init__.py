"""Reading a watch as a duty officer would: voices, developments, figures and stakes."""
