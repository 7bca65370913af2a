"""Polynomials over GF(2), as integers, and the field polynomial that a user types."""

import re
from functools import lru_cache

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.parameters import Field

LARGEST_DEGREE = 2048
_EXAMPLE = "give the exponents, highest first, as in 283,12,7,5,0"


def clmul(a: int, b: int) -> int:
    if a.bit_count() < b.bit_count():
        a, b = b, a
    product = 0
    while b:
        product ^= a * (b & -b)
        b &= b - 1
    return product


def remainder(a: int, f: int) -> int:
    while (excess := a.bit_length() - f.bit_length()) >= 0:
        a ^= f << excess
    return a


@lru_cache(maxsize=1 << 16)
def times(a: int, b: int, f: int) -> int:
    return remainder(clmul(a, b), f)


@lru_cache(maxsize=1 << 17)
def times_power(a: int, e: int, f: int) -> int:
    """a·z^e modulo f. The exponent may be negative, since f has a constant term."""
    for _ in range(-e):
        a = (a ^ f if a & 1 else a) >> 1
    return remainder(a << e, f) if e > 0 else a


def square(a: int, f: int) -> int:
    return remainder(int(f"{a:b}", 4), f)


def frobenius(a: int, k: int, f: int) -> int:
    """a^(2^k) modulo f."""
    for _ in range(k):
        a = square(a, f)
    return a


def powers(a: int, count: int, f: int) -> list[int]:
    """1, a, a², ... modulo f."""
    found = [1]
    while len(found) < count:
        found.append(remainder(clmul(found[-1], a), f))
    return found


def traces(f: int) -> list[int]:
    """Tr(z^i) for each i below the degree: the power sums of f's roots, by Newton's identities."""
    m = f.bit_length() - 1
    present = [j for j in range(1, m + 1) if f >> (m - j) & 1]
    sums = [m & 1]
    for k in range(1, m):
        sums.append((sum(sums[k - j] for j in present if j < k) + k * (f >> (m - k) & 1)) & 1)
    return sums


def is_irreducible(f: int) -> bool:
    """Rabin's test: z^(2^m) = z modulo f, and z^(2^d) − z is prime to f for each proper divisor d of m."""
    m, z = f.bit_length() - 1, remainder(2, f)
    power = z
    for d in range(1, m):
        power = square(power, f)
        if m % d == 0:
            a, b = f, power ^ z
            while b:
                a, b = b, remainder(a, b)
            if a != 1:
                return False
    return square(power, f) == z


def parse_field(text: str) -> Field:
    """The field of a polynomial given by its exponents."""

    def refusal(reason: str) -> BadInput:
        return BadInput(f"the polynomial {quoted(text)} {reason}")

    parts = re.split(r"\s*,\s*|\s+", text.removeprefix("\ufeff").strip())
    if not all(re.fullmatch("[0-9]+", part) for part in parts):
        raise refusal(f"is malformed; {_EXAMPLE}")
    digits = [part.lstrip("0") or "0" for part in parts]
    if any(len(d) > 9 or int(d) > LARGEST_DEGREE for d in digits):
        raise refusal(f"has a degree above the limit of {LARGEST_DEGREE}")
    exponents = tuple(map(int, digits))
    if len(set(exponents)) < len(exponents):
        raise refusal("repeats an exponent")
    if list(exponents) != sorted(exponents, reverse=True):
        raise refusal(f"has its exponents out of order; {_EXAMPLE}")
    if exponents[0] < 2:
        raise refusal(f"has degree {exponents[0]}, and the least is 2")
    if exponents[-1]:
        raise refusal("has no constant term, so it is reducible; the last exponent must be 0")
    field = Field(f"gf{exponents[0]}", exponents)
    if not is_irreducible(field.modulus):
        raise refusal("is reducible, so it defines no field")
    return field
