"""What a run's evidence is about, and what made it."""

from dataclasses import dataclass, field

PARTS = {"c": "the C", "sage": "the Sage model", "catalogue": "the catalogue", "checks": "the checkers"}
"""What has a digest. Evidence is stale once any of them differs."""


@dataclass(frozen=True)
class Provenance:
    """Empty text is what could not be found out."""

    source: dict[str, str] = field(default_factory=dict)
    """The digest of each of `PARTS`."""
    scope: dict[str, list[str]] = field(default_factory=dict)
    """What the run was narrowed to, by `stage`, `target`, `curve`, `op`... A missing key means all."""
    timed: bool = False
    """It went by the clock, so that running it again need not find the same."""
    seed: int = 0
    commit: str = ""
    dirty: bool = False
    impl: str = ""
    """The copy of the C that `--impl` named."""
    compiler: str = ""
    clang: str = ""
    """That of the sanitizers, if the run used it."""
    cpu: str = ""
    command: str = ""
    date: str = ""
    """When it began, in UTC and ISO 8601."""
    parameters: str = ""
    """A parameter file with its curves that are not built in."""
    functions: dict[str, str] = field(default_factory=dict, repr=False)
    """A short digest of each function of the C, by `FILE:NAME`; `FILE:` has the rest of a file."""
