"""What each kind of channel must be sent, and what its answers mean."""
