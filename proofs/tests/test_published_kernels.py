"""Kernels of published libraries, proved from their binaries by the contracts in `libraries/` alone."""

import platform
import shutil
import tomllib
from pathlib import Path

import pytest

from taucheck.evidence.record import About, Outcome
from taucheck.evidence.stage import Settings
from taucheck.proofs.kernels.foreign import contract_jobs
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory, exclusive

CONTRACTS = Path(__file__).parent / "libraries"
PACKAGES = {
    "bearssl": "libbearssl-dev",
    "cryptopp": "libcrypto++-dev",
    "libtomcrypt": "libtomcrypt-dev",
    "mbedtls": "libmbedtls-dev",
    "nettle": "nettle-dev",
    "ntl": "libntl-dev",
    "openssl": "libssl-dev",
}
"""Of Debian 12. Other releases have other versions, whose functions differ."""
CRATES = {"polyval": "0.6.2"}
SECONDS = 600

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("published"),
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the contracts name x86-64 functions"),
]


def from_debian(package, folder):
    """Unpacked and never installed, with package lists of our own, so it needs no root."""
    if platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
        pytest.skip("the contracts are about the libraries of Debian 12")
    lists = folder.with_name("lists")
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    apt = ["apt-get", "-o", f"Dir::State::lists={lists}", "-o", f"Dir::Cache={lists}"]
    children.output([*apt, "update"], timeout=SECONDS)
    children.output([*apt, "download", package], cwd=folder, timeout=SECONDS)
    children.output(["dpkg-deb", "-x", *folder.glob("*.deb"), folder], timeout=SECONDS)
    return folder / "usr/lib/x86_64-linux-gnu"


def from_cargo(crate, folder):
    if not shutil.which("cargo"):
        pytest.skip("needs cargo")
    manifest = (
        f'[package]\nname = "user"\n[lib]\npath = "lib.rs"\n[dependencies]\n{crate} = "={CRATES[crate]}"\n'
    )
    (folder / "Cargo.toml").write_text(f"{manifest}[workspace]\n")
    (folder / "lib.rs").touch()
    children.output(["cargo", "build", "--release", "--target-dir=target"], cwd=folder, timeout=SECONDS)
    (built,) = folder.glob(f"target/release/deps/lib{crate}-*.rlib")
    return Path(shutil.copy(built, folder / f"lib{crate}.rlib")).parent


@pytest.mark.parametrize("library", [*PACKAGES, *CRATES])
def test_each_contract_is_proved_and_a_wrong_one_is_not(library, tmp_path):
    text = (CONTRACTS / f"{library}.toml").read_text(encoding="utf-8")
    name, kernels = (tomllib.loads(text)[key] for key in ("object", "kernel"))
    with exclusive(cache_directory("published", library)) as kept:
        if not (kept / name).exists():
            (scratch := tmp_path / "download").mkdir()
            found = (
                from_cargo(library, scratch) if library in CRATES else from_debian(PACKAGES[library], scratch)
            )
            shutil.copy(found / name, kept)
    (tmp_path / name).symlink_to(kept / name)

    def outcomes(contract, count):
        (tmp_path / "contract.toml").write_text(contract, encoding="utf-8")
        jobs = contract_jobs(Settings(cache=False), tmp_path / "contract.toml")[:count]
        return [r.outcome for job in jobs for r in job.run() if r.about is About.CODE]

    assert outcomes(text, len(kernels)) == [Outcome.PROVED] * len(kernels)
    claim = kernels[0]["claim"]
    assert outcomes(text.replace(claim, f"{claim} + 1"), 1) == [Outcome.FAILED]


def test_every_contract_has_its_library():
    assert {path.stem for path in CONTRACTS.iterdir()} == {*PACKAGES, *CRATES}
