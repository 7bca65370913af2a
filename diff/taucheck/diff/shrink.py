"""Makes a failing input simpler, by its values alone, wherever it came from."""

from collections.abc import Callable, Iterator
from typing import Any

from taucheck.diff.generators.space import ITEMS, Space, is_point
from taucheck.spec.catalogue import Operation
from taucheck.spec.kinds import KINDS, Kind, Value


def shrink(
    op: Operation,
    space: Space,
    args: tuple[Value, ...],
    fails: Callable[[tuple[Value, ...]], bool],
    attempts: int,
) -> tuple[Value, ...]:
    """The simplest arguments found for which `fails` holds, after calling it at most `attempts` times."""
    tried = {args}
    for simpler in (_plainest, _smaller):
        improved = True
        while improved:
            improved = False
            for candidate in _candidates(op, space, args, simpler):
                if candidate in tried:
                    continue
                if len(tried) > attempts:
                    return args
                tried.add(candidate)
                if fails(candidate):
                    args, improved = candidate, True
                    break
    return args


def _candidates(
    op: Operation, space: Space, args: tuple[Value, ...], simpler: Callable[[Kind, Space, Any], Iterator[Any]]
) -> Iterator[tuple[Value, ...]]:
    for i, slot in enumerate(op.args):
        twins = [j for j, other in enumerate(op.args) if other.kind == slot.kind and args[j] == args[i]]
        for value in simpler(slot.kind, space, args[i]):
            for positions in (twins, [i]):  # the fault may need them to stay equal
                yield tuple(value if j in positions else old for j, old in enumerate(args))


def _plainest(kind: Kind, space: Space, value: Any) -> Iterator[Any]:
    """The few simplest values of the kind, up to this one. A gross fault needs nothing more."""
    plain: list[Any]
    if is_point(kind):
        C = space.C
        plain = [space.write(kind, P, space.source(), 1) for P in (C.O, C.G, C.T, C.G + C.T, C.G + C.G)]
    elif isinstance(value, int):
        plain = [k for k in (0, 1, 2, 3) if k < abs(value)]
    else:
        plain = [value[:0]]
    for candidate in plain:
        if candidate == value:
            return
        if candidate is not None:
            yield candidate


def pieces(length: int) -> Iterator[tuple[int, int]]:
    """The (start, size) of the halves of a range, then of its quarters, and so on; the highest first."""
    size = 1 << max(length - 1, 0).bit_length()
    while size := size // 2:
        yield from ((start, size) for start in reversed(range(0, length, size)))


def _smaller(kind: Kind, space: Space, value: Any) -> Iterator[Any]:
    if is_point(kind):
        return
    if isinstance(value, int):
        sign, magnitude = -1 if value < 0 else 1, abs(value)
        for start, size in pieces(magnitude.bit_length()):
            yield sign * (magnitude & ~((1 << size) - 1 << start))
            if start == 0:
                yield sign * (magnitude >> size)
        return
    item = KINDS[ITEMS[kind.name]] if kind.name in ITEMS else None
    step = kind.lengths.step if kind.lengths else 1
    for start, size in pieces(len(value) // step):
        yield value[: start * step] + value[(start + size) * step :]
    if isinstance(value, bytes):
        yield bytes(len(value))
    elif item:
        for i in range(0, len(value), step):
            for plain in _plainest(item, space, value[i : i + step] if item.lengths else value[i]):
                yield (*value[:i], *(plain if item.lengths else (plain,)), *value[i + step :])
