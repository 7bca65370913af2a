"""Inversion by Itoh and Tsujii (1988), as Maitin-Shepard (2015) lays it out, and of many elements at once."""

from collections.abc import Callable, Sequence
from functools import partial

from taucheck.chains.chain import Chain
from taucheck.chains.library import table_chain, table_free_chain
from taucheck.model.fields.squaring import multisqr_by_matrix, multisqr_by_table, multisqr_repeated
from taucheck.model.runtime import Element
from taucheck.model.structures import Field


def itoh_tsujii(
    F: Field, x: Element, chain: Chain, look_up: Callable[[Field, Element, int], Element]
) -> Element:
    """With β_a = x^(2^a − 1): β_a = β_(a−b)^(2^b)·β_b, and 1/x = x^(2^m − 2) = β_(m−1)²."""
    beta = {1: x}
    for a, b, table in chain.steps:
        beta[a] = (look_up if table else multisqr_repeated)(F, beta[a - b], b) * beta[b]
    return beta[F.m - 1] ** 2


def inv_table_free(F: Field, a: Element) -> Element:
    return itoh_tsujii(F, a, table_free_chain(F.m), multisqr_repeated)


def inv_matrices(F: Field, a: Element) -> Element:
    return itoh_tsujii(F, a, table_chain(F.m), multisqr_by_matrix)


def inv_tables(F: Field, a: Element, block: int) -> Element:
    return itoh_tsujii(F, a, table_chain(F.m), partial(multisqr_by_table, block=block))


def inv_blinded(F: Field, a: Element, r: Element, block: int) -> Element:
    """For a uniform r ≠ 0, the element that chooses the table entries is uniform too."""
    return r * inv_tables(F, r * a, block)


def inv_batch(F: Field, a: Sequence[Element]) -> list[Element]:
    """Montgomery's trick. A zero would spoil every inverse, so it takes part as 1."""
    factors = [x or F.one for x in a]
    products = [F.one]
    for factor in factors:
        products.append(products[-1] * factor)
    u, c = 1 / products[-1], [F.zero] * len(a)
    for i in reversed(range(len(a))):  # u = 1/products[i + 1]
        c[i], u = u * products[i] if a[i] else F.zero, u * factors[i]
    return c
