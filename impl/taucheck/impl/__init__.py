"""Finds a toolchain and builds libbec."""
