"""What every layer needs to run: child processes, the pool, the cache, digests and the shipped files."""
