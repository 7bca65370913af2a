"""The boundary cases of an operation, in an order in which every prefix is as varied as it can be."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from taucheck.diff.generators.families import Family
from taucheck.diff.generators.relations import Arguments, Relation, relations
from taucheck.diff.generators.space import ITEMS, Space, is_point
from taucheck.model import oracle
from taucheck.model.runtime import Point
from taucheck.spec.catalogue import Choice, Operation
from taucheck.spec.protocol import Status

RELATED = "related arguments"
RARE = ("operation", "rare cases from the catalogue")
_MULTIPLIERS = {"scalar", "residue", "integer", "digits"}


class Rank(IntEnum):
    ESSENTIAL = 0
    """Goes to every variant."""
    CLASS = 1
    """The first of its class. The ranks up to this one reach every class, in every position."""
    MEMBER = 2
    PAIR = 3
    """Two arguments at a boundary together."""
    SEARCH = 4


@dataclass(frozen=True)
class Input:
    args: Arguments
    classes: tuple[tuple[str, str], ...]
    """The classes that it belongs to, each as (kind, name)."""
    rank: Rank
    malformed: bool = False


def has_point(op: Operation) -> bool:
    return any(is_point(slot.kind) for slot in op.args)


def multiplies(op: Operation) -> bool:
    """Whether an answer takes scalar multiplications, each a thousand times the cost of a group operation."""
    kinds = [slot.kind for slot in (*op.args, *op.results)]
    on_points = any(is_point(kind) or kind.name in ("digest", *ITEMS) for kind in kinds)
    return on_points and any(slot.kind.name in _MULTIPLIERS for slot in op.args)


def typical(op: Operation, space: Space) -> Arguments:
    def group(position: int) -> str:
        kind = op.args[position].kind
        return "point" if is_point(kind) else kind.name

    groups = [group(i) for i in range(len(op.args))]
    return tuple(space.typical(slot.kind, groups[:i].count(groups[i])) for i, slot in enumerate(op.args))


def rare(op: Operation, space: Space, choice: Choice | None = None) -> list[Input]:
    return [Input(args, (RARE,), Rank.CLASS) for args in oracle.rare_cases(op, space.domain, choice)]


def boundary(op: Operation, space: Space) -> list[Input]:
    """The typical input comes first."""
    unrelated, related = typical(op, space), relations(op, space)
    P = space.point() if has_point(op) else None
    joint, special = list(_related(op, space, related, unrelated, P)), rare(op, space)
    # Beside an argument that is refused anyway, a boundary value would test nothing.
    candidates = (unrelated, *(case.args for case in joint[:1] + special))
    base = next((args for args in candidates if _answered(op, space, args)), unrelated)
    columns = [space.boundary(slot.kind) for slot in op.args]
    streams = [
        [Input(base, (), Rank.ESSENTIAL)],
        *(_varied(op, base, i, families) for i, families in enumerate(columns)),
        joint,
        special,
        _together(op, base, columns),
    ]
    unique: dict[Arguments, Input] = {}
    for case in sorted(interleaved(streams), key=lambda case: case.rank):
        first = unique.setdefault(case.args, case)
        unique[case.args] = replace(first, classes=tuple(dict.fromkeys(first.classes + case.classes)))
    return list(unique.values())


def _answered(op: Operation, space: Space, args: Arguments) -> bool:
    return oracle.Case(op, space.domain, args).answer().status is Status.OK


def interleaved(streams: Iterable[Iterable[Input]]) -> Iterator[Input]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))


def _at(op: Operation, base: Arguments, rank: Rank, members: dict[int, tuple[Family, int]]) -> Input:
    """`base`, with the given member of the given family at some positions."""
    values = {i: family.values[index] for i, (family, index) in members.items()}
    classes = tuple((op.args[i].kind.name, family.name) for i, (family, _) in members.items())
    malformed = any(family.malformed for family, _ in members.values())
    return Input(tuple(values.get(i, value) for i, value in enumerate(base)), classes, rank, malformed)


def _varied(op: Operation, base: Arguments, position: int, families: list[Family]) -> Iterator[Input]:
    def members(family: Family) -> Iterator[Input]:
        for index in range(len(family.values)):
            rank = Rank.MEMBER if index else Rank.ESSENTIAL if family.essential else Rank.CLASS
            yield _at(op, base, rank, {position: (family, index)})

    return interleaved(map(members, families))


def _related(
    op: Operation, space: Space, related: list[Relation], args: Arguments, P: Point
) -> Iterator[Input]:
    source = space.source(op.name, RELATED)
    special = [family.values[0] for family in space.group if family.essential] if has_point(op) else []
    for index, Q in enumerate([P, *special]):
        for relation in related:
            if (changed := relation.apply(args, Q, source)) is not None:
                rank = Rank.PAIR if index else Rank.ESSENTIAL if relation.essential else Rank.CLASS
                yield Input(changed, ((RELATED, relation.name),), rank)


def _together(op: Operation, base: Arguments, columns: list[list[Family]]) -> Iterator[Input]:
    """All arguments of a kind from one family (all ones times all ones); then pairs of essential values."""
    for kind in dict.fromkeys(slot.kind for slot in op.args):
        positions = [i for i, slot in enumerate(op.args) if slot.kind == kind]
        for family in columns[positions[0]] if len(positions) > 1 else ():
            if not family.malformed:
                rank = Rank.PAIR if multiplies(op) else Rank.CLASS
                yield _at(op, base, rank, dict.fromkeys(positions, (family, 0)))
    for i, j in itertools.combinations(range(len(columns)), 2):
        for first, second in itertools.product(columns[i], columns[j]):
            if first.essential and second.essential:
                yield _at(op, base, Rank.MEMBER, {i: (first, 0), j: (second, 0)})
    if not multiplies(op):
        for i, j in itertools.combinations(range(len(columns)), 2):
            for first, second in itertools.product(columns[i], columns[j]):
                if not (first.malformed or second.malformed):
                    yield _at(op, base, Rank.PAIR, {i: (first, 0), j: (second, 0)})
