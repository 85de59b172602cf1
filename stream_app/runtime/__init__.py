"""The two shells around the pipeline: embedded, and Faust agents on Kafka."""
