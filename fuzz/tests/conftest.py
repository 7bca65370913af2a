import shutil
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def library(tmp_path):
    """`library(old, new)` copies the example adapter with that change, and gives the options that link it."""

    def copy(old="", new=""):
        folder = tmp_path / "my lib"
        shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "include").mkdir(exist_ok=True)
        (folder / "gf163.h").replace(folder / "include" / "gf163.h")
        text = (folder / "gf163.c").read_text()
        assert not old or text.count(old) == 1
        (folder / "gf163.c").write_text(text.replace(old, new))
        files = ["--link", "my lib/adapter.c", "--link", "my lib/gf163.c"]
        return [*files, "--cflags", "-I 'my lib/include'", "--curve", "K-163"]

    return copy


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 900
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    return wait
