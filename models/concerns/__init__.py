"""Foci that are judged post by post, so that they show even when no topic forms."""
