"""The outside world as Posts: the contract, file readers, the Kafka publisher and the demo."""
