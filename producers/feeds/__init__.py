"""Live feeds: growing files, RSS and Atom, and polled JSON."""
