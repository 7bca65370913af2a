"""impl/src/scalar.c. B is 2^(64N)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import z3

from taucheck.proofs.scalars import claims
from taucheck.proofs.scalars.steps import DIVSTEPS
from taucheck.proofs.solver import Term
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.contracts.multiword import BY_SUBSTITUTION
from taucheck.proofs.whole.integers import Integer, Unknown, W, unknown
from taucheck.proofs.whole.kinds import Array, Bit, Kind, Raw, View, residue, scalar, structure
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.run import Run

BY_BITS = "symbolic execution; Z3 on bit-vectors"
LARGEST_ETA = 2**61


def _by_z3(run: Run, holds: Callable[..., Term], *numbers: Words) -> bool:
    """Of numbers that each have as many words as the first, or one."""

    def of_words(*terms: Term) -> Term:
        remaining = iter(terms)
        joined = ([next(remaining) for _ in number] for number in numbers)
        return holds(*(z3.Concat(*words[::-1]) if len(words) > 1 else words[0] for words in joined))

    claims.Bits(of_words, [word for number in numbers for word in number]).prove(run.bits.session)
    return True


def _reduces_once(run: Run, a: Words, c: Words) -> bool:
    n = run.curve.n
    return _by_z3(run, lambda a, c: c == z3.If(z3.ULT(a, n), a, a - n), a, c)


def _read_reduce_once(run: Run, a: Words) -> Values:
    need((value := run.integers.natural(a)).within(0, 2 * run.curve.n), "a number need not be below 2n")
    return [run.residues.words(value)]


def _tells_the_range(run: Run, a: Words, bit: Words) -> bool:
    return _by_z3(
        run, lambda a, bit: z3.If(z3.And(a != 0, z3.ULT(a, run.curve.n)), bit == 1, bit == 0), a, bit
    )


def _montgomery(run: Run, a: Integer, b: Integer) -> Values:
    return [run.residues.product(a, b) * pow(W**run.N, -1, run.curve.n)]


@dataclass(frozen=True)
class Signed(View):
    """In two's complement. A function is proved for magnitudes up to the bound, which its reading checks."""

    bound: int

    def any(self, run: Run) -> Integer:
        return unknown(-self.bound, self.bound)

    def to(self, run: Run, value: Integer) -> Words:
        return run.integers.words(value, self.size // 8)

    def of(self, run: Run, inner: Words) -> Integer:
        return run.integers.signed(inner)


def _read_divsteps(run: Run, eta: Integer, f: Words, g: Words) -> Values:
    """No entry of the matrix exceeds 2^62 in magnitude."""
    low = [run.integers.of(word) for (word,) in (f, g)]
    need(
        eta.within(-LARGEST_ETA, LARGEST_ETA + 1) and run.integers.is_odd(low[0]), "f may be even, or η huge"
    )
    matrix, new = [unknown(-(2**DIVSTEPS), 2**DIVSTEPS) for _ in range(4)], unknown(-(2**62), 2**62)
    run.log("divsteps", (eta, low, matrix, new))
    return [matrix, new]


class _State(Array):
    def any(self, run: Run) -> tuple[Integer, ...]:
        half = run.curve.n // 2
        return unknown(-half - 1, half) * 2 + 1, *super().any(run)[1:]


def _batch_kinds(run: Run) -> list[Kind]:
    eta = Signed(Raw(), LARGEST_ETA)
    return [_State(Signed(Raw((run.field.m + 65 + 63) // 64), run.curve.n), 4), eta, eta]


def _batch_holds(run: Run, state: Any, eta: Integer, after: Any, new_eta: Integer) -> bool:
    calls, n, (f, g, d, e) = run.logged("divsteps"), run.curve.n, state
    need(len(calls) == 1, "it does not make one batch of steps")
    ((given, low, (u, v, q, r), returned),) = calls
    return (
        (given, returned) == (eta, new_eta)
        and all((word - whole).divisible(W) for word, whole in zip(low, (f, g), strict=True))
        and list(after[:2]) == [run.integers.floor(x, 2**DIVSTEPS) for x in (u * f + v * g, q * f + r * g)]
        and all(map(run.residues.same, (x * W for x in after[2:]), (u * d + v * e, q * d + r * e)))
        and all(x.within(-n, n + 1) for x in after[2:])
    )


def _read_batch(run: Run, state: Any, eta: Integer) -> Values:
    """Batches from (n, a, 0, 1) and δ = 1/2 keep f ≡ 4^j·d·a, and no step makes f or g larger than n.

    By Bernstein and Harrison (2023), ⌈(9437b + 1)/4096⌉ steps leave f = ±gcd(n, a), for n < 2^b. As n is
    prime, that is ±1, or else a = 0, f = n and d ≡ 0.
    """
    n, (a, done, last) = run.curve.n, run.notes.get("division", (None, 0, None))
    if last != (state, eta):
        a, done = state[1], 0
        start = [x.constant for x in (state[0], *state[2:], eta)] == [n, 0, 1, -1] and a.within(0, n)
        need(start, "its state is neither the first nor what the last batch left")
    done += 1
    f, g, d, e = (unknown(-n, n) for _ in range(4))
    if 4096 * DIVSTEPS * done > 9437 * n.bit_length():
        sign = -1 if run.bits.choose(("f is negative", a, done)) else 1
        f = unknown(1, n) if sign == 1 else Integer.of(-1)
        d = Integer.of(Unknown(-n, n, exact=run.residues.inverse(a) * (sign * pow(4, -done, n))))
    after = (f, g, d, e), unknown(-1 - DIVSTEPS * done, DIVSTEPS * done)
    run.notes["division"] = a, done, after
    return after


def _operation(claim: str, inputs: str, effect: Callable[..., Values]) -> Contract:
    """An input is any scalar (s) or a residue (r)."""

    def kinds(run: Run) -> list[Kind]:
        return [scalar(run) if letter == "s" else residue(run) for letter in "r" + inputs]

    return Contract(claim, "Co" + "i" * len(inputs), kinds, effect, method=BY_SUBSTITUTION)


CONTRACTS = {
    "reduce_once": Contract(
        "c = a if a < n, else a − n",
        "Coi",
        lambda run: [structure(run), Raw(run.N)],
        holds=_reduces_once,
        reading=_read_reduce_once,
        leaf=True,
        method=BY_BITS,
    ),
    "bec_scalar_in_range": Contract(
        "returns the bit 1 ≤ a < n",
        "Cir",
        lambda run: [structure(run), Raw()],
        holds=_tells_the_range,
        reading=lambda run, a: [Bit().words(run, int(run.residues.is_key(run.integers.natural(a))))],
        leaf=True,
        method=BY_BITS,
    ),
    "montgomery_mul": _operation("c = a·b/B mod n, for b < n", "sr", _montgomery),
    "bec_scalar_reduce": _operation("c = a mod n", "s", lambda _, a: [a]),
    "bec_scalar_add": _operation("c = a + b mod n, for a and b below n", "rr", lambda _, a, b: [a + b]),
    "bec_scalar_mul": _operation(
        "c = a·b mod n, for b < n", "sr", lambda run, a, b: [run.residues.product(a, b)]
    ),
    "bec_scalar_inv": _operation(
        "c = 1/a mod n for 0 < a < n, and 0 for 0; the loop makes the steps that the bound asks for",
        "r",
        lambda run, a: [run.residues.inverse(a)],
    ),
    "bec_divsteps": Contract(
        "",
        "ovvvr",
        lambda _: [Array(Signed(Raw(), 0), 4), Signed(Raw(), 0), Raw(), Raw(), Signed(Raw(), 0)],
        reading=_read_divsteps,
    ),
    "division_batch": Contract(
        "applies the matrix of 62 division steps to (f, g), and modulo n to (d, e), which stay within ±n",
        "Cuvr",
        _batch_kinds,
        holds=_batch_holds,
        reading=_read_batch,
        method=BY_SUBSTITUTION,
    ),
}
