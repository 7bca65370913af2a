"""Arguments that depend on each other. Independent draws never meet these cases."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from taucheck.diff.generators.families import Source
from taucheck.diff.generators.numbers import leftmost, ones
from taucheck.diff.generators.space import Space, is_point
from taucheck.model.runtime import Point
from taucheck.model.structures import field
from taucheck.spec.catalogue import Operation
from taucheck.spec.kinds import KINDS

Arguments: TypeAlias = tuple[Any, ...]
Changes: TypeAlias = dict[int, Any]


@dataclass(frozen=True)
class Relation:
    name: str
    changes: Callable[[Arguments, Point, Source], Changes]
    """From unrelated arguments and some point of the curve, the new value at each position. A value is
    None where the relation cannot hold."""
    essential: bool = False

    def apply(self, args: Arguments, P: Point, source: Source) -> Arguments | None:
        changes = self.changes(args, P, source)
        related = tuple(changes.get(i, value) for i, value in enumerate(args))
        return None if None in related else related


def relations(op: Operation, space: Space) -> list[Relation]:
    kinds = tuple(slot.kind.name for slot in op.args)
    found: list[Relation] = []
    for i, j in itertools.combinations(range(len(kinds)), 2):
        if is_point(op.args[i].kind) and is_point(op.args[j].kind):
            found += _points(op, space, i, j)
        elif kinds[i] == kinds[j]:
            found += _numbers(kinds[i], space, i, j)
    if kinds == ("element",) * 4:
        found.append(Relation("equal products", lambda args, *_: {2: args[1], 3: args[0]}))
    if special := _BY_OPERATION.get(op.name) or _BY_SIGNATURE.get(kinds):
        found[:0] = special(space)
    return found


def _numbers(kind: str, space: Space, i: int, j: int) -> Iterator[Relation]:
    F = field(space.domain)
    images: dict[str, Callable[[Any], Any]] = {"equal": lambda a: a}
    if kind == "element":
        images |= {
            "one bit apart": lambda a: a ^ 1,
            "complementary": lambda a: a ^ ones(F.m),
            "inverse": lambda a: F.integer(1 / F.element(a)) if 0 < a < 1 << F.m else None,
            "square": lambda a: F.integer(F.element(a) ** 2) if a < 1 << F.m else None,
        }
    elif kind in ("scalar", "residue"):
        images["opposite"] = lambda k: -k % space.curve.n
    elif kind == "integer":
        images["opposite"] = lambda r: -r

    def changes(image: Callable[[Any], Any], args: Arguments, *_: object) -> Changes:
        return {j: image(args[i])}

    return (Relation(name, partial(changes, image)) for name, image in images.items())


def _points(op: Operation, space: Space, i: int, j: int) -> Iterator[Relation]:
    """The exceptional pairs of P + Q, and of 2P + Q and τP + Q in either order."""
    C = space.C
    images: dict[str, Callable[[Point], Point]] = {
        "equal": lambda P: P,
        "opposite": lambda P: -P,
        "double": lambda P: P + P,
        "opposite of the double": lambda P: -(P + P),
        "differ by T": lambda P: P + C.T,
        "sum is T": lambda P: C.T - P,
        "double plus T": lambda P: P + P + C.T,
    }
    if C.params.koblitz:
        images["Frobenius image"] = lambda P: P if P == C.O else C.point(P[0] ** 2, P[1] ** 2)
        images["opposite of the Frobenius image"] = lambda P: -images["Frobenius image"](P)

    def changes(name: str, u: int, v: int, _: Arguments, P: Point, source: Source) -> Changes:
        return {k: space.write(op.args[k].kind, Q, source) for k, Q in ((u, P), (v, images[name](P)))}

    for name, (u, v) in itertools.product(images, ((i, j), (j, i))):
        yield Relation(name, partial(changes, name, u, v), essential=name in ("equal", "opposite"))


def _double_products(space: Space) -> Iterator[Relation]:
    """kG + lQ with Q = cG, so that the two halves meet."""
    C, n = space.C, space.C.n
    multiples = {1: C.G, -1: -C.G, 2: C.G + C.G}

    def changes(c: int, total: int | None, args: Arguments, _: Point, source: Source) -> Changes:
        l = args[0] % n
        Q = space.write(KINDS["point"], multiples[c], source)
        return {0: c * l % n if total is None else (total - c * l) % n, 1: l, 2: Q}

    for c in multiples:
        yield Relation("kG = lQ", partial(changes, c, None), essential=c == 1)
        yield Relation("kG = −lQ", partial(changes, c, 0), essential=c == 1)
    yield Relation("kG + lQ = G", partial(changes, 1, 1))


def _signing(space: Space) -> Iterator[Relation]:
    C, n = space.C, space.C.n

    def zero_s(args: Arguments, *_: object) -> Changes:
        d, k, _digest = args
        R = C.multiply(k % n, C.G)
        return {2: None if R == C.O else leftmost(-d * C.field.integer(R[0]) % n, space.curve)}

    yield Relation("s = 0", zero_s, essential=True)


def _verifying(space: Space) -> Iterator[Relation]:
    """Signatures that satisfy the equation, with no private key: choose u1 and u2, and solve for r, s, e.

    That works for any Q, so a verifier that does not validate its key accepts some of these.
    """
    C, n = space.C, space.C.n
    kind = KINDS["point"]

    def signature(Q: Point, u1: int, u2: int, source: Source) -> Changes:
        u1, u2 = u1 % n, u2 % n or 1
        R = C.multiply(u1, C.G) + C.multiply(u2, Q)
        r = 1 if R == C.O else C.field.integer(R[0]) % n
        s = r * pow(u2, -1, n) % n
        return {0: space.write(kind, Q, source), 1: leftmost(u1 * s % n, space.curve), 2: r, 3: s}

    def keyed(key: Callable[[Point], Point], args: Arguments, P: Point, source: Source) -> Changes:
        return signature(key(P), args[2], args[3], source)

    def altered(i: int, change: Callable[[Any], Any], args: Arguments, P: Point, source: Source) -> Changes:
        valid = signature(P, args[2], args[3], source)
        return valid | {i: change(valid[i])}

    yield Relation("valid signature", partial(keyed, lambda P: P), essential=True)
    keys: dict[str, Callable[[Point], Point]] = {
        "infinity": lambda _: C.O,
        "order 2": lambda _: C.T,
        "order 2n": lambda _: C.G + C.T,
    }
    keys |= {
        f.name: partial(lambda Q, _: Q, f.values[0]) for f in space.group if f.name.startswith("order 4")
    }
    for name, key in keys.items():
        yield Relation(f"equation holds for a key of {name}", partial(keyed, key), essential=True)
    # With u2 a multiple of the cofactor, the key's component of small order vanishes from u2·Q.
    yield Relation("signed by the key minus T", lambda args, _, s: signature(C.G + C.T, args[2], 4, s))
    yield Relation("u1 = 0", lambda args, P, s: signature(P, 0, args[3], s))
    yield Relation("u1·G = u2·Q", lambda args, _, s: signature(C.G, args[2], args[2], s))
    yield Relation("u1·G = −u2·Q", lambda args, _, s: signature(-C.G, args[2], args[2], s))
    alterations: dict[str, tuple[int, Callable[[Any], Any]]] = {
        "valid with n − s": (3, lambda s: n - s),
        "valid with a longer digest": (1, lambda e: e + b"\xff\xff"),
        "valid but for r + n": (2, lambda r: r + n),
        "valid but for s + n": (3, lambda s: s + n),
        "valid but for one bit": (1, lambda e: bytes([e[0] ^ 0x80]) + e[1:]),
    }
    for name, (i, change) in alterations.items():
        yield Relation(name, partial(altered, i, change))


_BY_OPERATION = {"ecdsa.sign": _signing, "ecdsa.verify": _verifying}
_BY_SIGNATURE: dict[tuple[str, ...], Callable[[Space], Iterator[Relation]]] = {
    ("scalar", "scalar", "point"): _double_products
}
