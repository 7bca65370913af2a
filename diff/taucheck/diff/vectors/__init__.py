"""Test-vector files."""
