"""Inputs for every operation, derived from the kinds of its arguments."""
