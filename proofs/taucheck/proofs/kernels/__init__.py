"""Proofs of field kernels, from their machine code."""
