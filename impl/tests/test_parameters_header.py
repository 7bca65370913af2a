"""The committed header is what the data give, and CMake chooses fields and curves from it."""

import ctypes
import re
import subprocess
from dataclasses import replace

from taucheck.chains import library
from taucheck.chains.costs import table_bytes
from taucheck.impl import parameters
from taucheck.impl.build import CMAKE, NINJA
from taucheck.impl.source import source_directory
from taucheck.spec import parameter_files
from taucheck.spec.registry import BUILT_IN


def test_the_committed_header_is_current():
    committed = (source_directory() / parameters.FILE).read_text()
    assert committed == parameters.committed_header(), f"run `{parameters.COMMAND}`"


def test_each_field_has_a_chain_without_tables_and_one_within_the_memory_bound():
    for m in {domain.field.m for domain in parameters.committed()}:
        assert not library.table_free_chain(m).tables
        assert 0 < len(library.table_chain(m).tables) * table_bytes(m, None) <= 170 * 1024


def configure(source, folder, *options):
    command = [CMAKE, "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={NINJA}", "-S", source, "-B", folder, *options]
    return subprocess.run(command, capture_output=True, text=True)


def chosen(folder):
    return re.findall(r" X\((\w+), BEC_", (folder / "generated/bec_config.h").read_text())


def test_cmake_takes_degrees_and_names(tmp_path):
    assert configure(source_directory(), tmp_path).returncode == 0
    assert set(chosen(tmp_path)) == {domain.identifier for domain in BUILT_IN.default}
    assert (
        configure(source_directory(), tmp_path, "-DBEC_FIELDS=233", "-DBEC_CURVES=k233;WTLS5").returncode == 0
    )
    assert chosen(tmp_path) == [
        "gf233",
        "gf163_8_2_1_0",
        "curve_sect233k1",
        "curve_sect233r1",
        "curve_c2pnb163v1",
    ]
    assert "no curve c2pnb176v1" in configure(source_directory(), tmp_path, "-DBEC_CURVES=c2pnb176v1").stderr


def test_source_writes_a_library_for_a_users_curve(taucheck, tmp_path):
    standard = BUILT_IN.curve("sect113r1")
    mine = replace(standard, name="My-Curve.2", gy=standard.gx ^ standard.gy, oid="1.2.3.4")
    (tmp_path / "mine.toml").write_text(parameter_files.dumps([mine]))
    assert taucheck("source", "--params", "mine.toml", "--curve", mine.name, "--out", "copy").returncode == 0
    assert configure(tmp_path / "copy", tmp_path / "build", "-DBEC_SIMD=OFF").returncode == 0
    subprocess.run([CMAKE, "--build", tmp_path / "build"], check=True, capture_output=True)
    library, handle = ctypes.CDLL(tmp_path / "build/libbec.so"), ctypes.c_void_p()
    assert library.bec_curve_by_name(ctypes.byref(handle), b"sect113r1", 0) != 0
    assert library.bec_curve_by_name(ctypes.byref(handle), b"1.2.3.4", 0) == 0
    point, octets, length = (
        ctypes.create_string_buffer(512),
        ctypes.create_string_buffer(31),
        ctypes.c_size_t(31),
    )
    assert library.bec_point_mulgen(handle, point, b"\1", ctypes.c_size_t(1)) == 0
    assert library.bec_point_encode(handle, octets, ctypes.byref(length), point, 4) == 0
    assert octets.raw == b"\4" + mine.gx.to_bytes(15) + mine.gy.to_bytes(15)


def test_source_says_why_there_is_no_library(taucheck, tmp_path):
    done = taucheck("source", "--curve", "c2pnb176v1", "--out", "copy")
    assert (done.returncode, (tmp_path / "copy").exists()) == (2, False)
    assert "odd degrees only" in done.stderr
