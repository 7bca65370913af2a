"""The facts that the bounds use for every curve, about models over the reals and the integers."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import z3

from taucheck.proofs.scalars.ring import Element, S
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.proofs.solver import Term

NEAREST = Fraction(4, 7)
"""The norm that Solinas's rounding can leave."""


@dataclass(frozen=True)
class Lemma:
    subject: str
    statement: str
    claim: Term


def _within(x: Term, bound: Term | Fraction) -> Term:
    limit = z3.RealVal(str(bound)) if isinstance(bound, Fraction) else bound
    return z3.And(-limit <= x, x <= limit)


def _norms() -> Iterator[Lemma]:
    x, y, u, v = z3.Reals("x y u v")
    r, other = Element(x, y), Element(u, v)
    twice_inner = (r + other).norm - r.norm - other.norm
    yield Lemma(
        "Z[τ]",
        "|r| = √N(r) is multiplicative and obeys the triangle inequality, |τ|² = 2, and r0², r1² ≤ 8N(r)/7",
        z3.And(
            (r * other).norm == r.norm * other.norm,
            4 * r.norm * other.norm - twice_inner**2 == 7 * (x * v - y * u) ** 2,
            (S * r).norm == 2 * r.norm,
            7 * x * x <= 8 * r.norm,
            7 * y * y <= 8 * r.norm,
        ),
    )
    nearest = [r.norm <= (r + Element(i, j)).norm for i in (-1, 0, 1) for j in (-1, 0, 1)]
    yield Lemma(
        "bec_ztau_partial_reduce_vartime",
        "rounding to a nearest element leaves a norm of at most 4/7",
        z3.Implies(z3.And(nearest), _within(r.norm, NEAREST)),
    )


def _division_steps() -> Iterator[Lemma]:
    """With 2^i·(f, g) = (u·f₀ + v·g₀, q·f₀ + r·g₀) after i steps."""
    f0, g0, f, g, u, v, q, r, scale = z3.Reals("f0 g0 f g u v q r scale")

    def invariant(scale: Term, f: Term, g: Term, u: Term, v: Term, q: Term, r: Term) -> Term:
        rows = ((f, u, v), (g, q, r))
        return z3.And(
            *(scale * value == a * f0 + b * g0 for value, a, b in rows),
            *(z3.Abs(a) + z3.Abs(b) <= scale for _, a, b in rows),
        )

    steps = [
        (g, (g - f) / 2, 2 * q, 2 * r, q - u, r - v),
        *((f, (g + odd * f) / 2, 2 * u, 2 * v, q + odd * u, r + odd * v) for odd in (0, 1)),
    ]
    yield Lemma(
        "bec_divsteps",
        "after i steps the matrix takes (f, g) to 2^i·(f′, g′), and each row's magnitudes sum to at most 2^i",
        z3.Implies(
            invariant(scale, f, g, u, v, q, r), z3.And([invariant(2 * scale, *step) for step in steps])
        ),
    )


def _window(w: int) -> Term:
    """A step of naf.c. A power of 2 is a multiple of 2^w, or at most half of it."""
    window, bit, above, limit, multiple = z3.Ints("window bit above limit multiple")
    modulus = 1 << w
    digit = z3.If(window % 2 == 0, 0, z3.If(window < modulus // 2, window, window - modulus))
    after = (window - digit) / 2 + bit * (modulus // 2)
    left, left_after = window + modulus * (bit + 2 * above), after + modulus * above
    is_power = z3.Or(limit == modulus * multiple, 2 * limit <= modulus)
    return z3.Implies(
        z3.And(window >= 0, window <= modulus, bit >= 0, bit <= 1, above >= 0),
        z3.And(
            left == digit + 2 * left_after,
            z3.And(after >= 0, after <= modulus, z3.Abs(digit) < modulus // 2),
            z3.Or(digit == 0, z3.And(digit % 2 == 1, after % (modulus // 2) == 0)),
            z3.Implies(z3.And(is_power, left <= limit), 2 * left_after <= limit),
        ),
    )


def lemmas(sizes: Sizes) -> list[Lemma]:
    widths = range(2, sizes["BEC_NAF_MAX_WIDTH"] + 1)
    naf = Lemma(
        "bec_wnaf_vartime",
        f"for w = 2 to {widths[-1]}, a step keeps the value; a nonzero digit is odd, below 2^(w−1) and"
        " followed by w − 1 zeros; and there is at most one more digit than the scalar has bits",
        z3.And([_window(w) for w in widths]),
    )
    return [*_norms(), *_division_steps(), naf]
