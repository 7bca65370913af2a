"""`taucheck chain`: the optimal addition chain for Itoh–Tsujii inversion."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from taucheck.chains import parsing, report
from taucheck.chains.costs import Costs
from taucheck.chains.optimiser import Model
from taucheck.cli.options import Directory, Json, Params, check_writable
from taucheck.evidence.stage import Settings
from taucheck.spec import parameter_files
from taucheck.spec.errors import BadInput, quoted

SEARCH_SECONDS = 30
FRONTIER_SECONDS = 180


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, **more)


def _degree(m: str | None, names: list[str], params: list[Path] | None) -> int:
    registry = parameter_files.load(params or ())
    degrees = {registry.find(name).field.m for name in names}
    if m is not None:
        degrees.add(parsing.parse_degree(m))
    if len(degrees) != 1:
        raise BadInput("give one degree, with --m or --curve")
    return degrees.pop()


def _given_costs(m: int, mul: str | None, sqr: str | None, tables: list[str]) -> Costs:
    if mul is None or sqr is None:
        raise BadInput("give the costs with both --mul and --sqr, or take this machine's with --measure")
    costs = parsing.parse_positive(mul, "the cost --mul"), parsing.parse_positive(sqr, "the cost --sqr")
    return Costs(m, *costs, parsing.parse_kinds(tables))


def _check_outputs(json_file: Path | None, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in report.PLOT_FORMATS:
        raise BadInput(f"--plot must end in one of {', '.join(report.PLOT_FORMATS)}, not {quoted(plot.name)}")
    check_writable(json_file, plot)


def chain(
    m: Annotated[str | None, _option("--m", "M", f"The field's degree, 2 to {parsing.MAX_DEGREE}.")] = None,
    curve: Annotated[list[str] | None, _option("--curve", "C", "The degree of this curve or field.")] = None,
    params: Params = None,
    mul: Annotated[str | None, _option("--mul", "COST", "One multiplication, in any unit.")] = None,
    sqr: Annotated[str | None, _option("--sqr", "COST", "One squaring.")] = None,
    table: Annotated[
        list[str] | None,
        _option(
            "--table",
            "B=COST,...",
            "One lookup with block size B (8 if left out, or `matrix`) while 1, 2, ... tables are in use; "
            "repeatable.",
        ),
    ] = None,
    model: Annotated[
        Model | None,
        typer.Option(
            case_sensitive=False,
            help="Table-free, minimum length, single or variable table cost (the default with table costs).",
        ),
    ] = None,
    max_memory: Annotated[str | None, _option("--max-memory", "SIZE", "For all tables, as 170KiB.")] = None,
    max_tables: Annotated[int | None, _option("--max-tables", "N", "At most N tables.", min=0)] = None,
    memory_cost: Annotated[str | None, _option("--memory-cost", "COST", "Each KiB of tables.")] = None,
    word_bits: Annotated[int, _option("--word-bits", "W", "Table entries are padded to such words.")] = 64,
    whole: Annotated[bool, typer.Option("--frontier", help="Show the whole time/memory frontier.")] = False,
    plot: Annotated[Path | None, _option("--plot", "FILE", "Plot the frontier: .svg, .png or .pdf.")] = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="Measure the costs on this machine, then time the result.")
    ] = False,
    target: Annotated[str | None, _option("--target", "T", "The backend to measure (default: best).")] = None,
    block: Annotated[
        list[str] | None, _option("--block", "B", "Measure only this block size, or `matrix`; repeatable.")
    ] = None,
    time_limit: Annotated[
        str | None,
        _option("--time-limit", "SECONDS", f"Default {SEARCH_SECONDS}; {FRONTIER_SECONDS} for a frontier."),
    ] = None,
    json_file: Json = None,
    directory: Directory = Path(".taucheck"),
) -> None:
    """Find the cheapest Itoh–Tsujii inversion chain. It is table-free unless tables have a cost."""
    from taucheck.bench import measurements
    from taucheck.bench.chain_machine import BLOCKS, Machine
    from taucheck.bench.chain_search import Search
    from taucheck.gate import provenance

    degree = _degree(m, curve or [], params)
    whole = whole or plot is not None
    seconds = float(FRONTIER_SECONDS if whole else SEARCH_SECONDS)
    if time_limit is not None:
        seconds = float(parsing.parse_positive(time_limit, "--time-limit"))
    if word_bits not in (8, 16, 32, 64, 128, 256, 512):
        raise BadInput(f"--word-bits must be a power of 2 from 8 to 512, not {word_bits}")
    limits: dict[str, Any] = {"max_tables": max_tables, "word_bits": word_bits}
    if max_memory is not None:
        limits["max_memory"] = parsing.parse_size(max_memory, "--max-memory")
    if memory_cost is not None:
        limits["memory_cost"] = parsing.parse_positive(memory_cost, "--memory-cost")
    _check_outputs(json_file, plot)
    run = provenance.begin(Settings(directory=directory), measurements.CHAIN, timed=True)

    machine = None
    if measure:
        if mul is not None or sqr is not None or table or word_bits != 64:
            raise BadInput("--measure takes the place of --mul, --sqr, --table and --word-bits")
        blocks = tuple(dict.fromkeys(map(parsing.parse_block, block))) if block else BLOCKS
        machine = Machine(degree, target)
        costs = machine.costs(() if model is Model.TABLE_FREE else blocks)
        print(f"Measured in ns ({machine.description}):", *report.costs_text(costs), sep="\n  ", end="\n\n")
    elif target or block:
        raise BadInput(
            "--target and --block need --measure; to give a block size its cost, use --table B=COST"
        )
    else:
        costs = _given_costs(degree, mul, sqr, table or [])
    costs = replace(costs, **limits)
    model = model or (Model.VARIABLE_TABLE_COST if costs.kinds else Model.TABLE_FREE)
    if model is not Model.TABLE_FREE and not costs.kinds:
        raise BadInput(f"the {model.description} model needs the cost of a table: give --table")

    search = Search(costs, model, whole, seconds, machine)
    run.keep(search.evidence())
    search.conclude(json_file, plot)


def register(app: typer.Typer) -> None:
    app.command()(chain)
