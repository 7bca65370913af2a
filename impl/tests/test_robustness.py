"""The programs of this folder under the sanitizers, and in the builds that CTest does not see."""

import subprocess

import pytest

from taucheck.impl import toolchain
from taucheck.impl.build import RELEASE_CLANG, Flavour, build
from taucheck.spec.registry import BUILT_IN

K283 = [BUILT_IN.find("gf283")]
_CHECKED = ("-O1", "-gline-tables-only", "-DBEC_NO_UNROLL", "-fno-sanitize-recover=all")
ADDRESS = Flavour("address", True, (*_CHECKED, "-fsanitize=address,undefined"), "None")
THREAD = Flavour("thread", True, (*_CHECKED, "-fsanitize=thread"), "None")
FIELDS = [pytest.param(K283, id="gf283"), pytest.param(BUILT_IN.fields(), id="all", marks=pytest.mark.slow)]


@pytest.fixture
def tsan():
    try:
        toolchain.require_sanitizer("thread")
    except toolchain.CannotRunHere as reason:
        pytest.skip(str(reason))


def run(name, fields, **options):
    program = build(fields, [name], **options).program(name)
    return subprocess.run([program], capture_output=True, text=True, env={"ASAN_OPTIONS": "detect_leaks=0"})


@pytest.mark.parametrize("fields", FIELDS)
def test_misuse_under_asan_and_ubsan(fields):
    done = run("test-misuse", fields, flavour=ADDRESS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " functions on " in done.stdout


@pytest.mark.slow
def test_a_read_past_a_der_signature_is_caught(planted):
    with planted("src/api/der.c", "length < header ||", "length == 0 ||") as impl:
        done = run("test-misuse", K283, flavour=ADDRESS, impl=impl)
    assert "heap-buffer-overflow" in done.stderr


@pytest.mark.parametrize("fields", FIELDS)
def test_concurrent_first_use_under_tsan(tsan, fields):
    done = run("test-threads", fields, flavour=THREAD)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.slow
def test_a_table_published_without_ordering_is_caught(tsan, planted):
    with planted("src/once.c", "memory_order_release", "memory_order_relaxed") as impl:
        done = run("test-threads", K283, flavour=THREAD, impl=impl)
    assert "ThreadSanitizer: data race" in done.stderr


def test_a_stack_left_unwiped_is_caught(planted):
    with planted("src/api/boundary.c", "stack_bytes(C, true)", "stack_bytes(C, false)") as impl:
        done = run("test-stack", K283, impl=impl)
    assert done.returncode == 1
    assert "memcmp(left[0], left[1]" in done.stdout


@pytest.mark.parametrize(
    "fault",
    [
        "getentropy(out, length < 8 ? length : 8)",
        "getentropy(out, length - 1)",
        "getentropy(out + 2, length - 2)",
    ],
)
def test_a_generator_that_leaves_bytes_unfilled_is_caught(planted, fault):
    with planted("src/api/system_random.c", "getentropy(out, length)", fault) as impl:
        done = run("test-generator", K283, impl=impl)
    assert "dimension(C, private_key, bits) == bits" in done.stdout


def test_a_child_that_waits_for_its_parents_thread_is_caught(planted):
    """Here all processes have one number, and a wait ends the child, which would otherwise take minutes."""
    old = "sched_yield()\n#define THIS_PROCESS() ((int)getpid())"
    with planted("src/once.c", old, "_exit(1)\n#define THIS_PROCESS() 1") as impl:
        done = run("test-forks", K283, impl=impl)
    assert done.returncode == 1
    assert "waitpid(child" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["test-misuse", "test-stack", "test-threads"])
def test_with_the_second_compiler(name):
    done = run(name, BUILT_IN.fields(), flavour=RELEASE_CLANG)
    assert done.returncode == 0, done.stdout
