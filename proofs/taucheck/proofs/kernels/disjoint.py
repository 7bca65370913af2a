"""Finds the ORs and sums that are XORs, though their operands seem able to set the same bits.

So it is where terms cancel at the top of Karatsuba's product, or where vector code ORs a word into a copy of
itself. Samples suggest the bits that are always 0, or always equal, and the normal form proves it.
"""

import random
import time
from contextlib import suppress
from functools import reduce
from operator import or_

from taucheck.proofs.kernels import algebra
from taucheck.proofs.kernels.claims import Words
from taucheck.proofs.machine.narrow import substitute
from taucheck.proofs.machine.words import ONES, Graph, Op, Value, Word, cone, evaluate, may

SAMPLES = 16


def with_xors(g: Graph, roots: Words, forms: algebra.Forms, seconds: float) -> Words:
    """The same values. Raises `TimeoutError`."""
    deadline, words, rng = time.monotonic() + seconds, cone(roots), random.Random(0)
    joins = {w: g.xor(w.x, w.y) for w in words if w.op in (Op.OR, Op.ADD) and isinstance(w.y, Word)}
    if not joins:
        return roots
    watched: Words = [x for word, difference in joins.items() for x in (word.x, word.y, difference)]
    trials = ({w: rng.getrandbits(64) for w in words if w.op is Op.INPUT} for _ in range(SAMPLES))
    columns = zip(*(evaluate(watched, trial) for trial in trials), strict=True)
    seen = {x: reduce(or_, column) for x, column in zip(watched, columns, strict=True)}

    def zeros(value: Value, suspects: int) -> int:
        """Those of the suspected bits that are 0 for all inputs."""
        with suppress(algebra.OutOfReach):
            while suspects:
                total = algebra.Sum(1 << 64 | 1, forms, deadline - time.monotonic())
                total.add(value, 1, suspects)
                if (inputs := total.counterexample()) is None:
                    return suspects
                if not (found := evaluate([value], inputs)[0] & suspects):
                    break
                suspects ^= found
        return 0

    values: dict[Value, Value] = {}
    for word in words:
        substitute(g, [word], values)
        if word not in joins:
            continue
        differ = seen[joins[word]] if word.op is Op.OR else ONES
        if not seen[word.x] & seen[word.y] & differ:
            x, y = values.get(word.x, word.x), values.get(word.y, word.y)
            x = g.and_(x, ONES ^ zeros(x, may(x) & may(y) & ~seen[word.x]))
            y = g.and_(y, ONES ^ zeros(y, may(x) & may(y) & ~seen[word.y]))
            y = g.and_(y, ONES ^ zeros(g.xor(x, y), may(x) & may(y) & ~differ))
            if not may(x) & may(y):
                values[word] = g.xor(x, y)
    return [values.get(root, root) for root in roots]
