"""Signed binary recodings of an integer, least significant digit first."""

from itertools import pairwise

from taucheck.model.structures import Curve
from taucheck.spec.catalogue import Choice


def mods(k: int, w: int) -> int:
    """The residue of k modulo 2^w in the range −2^(w−1) … 2^(w−1) − 1."""
    half = 1 << (w - 1)
    return (k + half) % (2 * half) - half


def wnaf(k: int, w: int) -> list[int]:
    """The width-w non-adjacent form. Width 2 gives the plain NAF.

    >>> wnaf(7, 2), wnaf(0b1011101, 4)
    ([-1, 0, 0, 1], [-3, 0, 0, 0, 0, 3])
    """
    digits = []
    while k:
        digit = mods(k, w) if k % 2 else 0
        digits.append(digit)
        k = (k - digit) // 2
    return digits


def halving_digits(k: int, n: int, t: int, w: int) -> list[int]:
    """Digits with k ≡ Σ digits[i]·2^(i−t) (mod n), at least t + 1 of them (Fong et al. 2003, Lemma 4.13)."""
    digits = wnaf((k << t) % n, w)
    return digits + [0] * (t + 1 - len(digits))


def naf(C: Curve, k: int) -> list[int]:
    """The NAF by its closed form: digit i is bit i + 1 of 3k less bit i + 1 of k."""
    return [(3 * k >> i & 1) - (k >> i & 1) for i in range(1, (3 * k).bit_length())]


def recode(C: Curve, k: int, w: int) -> list[int]:
    return wnaf(k, w)


def judge(C: Curve, args: tuple[int], results: tuple[tuple[int, ...]], choice: Choice | None) -> str | None:
    """The properties that make the digits a width-w NAF of k, and so the only one."""
    (k,), (digits,) = args, results
    w = int(dict(choice.parameters)["w"]) if choice else 2
    places = [i for i, digit in enumerate(digits) if digit]
    if sum(digit << i for i, digit in enumerate(digits)) != k:
        return "the digits do not sum to k"
    if any(digits[i] % 2 == 0 or abs(digits[i]) >= 2 ** (w - 1) for i in places):
        return f"a digit is even, or not below {2 ** (w - 1)} in size"
    if any(j - i < w for i, j in pairwise(places)):
        return f"two of {w} consecutive digits are not zero"
    if digits and not digits[-1]:
        return "the leading digit is zero"
    return None
