"""The kernel prover's jobs: one for each field and backend."""

import shlex
from dataclasses import replace

from taucheck.evidence.stage import Job, Settings
from taucheck.impl.build import RELEASE_CLANG, Flavour, aarch64_clang, build, flavour_for
from taucheck.proofs.kernels.library import Instance
from taucheck.runtime import children
from taucheck.spec.backends import cross_built
from taucheck.spec.errors import CouldNotCheck


def flavour_of(compiler: str | None, target: str = "") -> Flavour:
    """The build of a target whose machine code is to be proved; by default, the ordinary one."""
    if compiler == "clang":
        return aarch64_clang() if cross_built(target) else RELEASE_CLANG
    flavour = flavour_for(target)
    if compiler == "gcc":
        macros = children.output([flavour.compiler, "-dM", "-E", "-xc", "-"])
        if "__clang__" in macros or "__GNUC__" not in macros:
            variable = "TAUCHECK_AARCH64_CC" if flavour.aarch64 else "CC"
            raise CouldNotCheck(
                f"the default compiler, {flavour.compiler}, is not gcc; set {variable} to a gcc"
            )
    return flavour


def exporting_apart(settings: Settings, target: str) -> Settings:
    """A cross build has the same symbols as the ordinary one, so its obligations get their own folder."""
    return (
        replace(settings, smtlib=settings.smtlib / target)
        if settings.smtlib and cross_built(target)
        else settings
    )


def jobs(settings: Settings, flavour: Flavour | None = None) -> list[Job]:
    fields = settings.selection.fields
    if not fields:
        return []
    flavours = {target: flavour or flavour_of(settings.compiler, target) for target in settings.backends}
    builds = {
        each: build(settings.selection.domains, ("bec_shared", "bec-eval"), flavour=each, impl=settings.impl)
        for each in dict.fromkeys(flavours.values())
    }
    chosen = {"--impl": settings.impl, "--compiler": settings.compiler}
    options = [f"{name}={value}" for name, value in chosen.items() if value]
    found = []
    for field in fields:
        for target in settings.backends:
            command = ["taucheck", "prove", "--only=kernels", f"--curve={field.name}", f"--target={target}"]
            built = builds[flavours[target]]
            instance = Instance(
                exporting_apart(settings, target), built, field, target, shlex.join(command + options)
            )
            found.append(
                Job("prove", f"kernels {field.name} {target}", instance.evidence, field.words**2 / 20)
            )
    return found
