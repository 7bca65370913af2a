"""The one statement of what a function does: it is proved of the function, and replaces calls of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from taucheck.proofs.whole.elements import Elements
from taucheck.proofs.whole.kinds import Kind

Values: TypeAlias = Sequence[Any]

ROLES = {
    "C": "the curve's handle",
    "F": "the field's handle",
    "p": "a public word; the contract is proved for each value that a caller passes",
    "P": "the same, of 32 bits",
    "v": "a value in registers",
    "i": "a pointer to an input",
    "o": "a pointer to an output, which may be an input too",
    "u": "a pointer to what is updated in place",
    "r": "the result",
}


@dataclass(frozen=True)
class Contract:
    """Its functions take the run, and then the arguments other than handles and outputs, as values."""

    claim: str
    roles: str
    """A letter of `ROLES` for each parameter."""
    kinds: Callable[..., Sequence[Kind]]
    """From the run and the public words, a kind for each of the roles v, i, o, u and r."""
    effect: Callable[..., Values] | None = None
    """The outputs and the result."""
    holds: Callable[..., bool] | None = None
    """What is proved in its place: a relation that also takes the outputs and the result."""
    reading: Callable[..., Values] | None = None
    """What callers use in its place: a consequence of it, by the mathematics that its docstring names."""
    requires: Callable[..., bool] | None = None
    """A precondition beyond the kinds: it is assumed of the function's inputs, and shown at each call."""
    elements: type[Elements] = Elements
    leaf: bool = False
    """Its proof runs all that it calls."""
    builds_table: bool = False
    """It is proved for a first call and for a later one."""
    method: str = "symbolic execution"
