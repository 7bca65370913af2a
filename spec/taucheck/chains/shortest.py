"""Addition chains of minimum length."""

from itertools import count, pairwise

from taucheck.chains.chain import Chain, Step
from taucheck.chains.deadline import Deadline
from taucheck.chains.heuristic import fewest_steps


def _star_chain(m: int, terms: list[int]) -> Chain:
    return Chain(m, tuple(Step(a, a - previous) for previous, a in pairwise(terms)))


def binary_chain(m: int) -> Chain:
    """Double and add: Itoh and Tsujii's own chain."""
    terms = [1]
    for bit in f"{m - 1:b}"[1:]:
        terms.append(2 * terms[-1])
        if bit == "1":
            terms.append(terms[-1] + 1)
    return _star_chain(m, terms)


def shortest_chain(m: int, deadline: Deadline) -> Chain:
    """The lexicographically first of the shortest star chains, by iterative-deepening A*.

    A star chain adds to its last term at every step. For every target below 12509 (OEIS A349044), some
    star chain is as short as any chain. It has m − 2 squarings, the fewest, so it is the table-free optimum.
    """
    p = m - 1
    need = [0] + [fewest_steps(a, p) for a in range(1, p + 1)]
    terms = [1]

    def extend(left: int) -> bool:
        last = terms[-1]
        if left > 3:
            deadline.check()
        for b in terms:
            a = last + b
            if a > p:
                break
            # With one step left after a, that step must add p − a.
            if need[a] < left and (left != 2 or p - a == a or p - a in terms):
                terms.append(a)
                if a == p or extend(left - 1):
                    return True
                terms.pop()
        return False

    for length in count(need[1]):
        if p == 1 or extend(length):
            break
    return _star_chain(m, terms)
