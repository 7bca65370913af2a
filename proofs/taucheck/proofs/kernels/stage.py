"""The kernel prover's jobs: one for each field and backend."""

import shlex
import subprocess

from taucheck.impl import toolchain
from taucheck.impl.build import RELEASE, RELEASE_CLANG, Flavour, build
from taucheck.proofs.kernels.library import Instance
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.stage import Job, Settings


def flavour_of(compiler: str | None) -> Flavour:
    if compiler == "gcc":
        default = toolchain.default_compiler()
        macros = subprocess.run([default, "-dM", "-E", "-xc", "-"], input=b"", capture_output=True).stdout
        if b"__clang__" in macros or b"__GNUC__" not in macros:
            raise CouldNotCheck(f"the default compiler, {default}, is not gcc; set CC to a gcc")
    return RELEASE_CLANG if compiler == "clang" else RELEASE


def jobs(settings: Settings, flavour: Flavour | None = None) -> list[Job]:
    fields = settings.selection.fields
    if not fields or not settings.backends:
        return []
    flavour = flavour or flavour_of(settings.compiler)
    built = build(fields, ("bec_shared", "bec-eval"), flavour=flavour, impl=settings.impl)
    options = [f"--impl={settings.impl}"] * bool(settings.impl)
    options += [f"--compiler={settings.compiler}"] * bool(settings.compiler)
    found = []
    for field in fields:
        for backend in settings.backends:
            command = ["taucheck", "prove", "--only=kernels", f"--curve={field.name}", f"--target={backend}"]
            instance = Instance(settings, built, field, backend, shlex.join(command + options))
            found.append(
                Job("prove", f"kernels {field.name} {backend}", instance.evidence, field.words**2 / 20)
            )
    return found
