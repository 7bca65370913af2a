"""Checks every entry of the bit matrices that the built library makes on first use."""

from collections.abc import Callable
from functools import cache

from taucheck.spec import polynomials
from taucheck.spec.parameters import Field


@cache
def _power_images(field: Field, k: int) -> list[int]:
    return polynomials.powers(polynomials.frobenius(2, k, field.modulus), field.m, field.modulus)


def _first_fault(field: Field, images: list[int], is_right: Callable[[int, int], bool]) -> str:
    if len(images) != (field.m + 3) // 4 * 4:
        return f"it has {len(images)} entries"
    for i, image in enumerate(images):
        if image >> field.m or not (is_right(i, image) if i < field.m else image == 0):
            return f"its entry for z^{i} is wrong: {image:#x}"
    return ""


def power_fault(field: Field, k: int, images: list[int]) -> str:
    """Why this is not the matrix of a ↦ a^(2^k), or the empty string."""
    return _first_fault(field, images, lambda i, image: image == _power_images(field, k)[i])


def halftrace_fault(field: Field, images: list[int]) -> str:
    """H(a) is a root of h² + h = a + Tr(a). As a sum of (m + 1)/2 conjugates of a it has that many times the
    trace of a, and since Tr(1) = 1 the other root, h + 1, has not."""
    traces = polynomials.traces(field.modulus)
    mask = sum(bit << i for i, bit in enumerate(traces))

    def is_right(i: int, h: int) -> bool:
        solves = polynomials.square(h, field.modulus) ^ h == 1 << i ^ traces[i]
        return solves and (h & mask).bit_count() % 2 == (field.m + 1) // 2 * traces[i] % 2

    return _first_fault(field, images, is_right)
