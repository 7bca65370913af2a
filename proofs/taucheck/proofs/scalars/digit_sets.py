"""The digit sets of the τ-adic variants, as the built C computes them, and the bounds on their recodings.

The triangle inequality confines what is left of ρ to a small disc, and every element there is then tried.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import TypeAlias

from taucheck.impl.build import Build
from taucheck.proofs.scalars.lemmas import NEAREST
from taucheck.proofs.scalars.ring import COORDINATE, ZERO, Element, odd_elements, root, shrink
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.proofs.scalars.steps import DIGIT_BITS, SPARE_BITS
from taucheck.spec.errors import CouldNotCheck, quoted
from taucheck.spec.parameters import Curve

Conditions: TypeAlias = Iterator[tuple[str, bool]]
"""What an argument needs, each with whether it holds."""

REDUCED = Fraction(3, 5)
"""N(ρ)/n is below this."""
TAIL = 6
"""Expansions are followed one by one from so many places before place m."""
LONGEST = 200
SECONDS = 120


@dataclass(frozen=True)
class DigitSet:
    """In Z[s]. Dividing by s = μτ and not by τ changes signs only, and the digits are closed under those."""

    name: str
    w: int
    alpha: tuple[Element, ...]

    @cached_property
    def largest(self) -> Fraction:
        return root(max(alpha.norm for alpha in self.alpha))

    def digit(self, r: Element) -> Element:
        u = r.residue(self.w)
        return self.alpha[u // 2] if u < 2 ** (self.w - 1) else -self.alpha[(2**self.w - u) // 2]

    def length(self, r: Element) -> int:
        """Of the window τNAF, or `LONGEST` if it goes on."""
        for length in range(LONGEST):
            if r == ZERO:
                return length
            r = (r - self.digit(r) if r.odd else r).over_s()
        return LONGEST

    def drift(self, apart: int) -> Fraction:
        """A bound on Σ α·s^(−j·apart), over j ≥ 0."""
        return self.largest / (1 - shrink(apart))


@dataclass(frozen=True)
class Recodings:
    sets: tuple[DigitSet, ...]
    regular_lengths: dict[int, int]
    """By width."""


def read(build: Build, curve: Curve, rows: list[str]) -> Recodings:
    """`rows` is what `bec-eval --list` prints."""
    pattern = re.compile(rf"tau\.(digits|recode\.regular)/\w+:w=(\d+)\S* {re.escape(curve.name)}")
    found = [match for row in rows if (match := pattern.fullmatch(row))]
    requests = "".join(f"{match[0]}{' 1' * (match[1] != 'digits')}\n" for match in found)
    command = [*build.runner, str(build.eval)]
    try:
        done = subprocess.run(command, input=requests, capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise CouldNotCheck(f"bec-eval did not list the digit sets within {SECONDS} s") from None
    replies = done.stdout.splitlines()
    sets, lengths = [], {}
    for match, reply in zip(found, [*replies, "no reply"], strict=False):
        if not reply.startswith("ok "):
            raise CouldNotCheck(f"bec-eval answered {match[0]} with {quoted(reply)}")
        lists = [[int(item, 16) for item in value.split(",")] for value in reply.split()[1:]]
        if match[1] == "digits":
            alpha = tuple(Element(g, curve.mu * h) for g, h in zip(*lists, strict=True))
            sets.append(DigitSet(match[0].split()[0], int(match[2]), alpha))
        else:
            lengths[int(match[2])] = len(lists[0])
    if not sets or not lengths:
        raise CouldNotCheck(f"bec-eval lists no digit sets or no regular recoding for {curve.name}")
    return Recodings(tuple(sets), lengths)


def _is_digit_set(D: DigitSet) -> tuple[str, bool]:
    classes = [alpha.residue(D.w) for alpha in D.alpha if alpha.norm < 2**D.w]
    return f"{D.name} has a digit of norm below 2^w in each odd class", classes == [
        *range(1, 2 ** (D.w - 1), 2)
    ]


def _too_long(D: DigitSet, radius: Fraction, most: int) -> Element | None:
    return next((r for r in odd_elements(radius) if D.length(r) > most), None)


def termination(recodings: Recodings) -> Conditions:
    """An odd r becomes (r − α)/s^w, which is smaller unless |r| ≤ |α|/(2^(w/2) − 1)."""
    for D in recodings.sets:
        yield _is_digit_set(D)
        endless = _too_long(D, D.drift(D.w) * shrink(D.w), LONGEST - 1)
        yield f"{D.name} ends the expansion of {endless or 'each small element'}", endless is None


def reduction(curve: Curve, sizes: Sizes) -> Conditions:
    """Each coordinate of k/δ is cut to so many bits twice: in the reciprocal, and in the product."""
    error = Fraction(2, 2 ** sizes["BEC_FRACTION_BITS"]) * root(Element(1, 1).norm)
    yield "N(ρ) < 3n/5", (root(NEAREST) + error) ** 2 < REDUCED
    reciprocal = 8 * curve.field.bytes + sizes["BEC_FRACTION_BITS"]
    dividend = COORDINATE * root(curve.n) * 2**reciprocal
    product = (dividend / curve.n + 1) * 256**curve.field.bytes
    yield "its products fit a bec_int", max(dividend, product) < 2 ** (64 * sizes["BEC_INT_WORDS"] - 1)


def _room(sizes: Sizes) -> int:
    """The shortest array that the variants keep τ-adic digits in."""
    lengths = [size for name, size in sizes.arrays.items() if name.endswith((".u", ".v", ".spread"))]
    return min([sizes.array("bec_koblitz_regular_vartime.spread"), *lengths])


def _holds(words: int, radius: Fraction) -> bool:
    return bool(COORDINATE * radius < 2 ** (64 * words - 1 - SPARE_BITS))


def precision(curve: Curve, sizes: Sizes, recodings: Recodings) -> Conditions:
    m, start = curve.field.m, root(REDUCED * curve.n)
    D = max(recodings.sets, key=lambda D: D.largest)
    drift, full = D.drift(1) * shrink(1), sizes.of("FULL_WORDS", m)
    yield "the digits are in a step's range", COORDINATE * D.largest < 2 ** (DIGIT_BITS - 1)
    yield "ρ + δ and its quotients fit FULL_WORDS", _holds(full, start + root(curve.n) + drift)
    yield "there is a step for FULL_WORDS", full <= sizes["BEC_MAX_STEP_WORDS"]
    for i in range(m + max(D.w for D in recodings.sets)):
        words = sizes.of("BEC_STEP_WORDS", m - i)
        fits = words <= min(full, sizes.of("BEC_STEP_WORDS", m - i + 1)) and _holds(
            words, start * shrink(i) + drift
        )
        yield f"at place {i}, the coordinates fit BEC_STEP_WORDS", fits


def _tails(D: DigitSet, curve: Curve) -> Iterator[tuple[int, Fraction]]:
    """For each place i from m − TAIL on, a bound on what is left there if it has the first digit since."""
    first = max(curve.field.m - TAIL, 0)
    for i in count(first):
        before = min(first - 1, i - D.w)  # the last place that can have an earlier digit
        radius = root(REDUCED * curve.n) * shrink(i) + D.drift(D.w) * shrink(i - before)
        if radius < 1:
            return
        yield i, radius


def window_lengths(curve: Curve, sizes: Sizes, recodings: Recodings) -> Conditions:
    m = curve.field.m
    for D in {(D.w, D.alpha): D for D in recodings.sets}.values():
        yield f"the buffers hold {m + D.w} digits", m + D.w <= _room(sizes)
        yield _is_digit_set(D)
        for i, radius in _tails(D, curve):
            late = _too_long(D, radius, m + D.w - i)
            yield (
                f"with {D.name}, {late or 'what is left'} at place {i} ends within m + w digits",
                late is None,
            )


def regular_lengths(curve: Curve, sizes: Sizes, recodings: Recodings) -> Conditions:
    start = root(REDUCED * curve.n) + root(curve.n)
    for D in recodings.sets:
        if D.w in recodings.regular_lengths:
            places = (recodings.regular_lengths[D.w] - 1) * (D.w - 1)
            yield f"the buffers hold {places + 1} places", places < _room(sizes)
            yield _is_digit_set(D)
            radius = start * shrink(places) + D.drift(D.w - 1) * shrink(D.w - 1)
            ends = radius < 2**D.w and all(r == D.digit(r) for r in odd_elements(radius))
            yield f"with {D.name}, what is left at the last place is a digit", ends


def naf_length(curve: Curve, sizes: Sizes) -> Conditions:
    yield "a NAF of a scalar fits its buffer", 8 * curve.field.bytes + 1 <= sizes.array("bec_digits.digit")
