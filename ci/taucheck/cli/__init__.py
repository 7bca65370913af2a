"""The command line and the gate."""
