"""The files with which a library starts to use the gate. They pass as they are, on a stand-in library."""

from enum import StrEnum
from pathlib import Path

from taucheck.spec import resources
from taucheck.spec.errors import BadInput

SCRIPT = "taucheck/gate"


class Language(StrEnum):
    C = "c"
    PYTHON = "python"


_COMMON = {
    ".github/workflows/taucheck.yml": "fuzz/examples/starter/workflow.yml",
    "taucheck/contract.toml": "fuzz/examples/starter/contract.toml",
    "taucheck/gf163.c": "fuzz/examples/gf163.c",
    "taucheck/gf163.h": "fuzz/examples/gf163.h",
}
_ADAPTERS = {
    Language.C: ("fuzz/examples/adapter.c", "--link taucheck/adapter.c --link taucheck/gf163.c"),
    Language.PYTHON: ("diff/examples/adapter.py", "--target 'cmd:python3 taucheck/adapter.py'"),
}
_KNOWN = "# Differences of contract that you accept. `taucheck triage --draft` drafts them.\nversion = 1\n"
_GATE = """#!/bin/sh
# Builds the library and runs the gate on it. gf163.c stands in for yours. Arguments go to `taucheck gate`.
set -e
cd "$(dirname "$0")/.."
"${{CC:-cc}}" -O2 -c taucheck/gf163.c -o taucheck/gf163.o
exec taucheck gate {target} --curve K-163 \\
    --contract taucheck/contract.toml --known taucheck/known.toml "$@"
"""


def write(root: Path, language: Language) -> list[Path]:
    """Nothing is written if any of the files is there."""
    adapter, target = _ADAPTERS[language]
    copies = _COMMON | {f"taucheck/{Path(adapter).name}": adapter}
    texts = {
        root / name: resources.path(source).read_text(encoding="utf-8") for name, source in copies.items()
    }
    texts |= {root / "taucheck/known.toml": _KNOWN, root / SCRIPT: _GATE.format(target=target)}
    for path in texts:
        if path.exists() or path.is_symlink():
            raise BadInput(f"{path} exists already, so nothing was written")
        if blocker := next((p for p in path.parents if p.exists() and not p.is_dir()), None):
            raise BadInput(f"{blocker} is not a folder, so nothing was written")
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    (root / SCRIPT).chmod(0o755)
    return sorted(texts)
