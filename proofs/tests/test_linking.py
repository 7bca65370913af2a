"""Several files, names as people write them, and what only the final link decides."""

import shutil
import subprocess

import pytest

from taucheck.impl.toolchain import default_compiler
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.calls import Call
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.machine.words import Graph
from taucheck.spec.errors import BadInput


@pytest.fixture
def make(tmp_path):
    def compiled(name, text, *flags):
        command = [default_compiler(), "-O2", "-fPIC", *(flags or ["-c"]), "-xc", "-", "-o", tmp_path / name]
        subprocess.run(command, input=text, text=True, check=True)
        return tmp_path / name

    return compiled


def archive(*members):
    path = members[0].with_name("lib.a")
    subprocess.run([shutil.which("ar"), "rcs", path, *members], check=True)
    return path


def result(paths, name, **fixed):
    """On the model, which the processor must agree with."""
    linker = elf.Linker(elf.Files(paths))
    for variable, value in fixed.items():
        linker.fix(variable, value)
    entry = linker.function(name).address
    modelled = program_of(linker.image).machine(Graph(), executor.Path([])).call(entry, [])
    assert native.run(linker.image, [Call(entry, [], [])])[0].result == modelled
    return modelled


CALLER = "extern const long table[]; long callee(void); long f(void) { return callee() + table[1]; }"
CALLEE = "const long table[] = {0, 30}; long callee(void) { return 12; }"
STATIC = "static __attribute__((used)) long helper(void) {{ return {}; }}"


def test_calls_and_tables_cross_objects_archives_and_libraries(make):
    caller, callee = make("caller.o", CALLER), make("a_member_with_a_long_name.o", CALLEE)
    library = make("callee.so", CALLEE, "-shared")
    for paths in (
        [caller, callee],
        [archive(callee, caller)],
        [caller, library],
        [make("f.so", CALLER, "-shared"), library],
    ):
        assert result(paths, "f") == 42


def test_only_what_is_reached_is_loaded(make):
    far = make("far.o", "long unreached(void); long far(void) { return unreached(); }")
    members = [make("f.o", "long far(void); long f(void) { return 1; } long g(void) { return far(); }"), far]
    linker = elf.Linker(
        elf.Files([archive(*members, make("unreached.o", "long unreached(void) { return 2; }"))])
    )
    program_of(linker.image).machine(Graph(), executor.Path([])).call(linker.function("f").address, [])
    assert {s.name for s in linker.image.symbols if s.kind == "STT_FUNC"} == {"f", "g", "far"}


def test_a_static_function_is_named_with_its_member(make):
    path = archive(make("one.o", STATIC.format(1)), make("two.o", STATIC.format(2)))
    assert [result([path], f"{member}.o:helper") for member in ("one", "two")] == [1, 2]
    with pytest.raises(BadInput, match=r"means 2 symbols; say which: 'one.o:helper', 'two.o:helper'"):
        result([path], "helper")
    with pytest.raises(BadInput, match=r"but in one.o, two.o"):
        result([path], "three.o:helper")


MANGLED = [
    "_ZN2gf3mulEPmPKm",
    "_ZN2gf3mulEPmPKmS2_",
    "_ZNK2gf5Field6squareEj",
    "_ZN2gf12_GLOBAL__N_16reduceILi233EEEvPm",
    "_ZN5krate4soft3mul17h0123456789abcdefE",
    "_ZN59_$LT$krate..soft..Word$u20$as$u20$core..ops..arith..Add$GT$3add17h0123456789abcdefE",
    "_RNvNtCs1234_5krate4fast4sqrt",
]


@pytest.mark.skipif(not shutil.which("c++filt"), reason="needs c++filt")
def test_cpp_and_rust_names(make):
    text = "".join(
        f'long f{i}(void) __asm__("{name}"); long f{i}(void) {{ return {i}; }}'
        for i, name in enumerate(MANGLED)
    )
    files = elf.Files([make("names.o", text)])
    names = {
        "gf::mul(unsigned long *, unsigned long const*)": 0,
        "Field::square": 2,
        "gf::Field::square(unsigned int) const": 2,
        "gf::reduce<233>": 3,
        "reduce": 3,
        "krate::soft::mul": 4,
        "krate::soft::Word::add": 5,
        "<krate::soft::Word as core::ops::arith::Add>::add": 5,
        "krate::fast::sqrt": 6,
    }
    assert {name: MANGLED.index(files.find(name)[1].name) for name in names} == names
    assert files.find("eld::square") is None
    with pytest.raises(BadInput, match=r"means 2 symbols.*gf::mul\(unsigned long\*, unsigned long const\*\)"):
        files.find("gf::mul")


WEAK = "extern const char fast __attribute__((weak)); long f(void) { return &fast ? 1 : 2; }"
ROW = "const long good = 1, *row = &good; long f(void) { return *row; }"
UNDECIDED = {
    "weak": (WEAK, "weak symbol fast"),
    "weak pointer": (
        "void fast(void) __attribute__((weak)); void (*const hook)(void) = fast;"
        "long f(void) { return *(void *const volatile *)&hook != 0; }",
        "weak symbol fast",
    ),
    "variable": (ROW, "global row"),
    "common": ("long flag __attribute__((common)); long f(void) { return flag; }", "global flag"),
    "beyond an import": (
        "extern const long t[]; const long own[600] = {1}; long f(void) { return t[512]; }",
        "global t,",
    ),
    "thread-local": (
        "_Thread_local const long k = 1; long f(void) { return *(const volatile long *)&k; }",
        "",
    ),
}


@pytest.mark.parametrize("flags", ["-c -fdata-sections", "-c -fno-pic", "-shared"])
@pytest.mark.parametrize("kind", UNDECIDED)
def test_what_the_rest_of_the_program_decides_stops_a_proof(make, kind, flags):
    text, reason = UNDECIDED[kind]
    with pytest.raises(Unsupported, match=reason or "."):
        result([make("f.bin", text, *flags.split())], "f")


def test_the_other_files_decide_it(make):
    assert result([make("f.o", WEAK), make("fast.o", "const char fast = 1;")], "f") == 1
    default = make(
        "weak.o", "__attribute__((weak)) long g(void) { return 1; } long f(void) { return g() + 1; }"
    )
    strong = [make(f"strong{n}.o", f"long g(void) {{ return {n}; }}") for n in (5, 7)]
    assert result([default, strong[0]], "f") == 6
    with pytest.raises(Unsupported, match="weak symbol g, which may be replaced"):
        result([default], "f")
    with pytest.raises(Unsupported, match="several files define"):
        result([default, *strong], "f")


@pytest.mark.parametrize(
    "declaration", ["long flag = 9", "extern long flag", "long flag __attribute__((common))"]
)
@pytest.mark.parametrize("flag", ["-c", "-shared"])
def test_a_global_may_be_fixed(make, declaration, flag):
    assert (
        result([make("f.bin", f"{declaration}; long f(void) {{ return flag + 1; }}", flag)], "f", flag=4) == 5
    )


def test_a_damaged_archive_is_refused(make):
    path = archive(make("f.o", CALLEE))
    data = path.read_bytes()
    for damaged in (data[:-100], data[:40], data.replace(b"`\n", b"!!"), data[:8]):
        path.write_bytes(damaged)
        with pytest.raises(BadInput, match=r"damaged|no machine code"):
            elf.Files([path])
