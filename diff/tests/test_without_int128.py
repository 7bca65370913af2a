"""The portable backend as a compiler without `__int128` builds it, against Sage."""

import json
import shlex

from taucheck.impl.build import NO_INT128, build
from taucheck.spec.catalogue import operations
from taucheck.spec.registry import BUILT_IN


def test_the_core_and_scalar_operations(cli, tmp_path):
    built = build([BUILT_IN.find("gf283")], flavour=NO_INT128)
    assert built.backends == ("portable",)
    names = [op.name for op in operations().values() if op.core or op.name.startswith("scalar.")]
    chosen = (word for name in names for word in ("--op", name))
    done = cli(
        "diff",
        "--target",
        f"cmd:{shlex.quote(str(built.eval))}",
        "--curve",
        "K-283",
        "--json",
        "out",
        *chosen,
    )
    assert done.status == 0, done.out
    records = json.loads((tmp_path / "out").read_text())["evidence"]
    assert {record["subject"] for record in records if record["outcome"] == "passed"} >= set(names)
