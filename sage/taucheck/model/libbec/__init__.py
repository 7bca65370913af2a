"""libbec's own algorithms, with the C's names in the C's order. Each module lies beside one file of C."""
