"""τ-adic methods on Koblitz curves: the ring Z[τ], recodings, precomputation and multiplication."""
