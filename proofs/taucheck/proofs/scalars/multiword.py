"""The contracts of multiword.h, and of the variants' integers. B is 2^(64n)."""

from collections.abc import Callable, Iterator
from functools import partial

import z3

from taucheck.proofs.machine.words import JUNK, ONES, Graph, Op, Value, Word, cone, ones, signed
from taucheck.proofs.scalars.claims import Bits, Congruence
from taucheck.proofs.scalars.prover import Buffer, Case, Contract, integer, number
from taucheck.proofs.solver import Term

BY_COLUMNS = "machine code; Z3 on integers, by induction on the words"
WITH_PRODUCT = f"{BY_COLUMNS}, with the 64×64 product uninterpreted but for its bound"
BY_BITS = "machine code; Z3 on bit-vectors"


def buffer(g: Graph, name: str, n: int, *, writable: bool = False) -> Buffer:
    return Buffer(name, [g.input(f"{name}[{i}]") for i in range(n)], writable)


def positions(*buffers: Buffer) -> dict[Word, int]:
    cones = ((i, cone([value])) for b in buffers for i, value in enumerate(b.words))
    return {word: i for i, words in cones for word in words if word.op is Op.INPUT}


def sign(g: Graph, word: Value) -> Value:
    """The word that continues a number in two's complement."""
    return g.spread(g.bit(word, 63))


def _one_input(g: Graph, n: int) -> Iterator[tuple[str, Buffer, Buffer]]:
    c = buffer(g, "c", n, writable=True)
    yield f"n = {n}", c, buffer(g, "a", n)
    yield f"n = {n}, c = a", c, c


def _two_inputs(g: Graph, n: int) -> Iterator[tuple[str, Buffer, Buffer, Buffer]]:
    c, a, b = buffer(g, "c", n, writable=True), buffer(g, "a", n), buffer(g, "b", n)
    yield f"n = {n}", c, a, b
    yield f"n = {n}, c = a", c, c, b
    yield f"n = {n}, c = b", c, a, c
    yield f"n = {n}, a = b", c, a, a
    yield f"n = {n}, c = a = b", c, c, c


def _sum(way: int, n: int, label: str, c: Buffer, a: Buffer, b: Buffer) -> Case:
    return Case(
        label,
        {"c": c, "a": a, "b": b, "n": n},
        lambda carry, out: [
            Congruence(
                n + 1, [(1, a.words), (way, b.words), (-1, out), (-way, [*[0] * n, carry])], positions(a, b)
            )
        ],
        lambda _, a, b, n, carry, c: number(c) + way * (carry << 64 * n) == number(a) + way * number(b),
    )


def _sums(way: int, g: Graph, n: int) -> Iterator[Case]:
    return (_sum(way, n, *sharing) for sharing in _two_inputs(g, n))


def _products(g: Graph, words: list[Value], k: Value) -> list[Value]:
    """Each word times k, 128 bits wide."""
    halves = (g.mul(word, k)[0] for word in words)
    return [low.x for low in halves if isinstance(low, Word)]


def _addmul(g: Graph, n: int) -> Iterator[Case]:
    k = g.input("k")

    def case(label: str, c: Buffer, a: Buffer) -> Case:
        terms = [(1, c.words), (1, _products(g, a.words, k))]
        return Case(
            label,
            {"c": c, "a": a, "k": k, "n": n},
            lambda carry, out: [Congruence(n + 1, [*terms, (-1, [*out, carry])], positions(c, a))],
            lambda c, a, k, _, carry, out: number([*out, carry]) == number(c) + number(a) * k,
        )

    return (case(*sharing) for sharing in _one_input(g, n))


def _addmul_signed(g: Graph, n: int) -> Iterator[Case]:
    def case(negative: int, label: str, c: Buffer, a: Buffer) -> Case:
        k = g.xor(g.input("k", ones(63)), negative << 63)
        terms = [(1, c.words), (1, _products(g, a.words, k))]
        if negative:  # a·k ≡ (B − 1 − a)·|k| + |k|
            size = g.sub(0, k)
            terms[1:] = [(1, _products(g, [g.xor(word, ONES) for word in a.words], size)), (1, [size])]
        return Case(
            f"{label}, k {'<' if negative else '≥'} 0",
            {"c": c, "a": a, "k": k, "n": n},
            lambda _, out: [Congruence(n, [*terms, (-1, out)], positions(c, a))],
            lambda c, a, k, n, _, out: number(out) == (number(c) + number(a) * signed(k)) & ones(64 * n),
        )

    return (case(negative, *sharing) for negative in (0, 1) for sharing in _one_input(g, n))


def _is_shifted(out: Term, low: Term, high: Term, shift: Term) -> Term:
    """One count at a time, which spares the solver the shifter."""
    counts = {k: z3.BitVecVal(k, 64) for k in range(1, 64)}
    return z3.Or(
        [
            z3.And(shift == k, z3.substitute(out, (shift, k)) == z3.Extract(i + 63, i, z3.Concat(high, low)))
            for i, k in counts.items()
        ]
    )


