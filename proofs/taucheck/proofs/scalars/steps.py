"""The contracts of the steps of recoding and of inversion."""

import random
from collections.abc import Iterator
from fractions import Fraction

import z3

from taucheck.proofs.machine.words import ONES, Graph, Value, Word, ones, signed
from taucheck.proofs.scalars.claims import Bits, ByCases, Claim, Congruence, Iteration, State
from taucheck.proofs.scalars.integers import W
from taucheck.proofs.scalars.multiword import BY_COLUMNS, buffer, positions, sign
from taucheck.proofs.scalars.prover import Buffer, Case, Contract, integer
from taucheck.proofs.scalars.ring import ONE, TAU, Element, S
from taucheck.proofs.solver import Term

STEP_BITS = 58
"""The coordinates that `bec_tau_step` takes."""
DIVSTEPS = 62
SPARE_BITS = 1
"""A step of the variants is proved for coordinates that would fit in their words with so many bits less."""
DIGIT_BITS = 32


def _signed_input(g: Graph, name: str, bits: int, without: int = 0) -> Value:
    return g.sign_extend(g.input(name, ones(bits) & ~without), bits)


def tau_step() -> Contract:
    bits, digits = STEP_BITS, TAU.codes

    def times_16(code: int, r0: Term, r1: Term) -> Element:
        """16(r − α)/s⁴, as s(1 − s) = 2."""
        return (Element(r0, r1) - digits[code]) * (ONE - S) ** 4

    def is_exact(digit: Term, r0: Term, r1: Term, q0: Term) -> Term:
        quotients = {code: times_16(code, r0, r1) for code in digits}
        exact = (z3.Implies(digit == code, (q.x | q.y) & 15 == 0) for code, q in quotients.items())
        return z3.And(q0 & 1 == 1, *exact)

    def is_quotient(code: int, *words: Term) -> Term:
        """But for rounding, which `is_exact` excludes."""
        r0, r1, q0, q1 = (z3.If(word < W // 2, word, word - W) for word in words)
        rest = times_16(code, r0, r1) - Element(16 * q0, 16 * q1)
        return z3.And(rest.x >= 0, rest.x < 16, rest.y >= 0, rest.y < 16)

    def is_right(r: list[int], digit: int, q: list[int]) -> bool:
        before, after = (Element(*map(signed, words)) for words in (r, q))
        alpha = digits.get(digit & 0xFF)
        return alpha is not None and after.odd and before == alpha + S**4 * after

    def cases(g: Graph) -> Iterator[Case]:
        words = [g.xor(_signed_input(g, "r0", bits + 1, without=1), 1), _signed_input(g, "r1", bits + 1)]

        def claims(returned: Value, q: list[Value]) -> Iterator[Claim]:
            digit = g.and_(returned, 0xFF)
            yield Bits(is_exact, [digit, *words, q[0]])
            yield ByCases(digit, list(digits), is_quotient, [*words, *q])

        yield Case("an odd r", {"r": Buffer("r", words, True)}, claims, is_right)

    claim = (
        f"r = α(digit) + s⁴·r′ exactly, with r′ odd and α the table of tau.h, for coordinates below 2^{bits}"
    )
    return Contract("bec_tau_step", claim, "machine code; Z3 on bit-vectors and on integers", cases)


def _variant_step(g: Graph, n: int, mu: int) -> Case:
    dg, dh = _signed_input(g, "g", DIGIT_BITS), _signed_input(g, "h", DIGIT_BITS)
    r0, r1 = buffer(g, "r0", n, writable=True), buffer(g, "r1", n, writable=True)
    r0.words[0] = g.input("r0[0]", ONES - 1)
    r0.words[-1] = _signed_input(g, f"r0[{n - 1}]", 64 - SPARE_BITS, without=int(n == 1))
    r1.words[-1] = _signed_input(g, f"r1[{n - 1}]", 64 - SPARE_BITS)
    places = positions(r0, r1)
    r0.words[0] = g.xor(r0.words[0], g.and_(dg, 1))

    def zero(*terms: tuple[int, list[Value]]) -> Congruence:
        """With a word to spare, a congruence between these numbers is an equation."""
        extended = [(c, [*words, *[sign(g, words[-1])] * (n + 1 - len(words))]) for c, words in terms]
        return Congruence(n + 1, extended, places)

    def is_right(x: list[int], y: list[int], g: int, h: int, _mu: int, _: int, *q: list[int]) -> bool:
        q0, q1 = map(integer, q)
        return (integer(x) - signed(g), integer(y) - signed(h)) == (-2 * q1, q0 + mu * q1)

    return Case(
        f"μ = {mu}",
        {"r0": r0, "r1": r1, "g": dg, "h": dh, "mu": mu & ONES},
        lambda _, q0, q1: [
            zero((1, r0.words), (-1, [dg]), (2, q1)),
            zero((1, r1.words), (-1, [dh]), (-1, q0), (-mu, q1)),
        ],
        is_right,
    )


def variant_step(n: int) -> Contract:
    claim = (
        f"r = g + hτ + τ·r′ exactly, for r0 − g even, coordinates of {64 * n - SPARE_BITS} bits"
        f" and a digit of {DIGIT_BITS}, signs included"
    )
    return Contract(
        f"bec_step_{n}",
        claim,
        BY_COLUMNS,
        lambda g: (_variant_step(g, n, mu) for mu in (1, -1)),
        secret=False,
    )


def divstep(G: Graph, state: State) -> State:
    """Bernstein and Yang's step on words, with its matrix. The first entry is η = −δ − 1/2."""
    eta, f, g, u, v, q, r = state
    odd = G.bit(g, 0)
    exchange = G.and_(G.bit(eta, 63), odd)

    def lower(x: Value, y: Value) -> Value:
        return G.select(exchange, G.sub(y, x), G.add(y, G.select(odd, x, 0)))

    return (
        G.select(exchange, G.sub(ONES - 1, eta), G.sub(eta, 1)),
        G.select(exchange, g, f),
        G.shift(lower(f, g), -1),
        G.shift(G.select(exchange, q, u), 1),
        G.shift(G.select(exchange, r, v), 1),
        lower(u, q),
        lower(v, r),
    )


def _true_divsteps(count: int, eta: int, f: int, g: int) -> list[int]:
    delta, u, v, q, r = -eta - Fraction(1, 2), 1, 0, 0, 1
    for _ in range(count):
        if delta > 0 and g % 2:
            delta, f, g, u, v, q, r = -delta, g, -f, q, r, -u, -v
        odd = g % 2
        delta, g, u, v, q, r = 1 + delta, (g + odd * f) // 2, 2 * u, 2 * v, q + odd * u, r + odd * v
    return [int(-delta - Fraction(1, 2)), u, v, q, r]


def divsteps() -> Contract:
    count = DIVSTEPS

    def trial(rng: random.Random, word: Word) -> int:
        return rng.randint(-3, 3) & ONES if word.x == "eta" else rng.getrandbits(64)

    def cases(G: Graph) -> Iterator[Case]:
        eta, f, g = _signed_input(G, "eta", 63), G.xor(G.input("f", ONES - 1), 1), G.input("g")
        start = (eta, f, g, 1, 0, 0, 1)
        yield Case(
            "an odd f",
            {"t": buffer(G, "t", 4, writable=True), "eta": eta, "f": f, "g": g},
            lambda new, t: [
                Iteration(G, divstep, count, start, [(new, 0), *zip(t, range(3, 7), strict=True)], trial)
            ],
            lambda _, eta, f, g, new, t: (
                [*map(signed, [new, *t])] == _true_divsteps(count, signed(eta), f, g)
            ),
        )

    claim = f"gives η and the matrix of {count} division steps on words, for f odd and |η| < 2^62"
    return Contract("bec_divsteps", claim, "machine code; Z3 on integers, by induction on the steps", cases)
