"""Whether a user's numbers make a curve, and whether it is weak. Plain integers, so that it takes no Sage.

The `params` stage later proves what is only tested here: that n is prime, and the number of points.
"""

import itertools
from collections.abc import Iterator
from math import isqrt

from gmpy2 import is_prime

from taucheck.spec import polynomials
from taucheck.spec.parameters import Curve, Field

EMBEDDING_BOUND = 100
"""A pairing moves logarithms into GF(2^(mB)), for the embedding degree B, which must not be small."""
LEAST_ORDER_BITS = 160
COUNTED_DEGREE = 12
"""Up to this degree, the points are counted one by one."""
WITNESSES = 2


def _product(a: int, b: int) -> int:
    """Carry-less, four bits of b at a time."""
    multiples = [0]
    for i in range(4):
        multiples += [value ^ a << i for value in multiples]
    c = 0
    for byte in b.to_bytes((b.bit_length() + 7) // 8):
        c = c << 8 ^ multiples[byte >> 4] << 4 ^ multiples[byte & 15]
    return c


class Arithmetic:
    """In a field, with Barrett's reduction, whose cost does not depend on the shape of f."""

    def __init__(self, field: Field) -> None:
        self.m, self.f = field.m, field.modulus
        self._reciprocal, rest = 0, 1 << 2 * self.m
        while (excess := rest.bit_length() - self.m - 1) >= 0:
            self._reciprocal, rest = self._reciprocal | 1 << excess, rest ^ self.f << excess
        self._traces = sum(bit << i for i, bit in enumerate(polynomials.traces(self.f)))

    def mul(self, a: int, b: int) -> int:
        c = _product(a, b)
        return c ^ _product(_product(c >> self.m, self._reciprocal) >> self.m, self.f)

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

    def inv(self, a: int) -> int:
        u, v, g, h = a, self.f, 1, 0
        while u != 1:
            if u < v:
                u, v, g, h = v, u, h, g
            shift = u.bit_length() - v.bit_length()
            u, g = u ^ v << shift, g ^ h << shift
            if v == 1:
                return h
        return g

    def trace(self, a: int) -> int:
        return (a & self._traces).bit_count() & 1

    def solve(self, c: int) -> int:
        """A root of x² + x = c, for Tr(c) = 0: the sum of (c + … + c^(2^(i−1)))·δ^(2^i), where Tr(δ) = 1."""
        x, partial_trace, delta = 0, 0, self._traces & -self._traces
        for _ in range(1, self.m):
            partial_trace, delta = self.sqr(partial_trace) ^ c, self.sqr(delta)
            x ^= self.mul(partial_trace, delta)
        return x

    def quadratic(self, a: int, b: int, x: int) -> int:
        """(y/x)² + y/x, for a point of the curve (a, b) with x ≠ 0. There is one if this has trace 0."""
        return x ^ a ^ self.mul(b, self.inv(self.sqr(x)))

    def annihilates(self, k: int, b: int, x: int) -> bool:
        """Whether kP = O for the points with the abscissa x ≠ 0, by the ladder of López and Dahab (1999)."""
        R = [(1, 0), (x, 1)]
        for bit in map(int, f"{k:b}"):
            (X, Z), (X1, Z1) = R[bit], R[1 - bit]
            s, t, XX, ZZ = self.mul(X, Z1), self.mul(X1, Z), self.sqr(X), self.sqr(Z)
            Z1 = self.sqr(s ^ t)
            R[1 - bit] = self.mul(x, Z1) ^ self.mul(s, t), Z1
            R[bit] = self.sqr(XX) ^ self.mul(b, self.sqr(ZZ)), self.mul(XX, ZZ)
        return R[0][1] == 0


def only_cofactor(m: int, n: int) -> int | None:
    """The h that puts hn in Hasse's interval, if n is large enough for there to be at most one."""
    return ((1 << m) + 1 + isqrt(4 << m)) // n if n * n > 16 << m else None


def _count_fault(F: Arithmetic, curve: Curve) -> str | None:
    count = curve.h * curve.n
    abscissas = (x for x in range(1, 1 << F.m) if not F.trace(F.quadratic(curve.a, curve.b, x)))
    if F.m <= COUNTED_DEGREE:
        right = count == 2 + 2 * len(list(abscissas))
    else:
        witnesses = itertools.islice((x for x in abscissas if x > 3), WITNESSES)
        right = count % 2 == 0 and all(F.annihilates(count, curve.b, x) for x in witnesses)
    return None if right else "h·n is not the number of points of the curve"


def fault(curve: Curve) -> str | None:
    """The first condition that fails. The field's polynomial is irreducible."""
    F, m, n = Arithmetic(curve.field), curve.field.m, curve.n
    x, y, hasse = curve.gx, curve.gy, f"h·n is outside Hasse's interval 2^{m} + 1 ± 2·2^({m}/2)"
    for name in ("a", "b", "gx", "gy"):
        if getattr(curve, name) >> m:
            return f"{name} is not an element of the field: it has bit {m} or higher set"
    if curve.b == 0:
        return "b = 0, so the curve is singular"
    if F.mul(y, x ^ y) != F.mul(F.sqr(x), x ^ curve.a) ^ curve.b:
        return "G is not on the curve"
    if n.bit_length() > 2 * m:
        return hasse
    if not is_prime(n):
        return "n is not prime"
    if n == 2:
        return "n = 2, and the order of G must be an odd prime"
    if x == 0 or not F.annihilates(n, curve.b, x):
        return "n is not the order of G"
    if (curve.h * n - (1 << m) - 1) ** 2 > 4 << m:
        return hasse
    return None if only_cofactor(m, n) else _count_fault(F, curve)


def transfers(curve: Curve) -> list[str]:
    """The ways in which its logarithms may move to an easier group."""
    m = curve.field.m
    found = [] if is_prime(m) else [f"its degree {m} is composite"]
    degrees = (B for B in range(1, EMBEDDING_BOUND) if pow(2, m * B, curve.n) == 1)
    return found + [f"its embedding degree is {B}" for B in itertools.islice(degrees, 1)]


def weaknesses(curve: Curve) -> Iterator[str]:
    yield from transfers(curve)
    if curve.composite:
        yield "n is not prime"
    if curve.n.bit_length() < LEAST_ORDER_BITS:
        yield f"n is small, with {curve.n.bit_length()} bits"
