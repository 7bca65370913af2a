"""Proofs about the compiled library and the formulas."""
