"""Hypothesis draws from the same families and relations as the boundary cases, in any combination."""

import contextlib
import random
from collections.abc import Callable, Iterator
from unittest import mock

from hypothesis import Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.internal.conjecture import providers

from taucheck.diff.generators.boundary import RELATED, Input, Rank, has_point
from taucheck.diff.generators.families import Family, Source
from taucheck.diff.generators.numbers import ones
from taucheck.diff.generators.relations import relations
from taucheck.diff.generators.space import Space
from taucheck.runtime.cache import cache_directory
from taucheck.spec.catalogue import Operation


class _Drawn(Source):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def below(self, bound: int) -> int:
        return self._draw(st.integers(0, bound - 1))

    def bits(self, count: int) -> int:
        size = (count + 7) // 8  # as bytes, because Hypothesis favours short integers
        return int.from_bytes(self._draw(st.binary(min_size=size, max_size=size))) & ones(count)


def _family(families: list[Family], source: Source) -> Family:
    """The typical family three times in eight, and a malformed one once in eight at most."""
    roll = source.below(8)
    if roll < 3:
        return families[0]
    return source.pick(families if roll == 7 else [family for family in families if not family.malformed])


def strategy(op: Operation, space: Space) -> st.SearchStrategy[Input]:
    related = relations(op, space)

    @st.composite
    def inputs(draw: st.DrawFn) -> Input:
        source = _Drawn(draw)
        families = [_family(space.families(slot.kind), source) for slot in op.args]
        args = tuple(family.sample(source) for family in families)
        if related and source.below(3) == 2:
            relation = source.pick(related)
            P = _family(space.group, source).sample(source) if has_point(op) else None
            if (changed := relation.apply(args, P, source)) is not None:
                return Input(changed, ((RELATED, relation.name),), Rank.SEARCH)
        classes = tuple((slot.kind.name, family.name) for slot, family in zip(op.args, families, strict=True))
        return Input(args, classes, Rank.SEARCH, any(family.malformed for family in families))

    return inputs()


@contextlib.contextmanager
def _reproducible() -> Iterator[None]:
    """Hypothesis also draws the literals of whatever modules are loaded, which depends on what ran before."""
    set_hypothesis_home_dir(cache_directory("hypothesis"))
    providers.CONSTANTS_CACHE.cache.clear()
    with mock.patch.object(providers, "_get_local_constants", providers.Constants):  # type: ignore[attr-defined]
        yield


class Search:
    """One run of Hypothesis. It can be repeated, to shrink an input that turned out to fail."""

    def __init__(self, op: Operation, space: Space, count: int, round: int = 0) -> None:
        self._strategy, self._count = strategy(op, space), count
        self._seed = space.source(op.name, "search", round).bits(64)

    def _find(self, condition: Callable[[Input], bool]) -> None:
        options = settings(
            max_examples=self._count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=(Phase.generate, Phase.shrink),
            verbosity=Verbosity.quiet,
            print_blob=False,
        )
        with _reproducible(), contextlib.suppress(NoSuchExample, Flaky):
            find(self._strategy, condition, settings=options, random=random.Random(self._seed))

    def inputs(self) -> list[Input]:
        """Drawn ahead of use, so that they can be pipelined."""
        found: list[Input] = []

        def keep(case: Input) -> bool:
            found.append(case)
            return False

        self._find(keep)
        return found

    def shrink(self, failing: Input, fails: Callable[[Input], bool], attempts: int) -> Input:
        """Shrinking the choices behind an input keeps its points on the curve, and its relations."""
        known, last, reached = {failing.args: True}, failing, False

        def condition(case: Input) -> bool:
            nonlocal last, reached
            reached |= case.args == failing.args
            if reached and case.args not in known:
                if len(known) > attempts:
                    raise _Spent
                known[case.args] = fails(case)
            if known.get(case.args):
                last = case
            return known.get(case.args, False)

        with contextlib.suppress(_Spent):
            self._find(condition)
        return last


class _Spent(BaseException):
    """Not an `Exception`, which Hypothesis would take for another failure to shrink."""
