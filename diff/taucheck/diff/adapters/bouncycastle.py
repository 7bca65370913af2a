"""Finds or fetches Bouncy Castle's jar, and gives the command that starts `BouncyCastle.java` on it."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

from taucheck.impl import packages, toolchain
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.progress import say
from taucheck.spec.errors import CouldNotCheck, printable

VARIABLE = "TAUCHECK_BCPROV"
ARTIFACT, VERSION = "bcprov-jdk18on", "1.87"
SHA256 = "12d2d3dd82a9ec15e92ec7c7943ee64f6097c6dc12c07e984f1693b77565b9aa"
FETCH_SECONDS = 900

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
# By default the virtual machine warns on standard output, and leaves a file behind when it is killed.
_JAVA_OPTIONS = ("-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:-UsePerfData", "-XX:+UseSerialGC")


def command() -> tuple[str, ...]:
    """The fields and curves follow, as `rows` writes them."""
    library, source = jar(), Path(__file__).with_name("BouncyCastle.java")
    return str(toolchain.java()), *_JAVA_OPTIONS, "-cp", str(library), str(source)


def jar() -> Path:
    """The jar that `$TAUCHECK_BCPROV` names, or else the pinned one."""
    if name := os.environ.get(VARIABLE, "").strip():
        return _users(Path(name).expanduser().absolute())
    path = cache_directory("jars") / f"{ARTIFACT}-{VERSION}.jar"
    if not _is_pinned(path):
        _fetch(path)
    return path


def _users(path: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.getinfo("org/bouncycastle/math/ec/ECCurve.class")
    except OSError as error:
        raise CouldNotCheck(f"{VARIABLE} is {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, KeyError):
        raise CouldNotCheck(f"{VARIABLE} is {path}, which is not a jar of Bouncy Castle's bcprov") from None
    return path


def _is_pinned(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256


def _fetch(path: Path) -> None:
    """Through Maven, so that the user's mirrors, proxies and local repository apply."""
    if packages.forbidden():
        raise CouldNotCheck(f"{path.name} is missing and {packages.OPT_OUT} is set; {VARIABLE} names a jar")
    maven = shutil.which("mvn") or replace(packages.Pin.named("java"), executable="mvn").install()
    environment = {"PATH": os.pathsep.join([str(toolchain.java().parent), *os.get_exec_path()])}
    say(f"fetching {path.name} with Maven; {packages.OPT_OUT}=1 forbids it")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        wanted = [f"-Dartifact=org.bouncycastle:{ARTIFACT}:{VERSION}", "-DoutputDirectory=."]
        if not os.access(Path.home(), os.W_OK):
            wanted.append(f"-Dmaven.repo.local={scratch}/repository")
        words = [maven, "--batch-mode", "--quiet", _COPY, *wanted]
        done = children.run(words, "Maven", cwd=scratch, env=environment, timeout=FETCH_SECONDS)
        if done.returncode:
            cause = printable((done.stdout + done.stderr).strip().partition("\n")[0][:600])
            raise CouldNotCheck(f"Maven could not fetch {path.name}, so set {VARIABLE} to a jar: {cause}")
        if not _is_pinned(fetched := Path(scratch, path.name)):
            raise CouldNotCheck(f"the {path.name} that Maven fetched does not have the SHA-256 {SHA256}")
        fetched.replace(path)
