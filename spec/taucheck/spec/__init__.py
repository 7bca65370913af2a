"""Parameters, the catalogue of operations, the line protocol and the evidence record."""
