"""Finding and installing tools. No test here downloads anything."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from taucheck.impl import mirrors, packages, toolchain
from taucheck.impl.packages import Pin
from taucheck.runtime import children
from taucheck.spec.errors import CouldNotCheck

WORKS = "#!/bin/sh\necho valgrind-3.27.1\n"
BROKEN = "#!/bin/sh\necho cannot find the runtime >&2\nexit 1\n"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    """An empty path and an empty cache."""
    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("CC", "TAUCHECK_CLANG", "TAUCHECK_VALGRIND", packages.OPT_OUT):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(toolchain, "clang", toolchain.clang.__wrapped__)
    monkeypatch.setattr(toolchain, "valgrind", toolchain.valgrind.__wrapped__)
    return tmp_path / "bin"


@pytest.fixture
def installer(monkeypatch):
    """Stands in for the download. Holds the exit statuses that it has yet to give."""
    statuses, run = [], children.run

    def fake(command, **options):
        if packages.__name__ not in command:
            return run(command, **options)
        pin = Pin.named(command[-1])
        assert not pin.prefix.exists()
        script(pin.program, WORKS)
        return subprocess.CompletedProcess(command, statuses.pop(0))

    monkeypatch.setattr(children, "run", fake)
    return statuses


def test_opting_out_names_what_is_missing(path, monkeypatch):
    script(path / "clang", BROKEN)
    monkeypatch.setenv(packages.OPT_OUT, "1")
    with pytest.raises(CouldNotCheck, match=r"libFuzzer.*TAUCHECK_NO_INSTALL"):
        toolchain.clang()


def test_a_broken_tool_is_passed_over_and_a_probe_is_remembered(path, tmp_path):
    script(path / "valgrind", BROKEN)
    script(path / "valgrind-4", WORKS.replace("27", "19"))
    good = script(path / "valgrind-3", f"{WORKS}echo ran >> {tmp_path}/log\n")
    assert toolchain.valgrind() == toolchain.valgrind() == good
    assert (tmp_path / "log").read_text() == "ran\n" * 2  # its version, and memcheck


def test_missing_debug_symbols_are_named_and_nothing_is_installed(path):
    complaint = "echo 'valgrind:  Fatal error at startup: a function redirection' >&2"
    script(path / "valgrind", f'{WORKS}[ "$1" = --version ] || {{ {complaint}; exit 1; }}\n')
    with pytest.raises(toolchain.CannotRunHere, match="libc6-dbg"):
        toolchain.valgrind()


def test_a_named_tool_is_not_replaced_silently(path, monkeypatch):
    script(path / "valgrind", WORKS)
    monkeypatch.setenv("TAUCHECK_VALGRIND", str(script(path / "mine", BROKEN)))
    with pytest.raises(CouldNotCheck, match="cannot find the runtime"):
        toolchain.valgrind()


def test_an_interrupted_install_is_done_again(installer, capsys):
    installer += [130, 0]
    with pytest.raises(CouldNotCheck, match="could not install"):
        toolchain.valgrind()
    assert toolchain.valgrind() == Pin.named("valgrind").program
    assert not installer
    assert packages.OPT_OUT in capsys.readouterr().err


def test_concurrent_runs_install_once(installer):
    installer += [0, 0]
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda _: Pin.named("valgrind").install(), range(4)))) == 1
    assert installer == [0]


def test_the_default_compiler(path, monkeypatch):
    gcc, other = script(path / "gcc", WORKS), script(path / "other", WORKS)
    assert toolchain.default_compiler() == gcc
    monkeypatch.setenv("CC", "other")
    assert toolchain.default_compiler() == other
    monkeypatch.setenv("CC", "absent")
    with pytest.raises(CouldNotCheck, match="CC is 'absent'"):
        toolchain.default_compiler()


def test_a_damaged_install_is_done_again(installer):
    installer += [0, 0]
    toolchain.valgrind().write_bytes(b"\xff")
    assert toolchain.valgrind().read_text() == WORKS


def test_a_sanitizer_that_cannot_run_costs_only_its_own_checks(path):
    script(path / "llvm-symbolizer", WORKS)
    compiler = r"""#!/bin/sh
        case "$*" in *=thread*) body='echo unexpected memory mapping >&2; exit 66';; esac
        for output; do :; done
        printf '#!/bin/sh\n%s\n' "$body" > "$output" && /bin/chmod +x "$output"
    """
    assert script(path / "clang", compiler) == toolchain.clang()
    toolchain.require_sanitizer("memory")
    with pytest.raises(toolchain.CannotRunHere, match=r"thread sanitizer .* unexpected memory mapping"):
        toolchain.require_sanitizer("thread")


@pytest.mark.parametrize(
    "settings",
    [
        "channel_alias: file:///mirror/",
        "\ufeffcustom_channels:\r\n  conda-forge: file:///mirror\r\n",
        "channel_alias: file:///other\nmirrored_channels: {conda-forge: [file:///mirror/conda-forge]}",
        "channels: [defaults, file:///mirror/conda-forge]",
    ],
)
def test_the_installer_goes_to_the_users_mirror(settings, tmp_path, monkeypatch, capfd):
    (tmp_path / "condarc").write_text(settings, encoding="utf-8")
    monkeypatch.setenv("CONDARC", str(tmp_path / "condarc"))
    for name in ("CONDA_CHANNELS", "CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS", "MAMBARC"):
        monkeypatch.delenv(name, raising=False)
    assert mirrors.locate("conda-forge") == "file:///mirror/conda-forge"
    with pytest.raises(CouldNotCheck, match="could not install"):
        toolchain.valgrind()
    assert "/mirror/conda-forge" in capfd.readouterr().err
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "file:///variable")
    assert mirrors.locate("conda-forge") == "file:///variable/conda-forge"


def test_a_tool_is_installed_under_the_real_path_of_a_linked_cache(monkeypatch, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path / "link"))
    assert Pin.named("valgrind").prefix.parent == tmp_path / "real" / "toolchains"
