"""The time limit of a search."""

import math
import time


class OutOfTime(Exception):
    """The search stopped before it had proved its best chain optimal."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise OutOfTime
