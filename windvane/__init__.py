"""Windvane in a notebook or a script. docs/python.md has examples."""

from stream_app.notebook import Event, Reading, Sentence, Topic, analyse, cluster, fit_topics

__all__ = ["Event", "Reading", "Sentence", "Topic", "analyse", "cluster", "fit_topics"]
