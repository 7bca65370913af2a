"""Proofs about scalars: multi-word arithmetic, recoding steps, and the bounds that they rely on."""
