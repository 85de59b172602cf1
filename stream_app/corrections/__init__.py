"""What users put right: an event's title, two events that are one, and a post's sentiment."""
