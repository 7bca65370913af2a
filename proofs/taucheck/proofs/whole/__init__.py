"""Proves the functions of `bec.h` whole, from the machine code of the shared library.

A function runs on symbolic values. Where it calls one that has a contract, the contract takes the call's
place, and is proved in its turn for just those lengths and that sharing of buffers. Any other is run too.
"""
