"""Live results, on their way through the store to Kafka topics."""
