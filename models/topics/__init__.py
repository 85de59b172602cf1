"""Topic models, their scores, and the foci that topics are grouped into."""
