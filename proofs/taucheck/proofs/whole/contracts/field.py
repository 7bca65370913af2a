"""The kernels, and impl/src/field.h."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from taucheck.proofs.kernels import inversion, tables
from taucheck.proofs.kernels.contracts import matrix_index, matrix_words
from taucheck.proofs.machine.words import Value, positions
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.elements import Number, Numbers
from taucheck.proofs.whole.kinds import Bit, Element, Kind, Pointer, Raw, Table, element, structure
from taucheck.proofs.whole.paths import Words, known, need
from taucheck.proofs.whole.run import Run

HALFTRACE = "H"
ON_CONSTANTS = "execution on its constant inputs, and a check of every entry"


class Matrix(Table):
    """It is `HALFTRACE`, or the k of a ↦ a^(2^k). Where it is built it is its images, or −1 for each gap."""

    def content(self, run: Run, pointer: Value) -> list[int]:
        found = run.memory.locate(run.memory.definite(pointer))
        need(found and found[0] is run.memory.variables and found[1] % 8 == 0, "a pointer is to no matrix")
        assert found
        words, N, first, images = found[0].words, run.N, found[1] // 8, []
        for i in range(matrix_words(run.field) // N):
            unwritten = -1 if i < run.field.m else 0
            image = known([words.get(first + matrix_index(N, i, j), unwritten) for j in range(N)])
            images.append(-1 if image is None else image)
        return images

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        if wanted == HALFTRACE:
            fault = tables.halftrace_fault(run.field, got)
        else:
            fault = tables.power_fault(run.field, wanted, got)
        need(not fault, fault)
        return True


def _linear(run: Run, matrix: Any, a: Any) -> Values:
    if isinstance(matrix, list):
        need(isinstance(a, Number), "it applies a matrix that no proved function gave it")
        chosen = [matrix[i] for i in positions(a.value)]
        need(
            min(chosen, default=0) >= 0 and not max(matrix) >> run.field.m,
            "it uses an image that is not yet built",
        )
        return [run.elements.known(reduce(operator.xor, chosen, 0))]
    return [run.elements.apply(HALFTRACE, a) if matrix == HALFTRACE else a ** (1 << matrix)]


def _is_halftrace(run: Run, a: Any, c: Any) -> bool:
    """By its matrix, or term by term."""
    terms = reduce(operator.add, (a ** (4**i) for i in range((run.field.m + 1) // 2)))
    return run.elements.same(c, terms) or run.elements.same(c, run.elements.apply(HALFTRACE, a))


def _power(run: Run, index: int) -> Values:
    powers = inversion.table_powers(run.library.program.image, run.field)
    need(index < len(powers), "the field has no such matrix")
    return [powers[index]]


def _kernel(roles: str, effect: Callable[..., Values], *, loose: bool = True) -> Contract:
    """`kernels.contracts` has the claim, and the kernels' own prover proves it."""

    def kinds(run: Run) -> list[Kind]:
        by_role = {"o": Element(Raw(run.N)), "i": Element(Raw(run.N), loose), "m": Matrix(), "r": Bit()}
        return [by_role[role] for role in roles]

    return Contract("", roles.replace("m", "i"), kinds, effect)


def _is_zero(run: Run, a: Words) -> Values:
    """A reduced element is zero exactly if its words are."""
    if not run.elements.is_reduced(a):
        return [[run.bits.is_zero(a)]]
    return [Bit().words(run, int(run.elements.is_zero(run.elements.read(a))))]


CONTRACTS = {
    "kernel/add": Contract(
        "", "oii", lambda run: [Raw(run.N)] * 3, lambda run, a, b: [list(map(run.g.xor, a, b))]
    ),
    "kernel/mul": _kernel("oii", lambda _, a, b: [a * b]),
    "kernel/sqr": _kernel("oi", lambda _, a: [a**2]),
    "kernel/sqr4": _kernel("oi", lambda _, a: [a**16]),
    "kernel/mul_ab_cd": _kernel("oiiii", lambda _, a, b, c, d: [a * b + c * d]),
    "kernel/sqrt": _kernel("oi", lambda run, a: [run.elements.root(a)], loose=False),
    "kernel/trace": _kernel("ir", lambda run, a: [run.elements.trace(a)], loose=False),
    "kernel/linear": _kernel("omi", _linear, loose=False),
    "bec_fe_is_zero": Contract(
        "returns the bit that all the words of a are zero",
        "Fir",
        lambda run: [structure(run), Raw()],
        lambda run, a: [[run.bits.is_zero(a)]],
        reading=_is_zero,
        leaf=True,
    ),
    "bec_fe_multisqr": Contract(
        "c = a^(2^k)", "FoiP", lambda run, _: [element(run)] * 2, lambda _, a, k: [a ** (1 << k)]
    ),
    "bec_fe_inv": Contract(
        "c = 1/a, and 0 for a = 0",
        "Foi",
        lambda run: [element(run)] * 2,
        lambda run, a: [run.elements.inverse(a)],
    ),
    "bec_fe_halftrace": Contract(
        "c = H(a), the sum of a^(4^i) for i from 0 to (m − 1)/2",
        "Foi",
        lambda run: [element(run)] * 2,
        holds=_is_halftrace,
        reading=lambda run, a: [run.elements.apply(HALFTRACE, a)],
    ),
    "bec_power_matrix": Contract(
        "returns the matrix of a ↦ a^(2^k), for the field's k of that index",
        "FPr",
        lambda *_: [Pointer(Matrix())],
        _power,
        elements=Numbers,
        builds_table=True,
        method=ON_CONSTANTS,
    ),
    "bec_halftrace_matrix": Contract(
        "returns the matrix of the half-trace",
        "Fr",
        lambda _: [Pointer(Matrix())],
        lambda _: [HALFTRACE],
        elements=Numbers,
        builds_table=True,
        method=ON_CONSTANTS,
    ),
}
