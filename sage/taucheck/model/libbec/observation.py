"""Lets `replay` and the tests see the values that pass between the steps, where the C has its probes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_observer: ContextVar[Callable[[str, Any], Any] | None] = ContextVar("observer", default=None)


def observe(step: str, value: T) -> T:
    """The value, unless an observer gives another that is just as right."""
    observer = _observer.get()
    other: T | None = observer(step, value) if observer else None
    return value if other is None else other


@contextmanager
def observing(observer: Callable[[str, Any], Any]) -> Iterator[None]:
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)
