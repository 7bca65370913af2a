"""Differential testing of any target against the specification."""
