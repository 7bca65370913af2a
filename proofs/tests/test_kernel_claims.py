"""The claims about kernels, and the polynomial arithmetic under them, say what Sage's fields say."""

import random

import pytest

from taucheck.model.structures import Field
from taucheck.proofs.kernels.claims import RETURNED
from taucheck.proofs.kernels.contracts import foreign_claim, library_claims, matrix_index
from taucheck.proofs.kernels.replay import number
from taucheck.proofs.machine.words import ONES, Graph
from taucheck.spec.polynomials import is_irreducible
from taucheck.spec.registry import BUILT_IN


@pytest.mark.parametrize("field", BUILT_IN.fields(), ids=lambda field: field.name)
def test_each_claim_means_what_sage_computes(field):
    F, n, rng = Field(field), field.words, random.Random(field.m)

    def whole(words):
        return F.polynomial(number(words))

    def e(words):
        return F.K(whole(words) % F.f)

    def halves(meaning):
        return lambda *x: [meaning(*(w[:n] for w in x))[0], meaning(*(w[n:] for w in x))[0]]

    def apply(matrix, a):
        images = (
            [matrix[matrix_index(n, i, j)] for j in range(n)] for i in range(field.m) if number(a) >> i & 1
        )
        return [sum(map(e, images))]

    meanings = {
        "add": lambda a, b: [whole(a) + whole(b)],
        "mul": lambda a, b: [e(a) * e(b)],
        "sqr": lambda a: [e(a) ** 2],
        "sqr4": lambda a: [e(a) ** 16],
        "sqrt": lambda a: [e(a).sqrt()],
        "trace": lambda a: [F.K(e(a).trace())],
        "reduce": lambda a: [e(a)],
        "linear": apply,
        "mul_ab_ac": lambda a, b, c: [e(a) * e(b), e(a) * e(c)],
        "mul_ab_cd": lambda a, b, c, d: [e(a) * e(b) + e(c) * e(d)],
        "mul_wide": lambda a, b: [whole(a) * whole(b)],
        "sqr_wide": lambda a: [whole(a) ** 2],
    }
    meanings |= {f"{name}_pair": halves(meanings[name]) for name in ("mul", "sqr", "mul_ab_cd")}
    foreign = [(kind, foreign_claim(field, kind, aliasing=True)) for kind in ("reduce", "sqr", "mul")]
    for name, claim in [*library_claims(field, "pclmul").items(), *foreign]:
        inputs = {b.name: [rng.randint(0, ONES) & m for m in b.masks] for b in claim.buffers if not b.output}
        results = claim.results(Graph(), inputs)
        meaning = meanings["reduce" if name.startswith(("reduce", "normalize")) else name]
        expected = [x.polynomial() if x.parent() is F.K else x for x in meaning(*inputs.values())]
        assert [F.polynomial(r.concrete()).list() for r in results.values()] == [
            x.list() for x in expected
        ], name
        covered = {(r.part or (output,))[0] for output, r in results.items()}
        assert covered == ({b.name for b in claim.buffers if b.output} or {RETURNED})


def test_irreducibility_agrees_with_sage():
    F = Field(BUILT_IN.fields()[0])
    for f in range(5, 1 << 11, 2):
        assert is_irreducible(f) == F.polynomial(f).is_irreducible()
