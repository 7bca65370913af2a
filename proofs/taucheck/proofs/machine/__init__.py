"""Symbolic execution of machine code: from an ELF file to a graph of operations on 64-bit words."""
