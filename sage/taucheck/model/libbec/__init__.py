"""libbec's own algorithms, with the C's names, less `bec_`, in the C's order.

Each module lies beside one file of C. Results are returned, where the C has them as its first arguments.
Numbers of several words are integers, a choice by masks is an `if`, and a loop over lanes is a list.
"""

import importlib
from collections.abc import Callable
from typing import Any

MODULES = {
    "src/scalar.c": "scalar",
    "src/tau.c": "tau",
    "src/formulas.h": "formulas",
    "src/template/loops.h": "loops",
    "src/affine.c": "affine",
    "src/multiply.c": "multiply",
}
"""By the file in `impl/`."""


def counterpart(file: str, name: str) -> Callable[..., Any] | None:
    """The Sage of a C function, if it is more than moving data."""
    module = importlib.import_module(f"{__name__}.{MODULES[file]}") if file in MODULES else None
    function = getattr(module, name.removeprefix("bec_"), None)
    return function if module and getattr(function, "__module__", "") == module.__name__ else None
