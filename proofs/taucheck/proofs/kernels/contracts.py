"""The claims: one for each kernel of `impl/src/kernels.h`, and three for other people's code."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from taucheck.proofs.kernels.claims import (
    RETURNED,
    Buffer,
    Claim,
    Polynomial,
    Result,
    Words,
    exactly,
    linear,
    low_bits,
    polynomial,
    product,
    square,
)
from taucheck.proofs.machine.words import Graph
from taucheck.spec import polynomials
from taucheck.spec.parameters import Field

Formula = Callable[..., Polynomial]
"""Takes a graph and the inputs' words."""
FACTORED_BITS = 576


def matrix_index(words: int, image: int, word: int) -> int:
    """`BEC_MATRIX_INDEX`."""
    return (image // 4 * words + word) * 4 + image % 4


def matrix_words(field: Field) -> int:
    return (field.m + 3) // 4 * 4 * field.words


def _same(g: Graph, a: Words) -> Polynomial:
    return polynomial(a)


def _two_products(g: Graph, a: Words, b: Words, c: Words, d: Words) -> Polynomial:
    return product(g, a, b) + product(g, c, d)


def _output(name: str, words: int, inputs: list[Buffer]) -> Buffer:
    aliases = tuple(b.name for b in inputs if b.name != "matrix")
    return Buffer(name, low_bits(64 * words, words), output=True, aliases=aliases)


class _Claims:
    def __init__(self, field: Field):
        self.field, self.n = field, field.words

    def inputs(self, names: str, bits: int, words: int | None = None) -> list[Buffer]:
        return [Buffer(name, low_bits(bits, words or self.n)) for name in names]

    def modular(
        self, statement: str, inputs: list[Buffer], formula: Formula, *, name: str = "c", loose: bool = False
    ) -> Claim:
        f, bits = self.field.modulus, 64 * self.n if loose else self.field.m
        return Claim(
            statement,
            (_output(name, self.n, inputs), *inputs),
            lambda g, x: {name: Result(formula(g, *x.values()), f, bits)},
        )

    def reduction(
        self, statement: str, bits: int, words: int, *, name: str = "c", loose: bool = False
    ) -> Claim:
        claim = self.modular(statement, self.inputs("a", bits, words), _same, name=name, loose=loose)
        return replace(claim, by_solver=True)

    def exact(self, statement: str, inputs: list[Buffer], words: int, formula: Formula) -> Claim:
        arguments = (_output("c", words, inputs), *inputs)
        return Claim(statement, arguments, lambda g, x: {"c": exactly(formula(g, *x.values()), 64 * words)})

    def pair(self, statement: str, names: str, formula: Formula, name: str = "c") -> Claim:
        n, field = self.n, self.field
        inputs = self.inputs(names, 128 * n, 2 * n)

        def results(g: Graph, x: Mapping[str, Words]) -> dict[str, Result]:
            return {
                f"{name}[{k}:{k + n}]": Result(
                    formula(g, *(words[k : k + n] for words in x.values())),
                    field.modulus,
                    field.m,
                    (name, slice(k, k + n)),
                )
                for k in (0, n)
            }

        return Claim(
            f"{statement}, on each element of a pair", (_output(name, 2 * n, inputs), *inputs), results
        )

    def frobenius(self, statement: str, k: int, bits: int) -> Claim:
        """a ↦ a^(2^k) is linear and respects products, so it takes zⁱ to the i-th power of z's image."""
        f = self.field.modulus
        images = cache(lambda: polynomials.powers(polynomials.frobenius(2, k, f), bits, f))
        return self.modular(statement, self.inputs("a", bits), lambda g, a: linear(g, a, images()))

    def trace(self) -> Claim:
        def results(g: Graph, x: Mapping[str, Words]) -> dict[str, Result]:
            return {RETURNED: exactly(linear(g, x["a"], polynomials.traces(self.field.modulus)), 64)}

        return Claim("returns Tr(a)", tuple(self.inputs("a", self.field.m)), results)

    def matrix(self) -> Claim:
        n, m = self.n, self.field.m
        places = {(i, j): matrix_index(n, i, j) for i in range(m) for j in range(n)}
        masks, reduced = [0] * matrix_words(self.field), low_bits(m, n)
        for (_, j), index in places.items():
            masks[index] = reduced[j]

        def formula(g: Graph, matrix: Words, a: Words) -> Polynomial:
            chosen = [g.spread(g.bit(a[i // 64], i % 64)) for i in range(m)]
            return [(g.and_(matrix[index], chosen[i]), 1 << 64 * j) for (i, j), index in places.items()]

        inputs = [Buffer("matrix", tuple(masks)), *self.inputs("a", m)]
        return self.exact("c = the matrix applied to a", inputs, n, formula)

    def shared_operand(self) -> Claim:
        inputs, f, m = self.inputs("abc", 64 * self.n), self.field.modulus, self.field.m
        return Claim(
            "ab = a·b and ac = a·c mod f",
            (_output("ab", self.n, inputs), _output("ac", self.n, inputs), *inputs),
            lambda g, x: {f"a{y}": Result(product(g, x["a"], x[y]), f, m) for y in "bc"},
        )


def preconditions(claim: Claim) -> str:
    """What a claim assumes, in words. They come from the very masks and aliases that the proof uses."""
    kinds: dict[str, list[str]] = {}
    for b in claim.buffers:
        if b.is_input:
            bits = sum(map(int.bit_count, b.masks))
            plain = b.masks == low_bits(bits, b.words)
            kinds.setdefault(f"of degree below {bits}" if plain else "of reduced images", []).append(b.name)
    inputs = " and ".join(f"{', '.join(names)} {kind}" for kind, names in kinds.items())
    shared = [f"{b.name} may start at {' or '.join(b.aliases)}" for b in claim.buffers if b.aliases]
    overlap = [*shared, "no output overlaps a buffer otherwise"] if shared else []
    return "; ".join([f"for {inputs}", *overlap])


def library_claims(field: Field, backend: str) -> dict[str, Claim]:
    """The kernels that this field and backend must have, each with its contract."""
    c, n = _Claims(field), field.words
    a, ab, abcd = (c.inputs(names, 64 * n) for names in ("a", "ab", "abcd"))
    full = c.reduction("c = a mod f", 128 * n, 2 * n)
    claims = {
        "add": c.exact("c = a + b", ab, n, lambda g, x, y: polynomial(x) + polynomial(y)),
        "mul": c.modular("c = a·b mod f", ab, product),
        "sqr": c.modular("c = a² mod f", a, square),
        "sqr4": c.frobenius("c = a¹⁶ mod f", 4, 64 * n),
        "sqrt": c.frobenius("c² = a mod f", field.m - 1, field.m),
        "trace": c.trace(),
        "linear": c.matrix(),
        "mul_ab_ac": c.shared_operand(),
        "mul_ab_cd": c.modular("r = a·b + c·d mod f", abcd, _two_products, name="r"),
        "mul_pair": c.pair("c = a·b mod f", "ab", product),
        "sqr_pair": c.pair("c = a² mod f", "a", square),
        "mul_ab_cd_pair": c.pair("r = a·b + c·d mod f", "abcd", _two_products, "r"),
        "mul_wide": c.exact("c = a·b in GF(2)[z]", ab, 2 * n, product),
        "sqr_wide": c.exact("c = a² in GF(2)[z]", a, 2 * n, square),
        "normalize": c.reduction("c = a mod f", 64 * n, n),
        "reduce_loose": c.reduction("c ≡ a mod f, in N words", 128 * n, 2 * n, loose=True),
        "reduce": full,
        "reduce_shift": full,
    }
    if backend != "portable":
        claims["reduce_clmul"] = full
    if field.exponents == (283, 12, 7, 5, 0):
        claims["reduce_factored"] = c.reduction("c = a mod f", FACTORED_BITS, 2 * n)
    return claims


def foreign_claim(field: Field, kind: str, *, aliasing: bool) -> Claim:
    """`kind` is reduce, sqr or mul. Inputs are reduced; that of `reduce` is as wide as their product."""
    c, m = _Claims(field), field.m
    if kind == "reduce":
        statement = f"out = a mod f, for a of degree at most {2 * m - 2}"
        claim = c.reduction(statement, 2 * m - 1, 2 * field.words, name="out")
    elif kind == "sqr":
        claim = c.modular("out = a² mod f, for a reduced", c.inputs("a", m), square, name="out")
    else:
        claim = c.modular("out = a·b mod f, for a and b reduced", c.inputs("ab", m), product, name="out")
    return (
        claim if aliasing else replace(claim, arguments=tuple(replace(b, aliases=()) for b in claim.buffers))
    )
