"""libbec's backends, from `impl/backends.toml`, and how this machine runs each."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

from taucheck.spec import processor, resources


@dataclass(frozen=True)
class Backend:
    name: str
    number: int
    """Its value in `bec_backend`."""
    source: str
    lanes: int
    processor: str = ""
    """As `uname -m` has it. Empty if any will do."""
    features: Sequence[str] = ()
    flags: Sequence[str] = ()
    emulator: str = ""


_ROWS = tomllib.loads(resources.path("impl/backends.toml").read_text(encoding="utf-8"))
TABLE = {name: Backend(name, number, **row) for number, (name, row) in enumerate(_ROWS.items(), 1)}

ON_AARCH64 = processor.ARCHITECTURE == "aarch64"
AARCH64_BACKENDS = (*(name for name, row in TABLE.items() if row.processor == "aarch64"), "portable-aarch64")
BACKENDS = (*TABLE, "portable-aarch64")
"""The targets that are libbec: its backends, and then the portable one again on Arm."""
NATIVE_BACKENDS = tuple(name for name, row in TABLE.items() if row.processor in ("", processor.ARCHITECTURE))
"""Those that the ordinary build has. This processor may lack some."""
FOREIGN_BACKENDS = tuple(name for name in TABLE if name not in NATIVE_BACKENDS)
"""Those of another architecture. A command that is given no target reports them as not run."""


def backend_name(target: str) -> str:
    """What libbec itself calls the target's backend."""
    return target.removesuffix("-aarch64")


def having(words: Sequence[str]) -> tuple[str, ...]:
    """The targets whose backend has one of these words as its name or among its features."""
    rows = {target: TABLE[backend_name(target)] for target in BACKENDS}
    return tuple(target for target, row in rows.items() if {row.name, *row.features} & set(words))


def cross_built(target: str) -> bool:
    """Whether this machine has to cross-build the target, and run it under QEMU."""
    return target in AARCH64_BACKENDS and not ON_AARCH64


def lacking() -> tuple[str, ...]:
    """The backends of the ordinary build that this processor cannot run."""
    return tuple(name for name in NATIVE_BACKENDS if not processor.flags().issuperset(TABLE[name].features))


def on_processor() -> tuple[str, ...]:
    """The backends that this processor runs, the fastest last."""
    return tuple(name for name in NATIVE_BACKENDS if name not in lacking())


def emulated(target: str) -> bool:
    """Whether what runs here in the target's name is emulated: under QEMU, or its source over SIMDe."""
    return cross_built(target) or (target in lacking() and TABLE[target].emulator == "simde")
