"""Coordinate systems: the bare formulas, and `systems`, which makes them answer every input."""
