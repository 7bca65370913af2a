"""`taucheck prove`: libbec's kernels, formulas and scalar arithmetic, or someone else's kernel."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Settings
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import BadInput, printable, quoted


def _foreign(name: str, metavar: str, purpose: str) -> Any:
    return typer.Option(name, metavar=metavar, help=purpose, rich_help_panel="Someone else's kernel")


def _among(option: str, given: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip().lower() for name in given))
    for name in names:
        if name not in known:
            raise BadInput(f"{option} takes {', '.join(known[:-1])} or {known[-1]}, not {quoted(name)}")
    return names


def prove(
    curve: options.Curves = None,
    params: options.Params = None,
    target: options.Targets = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="PROVER", help="Only kernels, formulas or scalars; repeatable."),
    ] = None,
    compiler: Annotated[
        str | None, typer.Option("--compiler", metavar="gcc|clang", help="Prove this compiler's output.")
    ] = None,
    impl: options.Impl = None,
    no_cache: options.NoCache = False,
    smtlib: Annotated[
        Path | None, typer.Option("--smtlib", metavar="DIR", help="Also write each obligation as SMT-LIB.")
    ] = None,
    timeout: Annotated[
        float | None,
        options.seconds(
            "--timeout", f"The solver's time for one obligation; {Settings.solver_seconds:g} if unset."
        ),
    ] = None,
    json_file: options.Json = None,
    directory: options.Directory = Path(".taucheck"),
    contract: Annotated[
        list[Path] | None, _foreign("--contract", "FILE", "Prove each kernel of this file; repeatable.")
    ] = None,
    file: Annotated[
        Path | None,
        _foreign("--object", "FILE", "An x86-64 or AArch64 ELF object, archive or shared library."),
    ] = None,
    symbol: Annotated[
        str | None, _foreign("--symbol", "NAME", "Its function f(out, a) or f(out, a, b).")
    ] = None,
    kind: Annotated[
        str | None, _foreign("--as", "reduce|sqr|mul", "What the function should compute.")
    ] = None,
    poly: Annotated[
        str | None, _foreign("--poly", "M,...,0", "The exponents of the field polynomial.")
    ] = None,
    no_alias: Annotated[
        bool, _foreign("--no-alias", "", "Assume that out is never an input's buffer.")
    ] = False,
) -> None:
    """Prove libbec's kernels, formulas and scalar arithmetic for all inputs, or someone else's kernel."""
    from taucheck.gate import completeness, provenance, runner, views
    from taucheck.proofs import stage

    settings = Settings(
        options.selection(curve, params),
        _among("--target", target or Settings.targets, ("sage", *BACKENDS)),
        impl=impl,
        directory=directory,
        cache=not no_cache,
        compiler=None if compiler is None else _among("--compiler", [compiler], ("gcc", "clang"))[0],
        smtlib=smtlib,
        solver_seconds=timeout or Settings.solver_seconds,
    )
    provers = _among("--only", only or stage.PROVERS, list(stage.PROVERS))
    options.check_writable(json_file, smtlib and smtlib / "obligation.smt2")

    foreign = {"--object": file, "--symbol": symbol, "--as": kind, "--poly": poly}
    if not contract and not no_alias and all(value is None for value in foreign.values()):
        stages = [("prove", partial(stage.jobs, provers=(prover,))) for prover in provers]
        run = provenance.begin(settings, "prove", prover=only and provers)
        records = runner.run_stages(stages, settings)
        records += () if target else completeness.left_out("prove")
        views.conclude(records, run=run, json_file=json_file)

    ours = {"--curve": curve, "--target": target, "--only": only, "--compiler": compiler, "--impl": impl}
    if stray := [name for name, value in ours.items() if value]:
        raise BadInput(
            f"{stray[0]} is about libbec, and does not go with {'--contract' if contract else '--object'}"
        )

    from taucheck.proofs.kernels.foreign import KINDS, contract_jobs, prove_object, summary

    if contract:
        if stray := [name for name, value in (foreign | {"--no-alias": no_alias}).items() if value]:
            raise BadInput(f"{stray[0]} does not go with --contract, whose file says that")
        jobs = [job for path in dict.fromkeys(contract) for job in contract_jobs(settings, path)]
        run = provenance.begin(settings, "prove", target=[f"contract:{path}" for path in contract])
        records = runner.run_jobs(jobs)
    elif file is None or symbol is None or kind is None or poly is None:
        missing = ", ".join(name for name, value in foreign.items() if value is None)
        raise BadInput(f"someone else's kernel needs --object, --symbol, --as and --poly; missing: {missing}")
    else:
        (operation,) = _among("--as", [kind], list(KINDS))
        kernel = f"{symbol} {kind} {poly} {no_alias}"
        run = provenance.begin(settings, "prove", target=[f"object:{file}"], kernel=[kernel])
        records = prove_object(settings, file, symbol.strip(), operation, poly, aliasing=not no_alias)
    if lines := summary(records):
        print(printable("\n".join(lines)), end="\n\n", flush=True)
    views.conclude(records, run=run, json_file=json_file)


def register(app: typer.Typer) -> None:
    app.command()(prove)
