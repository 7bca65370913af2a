"""Square roots: c = even² + z·odd², so √c = even + √z·odd (Fong et al. 2003, section 4.2.3)."""

from functools import cache

from taucheck.model.fields.reduction import reduce_shift, remainder
from taucheck.model.fields.registers import nibbles_of, registers_of, shuffle
from taucheck.model.fields.words import W, clmul, join
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

# A nibble b3 b2 b1 b0 goes to the byte 00 b3 b1 00 b2 b0.
_SORTED = [u & 1 | u >> 1 & 2 | u << 3 & 16 | u << 2 & 32 for u in range(16)]
_SORTED_HIGH = [byte << 2 for byte in _SORTED]


def even_and_odd(c: int) -> tuple[int, int]:
    digits = f"0{c:b}"[::-1]
    return int(digits[0::2][::-1], 2), int(digits[1::2][::-1], 2)


def even_and_odd_by_shuffles(c: int) -> tuple[int, int]:
    """Two shuffles gather each byte's even bits in its low nibble and its odd bits in the high one."""
    even, odd = [], []
    for register in registers_of(c, c.bit_length() // 128 + 1):
        low, high = nibbles_of(register)
        sorted_bytes = (shuffle(_SORTED, low) | shuffle(_SORTED_HIGH, high)).to_bytes(16, "little")
        even.append(join([byte & 0xF for byte in sorted_bytes], 4))
        odd.append(join([byte >> 4 for byte in sorted_bytes], 4))
    return join(even, W), join(odd, W)


@cache
def root_of_z(F: Field) -> Element:
    return F.z ** (2 ** (F.m - 1))


@cache
def sparse_root_of_z(F: Field) -> int:
    """√z for f = z^m + z^k + 1, from f alone. It has few terms."""
    m, k, _ = F.params.exponents
    if k % 2:  # z = z^(m+1) + z^(k+1)
        return 1 << (m + 1) // 2 | 1 << (k + 1) // 2
    root, s = 1 << k // 2 | 1, (m - 1) // 2  # z = z^(1−m)·(z^k + 1)
    while s:  # z^(−t) = z^(k−t) + z^(m−t) for 1 ≤ t ≤ k
        t = min(s, k)
        root, s = remainder(F, root << (k - t) ^ root << (m - t)), s - t
    return root


def sqrt_general(F: Field, c: Element) -> Element:
    even, odd = even_and_odd(F.integer(c))
    return F.element(even) + root_of_z(F) * F.element(odd)


def sqrt_trinomial(F: Field, c: Element) -> Element:
    """The product with √z is one shift of `odd` for each of its terms."""
    even, odd = even_and_odd(F.integer(c))
    return reduce_shift(F, even ^ clmul(odd, sparse_root_of_z(F)))


def sqrt_shuffle(F: Field, c: Element) -> Element:
    """Negre and Robert (2013), section 4.2."""
    even, odd = even_and_odd_by_shuffles(F.integer(c))
    if "trinomial" in F.params.traits:
        return reduce_shift(F, even ^ clmul(odd, sparse_root_of_z(F)))
    return F.element(even) + root_of_z(F) * F.element(odd)
