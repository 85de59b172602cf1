"""Algorithms over strings and arrays, with no Kafka, SQL, HTTP or settings."""
