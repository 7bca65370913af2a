"""Measures the gate: plants faults in a copy of the C, and records which stage catches each."""
