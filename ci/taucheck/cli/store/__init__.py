"""Evidence that outlives its command: where it came from, its files, and which of it still stands."""
