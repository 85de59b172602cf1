"""What a running process shows of itself and its store: metrics, and health."""
