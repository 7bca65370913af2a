"""A build is always of the source as it now stands, whatever dates its files have."""

import os

import pytest

from taucheck.gate import provenance
from taucheck.impl.build import build
from taucheck.spec.registry import BUILT_IN


@pytest.mark.parametrize("linked", [False, True])
def test_a_change_in_a_file_with_an_old_date_is_built(tmp_path, monkeypatch, linked):
    monkeypatch.setattr("taucheck.impl.build.cache_directory", lambda *_: tmp_path / "build")
    impl, header = tmp_path / "impl", tmp_path / "impl/include/bec.h"
    for folder in (header.parent, tmp_path / "build"):
        folder.mkdir(parents=True)
    if linked:
        header.parent.symlink_to(header.parent.rename(tmp_path / "elsewhere"))
    (impl / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(bec C)\nadd_executable(bec-eval main.c)"
    )
    (impl / "main.c").write_text(
        '#include <stdio.h>\n#include "include/bec.h"\nint main(void) { puts(WORD); }'
    )

    def built():
        result = build([BUILT_IN.find("gf163")], impl=impl)
        return result.describe(), result.eval.stat().st_mtime_ns

    digests = set()
    for word in ("right", "wrong"):
        header.write_text(f'#define WORD "{word}"')
        os.utime(header, (1e9, 1e9))
        assert built()[0] == [word]
        digests.add(provenance.source(impl)["c"])
    assert len(digests) == 2
    assert built() == built()
