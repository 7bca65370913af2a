"""Scalar multiplication on any curve: by doubling, by halving, and by the ladder."""
