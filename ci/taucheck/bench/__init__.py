"""Times libbec and its peers, interleaved in one run, and checks the results that it times."""
