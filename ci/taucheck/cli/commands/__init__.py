"""One module for each command. They import what is heavy only when they run."""
