"""libbec installs and links as C users expect. One field is built, to keep this quick."""

import re
import shutil
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from taucheck.impl import toolchain
from taucheck.impl.build import CMAKE, NINJA
from taucheck.impl.source import source_directory

SOURCE = source_directory()
EXAMPLE = SOURCE / "examples" / "sign_and_agree.c"
ONE_FIELD = "-DBEC_FIELDS=283"

pytestmark = pytest.mark.xdist_group("packaging")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cmake_build(source, folder, *options):
    tools = (f"-DCMAKE_MAKE_PROGRAM={NINJA}", f"-DCMAKE_C_COMPILER={toolchain.default_compiler()}")
    run(CMAKE, "-G", "Ninja", "-S", source, "-B", folder, *tools, *options)
    run(CMAKE, "--build", folder)


def works(program, **options):
    return re.fullmatch(r"sect283k1 on \w+: agreed, signed and verified\n", run(program, **options))


def consumer(folder, text):
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.21)\nproject(user C)\n{text}")
    return folder


def linked(name, target):
    return f'add_executable({name} "{EXAMPLE}")\ntarget_link_libraries({name} PRIVATE {target})\n'


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Built from a copy with no Python in it, installed, and then moved."""
    home = tmp_path_factory.mktemp("package")
    shutil.copytree(SOURCE, home / "source", ignore=shutil.ignore_patterns("taucheck", "*.py", "__pycache__"))
    cmake_build(home / "source", home / "build", ONE_FIELD, "-DCMAKE_INSTALL_LIBDIR=lib")
    run(CMAKE, "--install", home / "build", "--prefix", home / "staged")
    return (home / "staged").rename(home / "moved")


def dynamic_symbols(prefix, *, defined):
    with (prefix / "lib" / "libbec.so").open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
        wanted = (s for s in symbols if s["st_info"]["bind"] == "STB_GLOBAL")
        return {s.name for s in wanted if (s["st_shndx"] != "SHN_UNDEF") == defined}


def test_exactly_the_public_functions_are_exported(prefix):
    assert [path.name for path in (prefix / "include").iterdir()] == ["bec.h"]
    header = (prefix / "include" / "bec.h").read_text()
    declared = set(re.findall(r"^BEC_API [^(;]*?(\w+)\(", header, re.MULTILINE))
    assert "bec_ecdsa_sign" in declared
    assert dynamic_symbols(prefix, defined=True) == declared


def test_the_header_and_the_package_have_one_version(prefix):
    header = (prefix / "include" / "bec.h").read_text()
    version = re.search(r"^Version: (.*)", (prefix / "lib/pkgconfig/bec.pc").read_text(), re.MULTILINE)[1]
    assert f'#define BEC_VERSION "{version}"' in header
    assert f"#define BEC_VERSION_NUMBER 0x{bytes(map(int, version.split('.'))).hex()}" in header


def test_the_library_needs_no_heap_and_does_no_io(prefix):
    imported = {re.sub(r"^__(\w+)_chk$", r"\1", name) for name in dynamic_symbols(prefix, defined=False)}
    allowed = {
        "memcpy",
        "memmove",
        "memset",
        "memcmp",
        "bcmp",
        "strcmp",
        "strlen",
        "strspn",
        "sched_yield",
        "getpid",
        "getentropy",
    }
    assert imported - {"__stack_chk_fail"} <= allowed


def test_the_cmake_package(prefix, tmp_path):
    kinds = ("bec", "static", "shared")
    text = "find_package(bec 0.1 REQUIRED)\n" + "".join(linked(f"with_{k}", f"bec::{k}") for k in kinds)
    cmake_build(consumer(tmp_path, text), tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert all(works(tmp_path / "build" / f"with_{kind}") for kind in kinds)


def test_pkg_config(prefix, tmp_path):
    if not (tool := shutil.which("pkg-config")):
        pytest.skip("pkg-config is not installed")
    flags = run(tool, "--cflags", "--libs", "bec", env={"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")})
    run(
        toolchain.default_compiler(),
        "-std=c99",
        "-Wall",
        "-Werror",
        EXAMPLE,
        *flags.split(),
        "-o",
        tmp_path / "a",
    )
    assert works(tmp_path / "a", env={"LD_LIBRARY_PATH": str(prefix / "lib")})


def test_the_header_from_cplusplus(prefix, tmp_path):
    source = ("-xc++", "-std=c++11", "-Wall", "-Wpedantic", "-Werror", f"-I{prefix / 'include'}", EXAMPLE)
    compiler = shutil.which("c++") or toolchain.clang()
    run(compiler, *source, "-xnone", prefix / "lib" / "libbec.a", "-o", tmp_path / "a")
    assert works(tmp_path / "a")


def test_add_subdirectory_in_a_debug_build(tmp_path):
    text = f'add_subdirectory("{SOURCE}" bec)\n' + linked("user", "bec::bec")
    cmake_build(consumer(tmp_path, text), tmp_path / "build", ONE_FIELD, "-DCMAKE_BUILD_TYPE=Debug")
    assert works(tmp_path / "build" / "user")
    compiles = [
        c for c in run(NINJA, "-C", tmp_path / "build", "-t", "commands", "user").splitlines() if " -c " in c
    ]
    assert all((" -O2 " in command) != (EXAMPLE.name in command) for command in compiles)
    run(CMAKE, "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_an_unknown_field_is_refused_by_name(tmp_path):
    command = [CMAKE, "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={NINJA}", "-S", SOURCE, "-B", tmp_path]
    done = subprocess.run([*command, "-DBEC_FIELDS=284"], capture_output=True, text=True)
    assert done.returncode
    assert "no field of degree 284" in done.stderr
