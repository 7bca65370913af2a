"""The graph's simplifications, its translation to Z3 and the normal form, each against plain evaluation."""

import itertools
import random
from collections import Counter

import pytest
import z3

from taucheck.proofs.kernels import algebra
from taucheck.proofs.machine.smt import Translation
from taucheck.proofs.machine.words import (
    ONES,
    Graph,
    clmul,
    evaluate,
    may,
    must,
    positions,
    product_carries,
    signed,
)
from taucheck.spec.polynomials import times

# Each operation: on the graph, and on integers.
BITWISE = [
    (lambda g, x, y, n: g.xor(x, y), lambda x, y, n: x ^ y),
    (lambda g, x, y, n: g.and_(x, y), lambda x, y, n: x & y),
    (lambda g, x, y, n: g.or_(x, y), lambda x, y, n: x | y),
    (lambda g, x, y, n: g.shift(x, n), lambda x, y, n: x << n),
    (lambda g, x, y, n: g.shift(x, -n), lambda x, y, n: x >> n),
    (lambda g, x, y, n: g.shift_signed(x, n), lambda x, y, n: signed(x) >> n),
    (lambda g, x, y, n: g.clmul(x, y)[0], lambda x, y, n: clmul(x, y)),
    (lambda g, x, y, n: g.clmul(x, y)[1], lambda x, y, n: clmul(x, y) >> 64),
    (lambda g, x, y, n: g.select(g.bit(y, n), x, y), lambda x, y, n: x if y >> n & 1 else y),
]
ARITHMETIC = [
    (lambda g, x, y, n: g.add(x, y), lambda x, y, n: x + y),
    (lambda g, x, y, n: g.sub(x, y), lambda x, y, n: x - y),
    (lambda g, x, y, n: g.sub(g.shift(x, n), x), lambda x, y, n: (x << n) - x),
    (lambda g, x, y, n: g.mul(x, y)[0], lambda x, y, n: x * y),
    (lambda g, x, y, n: g.mul(x, y)[1], lambda x, y, n: x * y >> 64),
    (lambda g, x, y, n: g.less(x, y), lambda x, y, n: x < y),
    (lambda g, x, y, n: g.less_signed(x, y), lambda x, y, n: signed(x) < signed(y)),
    (lambda g, x, y, n: g.lookup([x, y, 5, 0], y), lambda x, y, n: [x, y, 5, 0][y & 3]),
]


def sparse(rng, count):
    return sum({1 << rng.choice((0, 1, 2, 3, 4, 31, 61, 62, 63)) for _ in range(count)})


def every_assignment(inputs):
    bits = [(word, i) for word in inputs for i in positions(word.may)]
    for chosen in itertools.product((0, 1), repeat=len(bits)):
        yield {w: sum(on << i for (v, i), on in zip(bits, chosen, strict=True) if v is w) for w in inputs}


def program(rng, length):
    """A few input bits, every assignment to them, and random words with their true values under each."""
    g = Graph()
    inputs = [g.input(name, sparse(rng, 3)) for name in "ab"]
    cases = list(every_assignment(inputs))
    constants = (sparse(rng, 2), sparse(rng, 1), ONES ^ sparse(rng, 1), rng.choice((0, 1, ONES)))
    words = [(c, [c] * len(cases)) for c in constants] + [(w, [case[w] for case in cases]) for w in inputs]
    for _ in range(length):
        (x, xs), (y, ys) = rng.sample((rng.choice(words[4:]), rng.choice(words)), 2)
        symbolic, plain = rng.choice(2 * BITWISE + ARITHMETIC)
        n = rng.choice((0, 1, 2, 3, 30, 60, 63))
        words.append((symbolic(g, x, y, n), [plain(u, v, n) & ONES for u, v in zip(xs, ys, strict=True)]))
    return cases, words


def test_simplification_keeps_every_value_and_its_known_bits():
    rng = random.Random(1)
    for _ in range(400):
        cases, words = program(rng, 12)
        for n, case in enumerate(cases):
            assert evaluate([word for word, _ in words], case) == [values[n] for _, values in words]
        assert all(v & ~may(word) == 0 == must(word) & ~v for word, values in words for v in values)


def test_z3_terms_have_the_same_values():
    rng = random.Random(2)
    for _ in range(40):
        cases, words = program(rng, 10)
        terms, n = Translation(), rng.randrange(len(cases))
        for word, values in words:
            term = terms(word)
            pairs = [(free, z3.BitVecVal(cases[n][w] | ONES ^ w.may, 64)) for w, free in terms.inputs.items()]
            assert z3.simplify(z3.substitute(term, *pairs)).as_long() == values[n]


def test_the_normal_form_agrees_with_trying_every_input():
    """Random sums are seldom zero, so each is also tried with its own true normal form taken off."""
    rng, seen = random.Random(3), Counter()
    for _ in range(1500):
        cases, words = program(rng, 5)
        modulus = rng.choice((0b111, 0b1011, 1 << 64 | 1))
        (word, values), weight, mask = words[-1], rng.choice((1, 2, 3)), rng.choice((ONES, sparse(rng, 4)))
        sums = [times(weight, value & mask, modulus) for value in values]
        total = algebra.Sum(modulus, algebra.Forms())
        total.add(word, weight, mask)
        if rng.random() < 0.7:
            sums = cancel_low_degrees(total, cases, sums, rng)
        try:
            found = total.counterexample()
        except algebra.OutOfReach:
            continue
        seen[found is None] += 1
        if found is None:
            assert not any(sums)
        else:
            assert sums[cases.index({w: found.get(w, 0) for w in cases[0]})]
    assert min(seen[True], seen[False]) > 200


def cancel_low_degrees(total, cases, sums, rng):
    g = Graph()
    for filler in range(1000):  # so that the new words come after the program's
        g.input(str(filler))
    spared = rng.choice((None, None, 1, 2))
    for case in sorted(cases, key=lambda c: sum(v.bit_count() for v in c.values())):
        bits = [g.bit(w, i) for w, v in case.items() for i in positions(v)]
        if len(bits) <= 2 and len(bits) != spared and (coefficient := sums[cases.index(case)]):
            total.add(g.and_(*[*bits, 1, 1][:2]), coefficient)
            covers = (all(other[w] & v == v for w, v in case.items()) for other in cases)
            sums = [s ^ coefficient * on for s, on in zip(sums, covers, strict=True)]
    return sums


@pytest.mark.parametrize(
    ("bits", "spacing", "safe"), [(64, 5, True), (64, 4, False), (32, 4, True), (32, 3, False)]
)
def test_the_carry_bound_knows_which_spacings_are_safe(bits, spacing, safe):
    mask = sum(1 << i for i in range(0, bits, spacing))
    used = sum(1 << i for i in range(0, 2 * bits, spacing))
    assert (
        (product_carries(mask, mask) & used == 0) == safe == ((mask * mask ^ clmul(mask, mask)) & used == 0)
    )
