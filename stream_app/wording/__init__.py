"""What every English or Chinese text of ours is built with."""
