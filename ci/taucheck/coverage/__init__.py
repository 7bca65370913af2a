"""Which lines and branches of libbec the differential tests and the fuzz corpus reach."""
