"""Finds the first step at which the C parts from Sage, in a tracing build of a copy of it."""
