"""Take alerts and summaries from a durable outbox to chat groups and machines."""
