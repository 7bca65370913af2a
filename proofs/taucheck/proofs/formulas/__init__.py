"""Proves the curve formulas, as the C and the Sage code compute them, in every field of characteristic 2."""
