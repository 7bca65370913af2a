"""The `taucheck` command."""

import importlib
import os
import pkgutil
import sys

import typer

from taucheck.cli import commands
from taucheck.spec.errors import Exit, TaucheckError, printable

INTERRUPTED = 130


def application() -> typer.Typer:
    """Each module of `commands` has a `register(app)`."""
    app = typer.Typer(
        help="Check binary-curve arithmetic against its SageMath specification.",
        epilog="Exit status: 0 all held, 1 a finding, 2 bad usage or input, 3 could not check.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def _fail(message: str, status: int) -> None:
    print(f"taucheck: {printable(message)}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    try:
        application()(prog_name="taucheck")
    except TaucheckError as error:
        _fail(str(error), error.status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        sys.exit(Exit.COULD_NOT_CHECK)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        _fail(cause, Exit.BAD_INPUT if error.filename else Exit.COULD_NOT_CHECK)
    except KeyboardInterrupt:
        _fail("interrupted", INTERRUPTED)
    except Exception:
        # A fault in the harness says nothing about the code under test, so it must not exit with 1.
        sys.excepthook(*sys.exc_info())
        _fail("internal error", Exit.COULD_NOT_CHECK)
