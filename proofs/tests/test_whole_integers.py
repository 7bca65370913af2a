"""The exact polynomials of the whole-function prover, against Python's integers."""

import math
import random

import pytest

from taucheck.proofs.solver import Solver
from taucheck.proofs.whole.integers import Integers, W, unknown
from taucheck.proofs.whole.paths import Bits, Ranges

RANGES = [(0, 1), (-1, 0), (0, W - 1), (-(2**255) - 5, 2**255 + 5)]


def integers():
    return Integers(Bits(Ranges(Solver(), "test")))


def value(polynomial, inputs):
    def of(name):
        return inputs[name] if name in inputs else value(name.quotient[0], inputs) // name.quotient[1]

    return sum(c * math.prod(map(of, monomial)) for monomial, c in polynomial.terms.items())


@pytest.mark.parametrize("seed", range(40))
def test_quotients_and_remainders_have_their_values_and_lie_within_their_bounds(seed):
    rng, z = random.Random(seed), integers()
    pool = [unknown(*ends) for ends in RANGES]
    samples = [
        {x.unknown: rng.choice((*ends, rng.randint(*ends))) for x, ends in zip(pool, RANGES, strict=False)}
        for _ in range(8)
    ]
    for _ in range(12):
        P = rng.choice(pool) * rng.choice((1, -1, 3, 1 - W)) + rng.choice((0, 1, -W, rng.choice(pool)))
        M = rng.choice((2, 2**62, 2**63, W, W**4))
        pool += (results := [z.floor(P, M), z.mod(P, M)])
        for inputs in samples:
            for result, right in zip(results, divmod(value(P, inputs), M), strict=True):
                assert result.bounds[0] <= value(result, inputs) == right <= result.bounds[1]


def test_a_word_that_holds_only_a_sign_gives_that_sign():
    """As the top word does where the order has a multiple of 64 bits."""
    z = integers()
    sign = z.floor(unknown(*RANGES[-1]), W**4)
    assert z.floor(z.mod(sign, W), 2**63) == -sign