def _shift_right(g: Graph, n: int) -> Iterator[Case]:
    bits = g.input("shift", 63)
    shift = g.or_(bits, g.is_zero(bits))  # 1 to 63

    def case(label: str, c: Buffer, a: Buffer) -> Case:
        words = [*a.words, sign(g, a.words[-1])]
        return Case(
            label,
            {"c": c, "a": a, "shift": g.xor(shift, g.input("above shift", ones(32) << 32, JUNK)), "n": n},
            lambda _, out: [Bits(_is_shifted, [out[i], *words[i : i + 2], shift]) for i in range(n)],
            lambda _c, a, shift, _n, _, c: integer(c) == integer(a) >> (shift & 63),
        )

    return (case(*sharing) for sharing in _one_input(g, n))


def _is_selected(out: Term, bit: Term, a: Term, b: Term) -> Term:
    return out == z3.If(bit == 1, a, b)


def _select(g: Graph, n: int) -> Iterator[Case]:
    bit = g.input("bit", 1)

    def case(label: str, c: Buffer, a: Buffer, b: Buffer) -> Case:
        return Case(
            label,
            {"c": c, "bit": bit, "a": a, "b": b, "n": n},
            lambda _, out: [Bits(_is_selected, [out[i], bit, a.words[i], b.words[i]]) for i in range(n)],
            lambda _c, bit, a, b, _n, _, c: c == (a if bit else b),
        )

    return (case(*sharing) for sharing in _two_inputs(g, n))


def _tells_zero(bit: Term, *words: Term) -> Term:
    return z3.If(z3.And([word == 0 for word in words]), bit == 1, bit == 0)


def _is_zero(g: Graph, n: int) -> Iterator[Case]:
    a = buffer(g, "a", n)
    yield Case(
        f"n = {n}",
        {"a": a, "n": n},
        lambda bit: [Bits(_tells_zero, [bit, *a.words])],
        lambda a, _, bit: bit == (not any(a)),
    )


def contracts(longest: int) -> list[Contract]:
    """For every length up to `longest`."""

    def contract(
        name: str, claim: str, method: str, cases: Callable[[Graph, int], Iterator[Case]]
    ) -> Contract:
        return Contract(
            f"bec_mw_{name}",
            f"{claim}, for 1 to {longest} words",
            method,
            lambda g: (case for n in range(1, longest + 1) for case in cases(g, n)),
        )

    return [
        contract("add", "c + B·carry = a + b", BY_COLUMNS, partial(_sums, 1)),
        contract("sub", "c − B·borrow = a − b", BY_COLUMNS, partial(_sums, -1)),
        contract("addmul", "c + B·carry becomes c + a·k", WITH_PRODUCT, _addmul),
        contract("addmul_signed", "c becomes c + a·k modulo B, for a signed k", WITH_PRODUCT, _addmul_signed),
        contract("shift_right", "c = ⌊a/2^shift⌋ for a signed a and 0 < shift < 64", BY_BITS, _shift_right),
        contract("select", "c = a if the bit is set, else b", BY_BITS, _select),
        contract("is_zero", "returns the bit a = 0", BY_BITS, _is_zero),
    ]


def _wrapped(way: int, n: int, g: Graph) -> Iterator[Case]:
    def case(label: str, c: Buffer, a: Buffer, b: Buffer) -> Case:
        return Case(
            label,
            {"c": c, "a": a, "b": b},
            lambda _, out: [Congruence(n, [(1, a.words), (way, b.words), (-1, out)], positions(a, b))],
            lambda _c, a, b, _, c: number(c) == (number(a) + way * number(b)) & ones(64 * n),
        )

    return (case(*sharing) for sharing in _two_inputs(g, n))


def _negated(n: int, g: Graph) -> Iterator[Case]:
    def case(label: str, c: Buffer, a: Buffer) -> Case:
        return Case(
            label,
            {"c": c, "a": a},
            lambda _, out: [Congruence(n, [(1, a.words), (1, out)], positions(a))],
            lambda _c, a, _, c: number(c) == -number(a) & ones(64 * n),
        )

    return (case(*sharing) for sharing in _one_input(g, n))


def integer_contracts(n: int) -> list[Contract]:
    """For a `bec_int` of n words."""
    rows = [
        ("add", "a + b", partial(_wrapped, 1, n)),
        ("sub", "a − b", partial(_wrapped, -1, n)),
        ("neg", "−a", partial(_negated, n)),
    ]
    return [
        Contract(f"bec_int_{name}", f"c = {value} modulo 2^{64 * n}", BY_COLUMNS, cases, secret=False)
        for name, value, cases in rows
    ]
