"""Optimal addition chains for Itoh–Tsujii inversion (Maitin-Shepard, 2015). Nothing here needs SageMath."""
