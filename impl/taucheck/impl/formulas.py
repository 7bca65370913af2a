"""Which functions of the C are point formulas, and the name that each shares with its Sage and its claim."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from taucheck.impl.index import Index, Item, Parameter

TEMPLATE = "src/formulas.h"
GROUP_LAW = "src/affine.c"
_BARE = ("variants/coordinates/formulas/*.c", "variants/multiply/halving_step.c")
_GROUP_LAW = re.compile(r"bec_affine_(neg|add|double|frobenius|halve)")


def is_bare(file: str) -> bool:
    """Whether all that the file exports are formulas."""
    return any(fnmatchcase(file, pattern) for pattern in _BARE)


def claim_name(file: str, name: str) -> str:
    if file in (TEMPLATE, GROUP_LAW):
        return f"product.{name.removeprefix('bec_')}"
    module = PurePosixPath(file).stem
    return module + "." + re.sub(rf"^bec_(formula_{module}|halving(_step)?)_|_(lazy|ab_ac|ab_cd)$", "", name)


def is_formula(item: Item) -> bool:
    file = item.file.name
    if file == GROUP_LAW:
        return bool(_GROUP_LAW.fullmatch(item.name))
    return file == TEMPLATE or (is_bare(file) and not item.static)


def formulas(code: Index) -> list[Item]:
    """Those of the product's template, its affine group law, and the bare formulas, file by file."""
    return [item for file in code.files.values() for item in file.functions if is_formula(item)]


def operands(formula: Item) -> list[Parameter]:
    """Its parameters but for the curve or the field."""
    return [p for p in formula.parameters if p.type not in ("bec_curve", "bec_field")]
