"""The small build's sizes, and the platforms that docs/library.md names."""

import re
import shlex
import shutil

import pytest
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from taucheck.impl import toolchain
from taucheck.impl.build import CMAKE, NINJA
from taucheck.impl.packages import Pin
from taucheck.impl.source import source_directory
from taucheck.runtime.children import output

SOURCE = source_directory()
EXAMPLE = SOURCE / "examples" / "sign_and_agree.c"
KIB = 1024


def cmake(folder, *targets, **settings):
    options = [f"-D{name}={value}" for name, value in ({"CMAKE_MAKE_PROGRAM": NINJA} | settings).items()]
    output([CMAKE, "-G", "Ninja", "-S", SOURCE, "-B", folder, *options])
    output([NINJA, "-C", folder, *targets])


def sizes(path):
    """What goes into flash, and what into RAM."""
    with path.open("rb") as file:
        loaded = [s for s in ELFFile(file).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        writable = sum(s["sh_size"] for s in loaded if s["sh_flags"] & SH_FLAGS.SHF_WRITE)
        return sum(s["sh_size"] for s in loaded) - writable, writable


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@pytest.mark.parametrize("compiler", ["default", pytest.param("clang", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "curve", ["K-283", *(pytest.param(c, marks=pytest.mark.slow) for c in ("B-163", "K-571"))]
)
def test_the_small_build(tmp_path, curve, compiler):
    cc = toolchain.clang() if compiler == "clang" else toolchain.default_compiler()
    settings = {"BEC_SMALL": "ON", "BEC_CURVES": curve, "BEC_TOOLS": "ON", "BEC_WERROR": "ON"}
    cmake(tmp_path, "bec_shared", "test-stack", "test-misuse", CMAKE_C_COMPILER=cc, **settings)
    code, memory = sizes(tmp_path / "libbec.so")
    assert code <= 40 * KIB
    assert memory <= 4 * KIB
    stack = int(re.search(r"at most (\d+) bytes", output([tmp_path / "test-stack"]))[1])
    assert stack <= (8 if curve == "K-571" else 4) * KIB
    output([tmp_path / "test-misuse"])


def zig(folder, target):
    """CMake's settings for cross-compiling with Zig."""
    program = shlex.quote(str(Pin.named("zig").install()))
    wide = "-mevex512" if target.startswith("x86_64") else ""  # Zig turns it off, unlike clang
    for tool, words in {"cc": f"cc -target {target} {wide}", "ar": "ar", "ranlib": "ranlib"}.items():
        (folder / tool).write_text(f'#!/bin/sh\nexec {program} {words} "$@"\n')
        (folder / tool).chmod(0o755)
    return {
        "CMAKE_C_COMPILER": folder / "cc",
        "CMAKE_AR": folder / "ar",
        "CMAKE_RANLIB": folder / "ranlib",
        "CMAKE_SYSTEM_PROCESSOR": target.partition("-")[0],
        "CMAKE_LINK_DEPENDS_USE_LINKER": "OFF",
        "BEC_WERROR": "ON",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "target", "libraries"),
    [
        ("Linux", "x86_64-linux-musl", []),
        ("Windows", "x86_64-windows-gnu", ["-lbcrypt"]),
        ("FreeBSD", "x86_64-freebsd", []),
    ],
)
def test_it_builds_and_links(tmp_path, system, target, libraries):
    cmake(built := tmp_path / "build", CMAKE_SYSTEM_NAME=system, BEC_CURVES="K-283", **zig(tmp_path, target))
    output(
        [
            tmp_path / "cc",
            f"-I{SOURCE / 'include'}",
            EXAMPLE,
            built / "libbec.a",
            *libraries,
            "-o",
            tmp_path / "a",
        ]
    )
    if system == "Linux":
        assert "agreed, signed and verified" in output([tmp_path / "a"])


@pytest.mark.slow
def test_bare_metal(tmp_path):
    cc = installed("arm-none-eabi-gcc")
    settings = {"CMAKE_SYSTEM_NAME": "Generic", "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY"}
    flags = ["-mcpu=cortex-m4", "-mthumb"]
    cmake(
        tmp_path,
        CMAKE_C_COMPILER=cc,
        CMAKE_C_FLAGS=" ".join(flags),
        BEC_SMALL="ON",
        BEC_CURVES="K-283",
        BEC_WERROR="ON",
        **settings,
    )
    whole = tmp_path / "whole.o"
    output([cc, *flags, "-nostdlib", "-r", "-Wl,--whole-archive", tmp_path / "libbec.a", "-o", whole])
    code, memory = sizes(whole)
    assert code <= 40 * KIB
    assert memory <= 4 * KIB
    with whole.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        needed = {symbol.name for symbol in symbols if symbol.name and symbol["st_shndx"] == "SHN_UNDEF"}
    assert needed <= {"memcmp", "memcpy", "memmove", "memset", "strcmp", "strspn"}


@pytest.mark.slow
@pytest.mark.parametrize("small", ["OFF", "ON"])
def test_nists_files_on_32_bit_arm(taucheck, vectors, tmp_path, small):
    qemu = installed("qemu-arm", "qemu-arm-static")
    settings = {"BEC_TOOLS": "ON", "BEC_SMALL": small, "BEC_FIELDS": "163;233;283;409;571"}
    cmake(
        built := tmp_path / "build",
        "bec-eval",
        CMAKE_SYSTEM_NAME="Linux",
        **settings,
        **zig(tmp_path, "arm-linux-musleabihf"),
    )
    target = "cmd:" + shlex.join([qemu, str(built / "bec-eval")])
    curves = ["--curve=K-283", "--curve=B-163"] if small == "ON" else []
    done = taucheck("vectors", "run", vectors, "--target", target, "--timeout", 120, *curves)
    assert done.returncode == 0, done.stdout
    assert sum(map(int, re.findall(r"(\d+) passed, 0 failed", done.stdout))) == (394 if curves else 1970)
