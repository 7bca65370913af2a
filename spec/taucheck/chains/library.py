"""The chains that libbec inverts with, and the costs that they are optimal for."""

from fractions import Fraction
from functools import cache

from taucheck.chains.chain import Chain
from taucheck.chains.costs import KIB, Costs, TableKind
from taucheck.chains.optimiser import Model, optimise

MUL = Fraction(4)
"""In squarings, like the cost of a matrix."""
BITS_PER_SQUARING = 14
"""A bit matrix takes as long as m/14 squarings, on a backend with two lanes."""
MAX_MEMORY = 170 * KIB


def library_costs(m: int) -> Costs:
    # In a tiny field too, a matrix is never cheaper than one squaring.
    matrix = TableKind(None, (max(Fraction(m, BITS_PER_SQUARING), Fraction(1)),))
    return Costs(m, MUL, Fraction(1), (matrix,), max_memory=MAX_MEMORY)


@cache
def table_free_chain(m: int) -> Chain:
    return optimise(library_costs(m), Model.TABLE_FREE).best.chain


@cache
def table_chain(m: int) -> Chain:
    return optimise(library_costs(m)).best.chain
