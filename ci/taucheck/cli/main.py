"""The `taucheck` command."""

import errno
import importlib
import pkgutil
import signal
import sys

import typer

from taucheck.cli import commands, streams
from taucheck.runtime.cache import provide_sage_folder
from taucheck.runtime.progress import say
from taucheck.spec.errors import Exit, TaucheckError

INTERRUPTED = 130
_FULL = (errno.ENOSPC, errno.EDQUOT)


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


def _status() -> int:
    try:
        provide_sage_folder()
        application()(prog_name="taucheck")
    except SystemExit as ending:
        return int(ending.code or 0)
    except TaucheckError as error:
        say(str(error))
        return error.status
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        # A full disk is no fault of the user's input.
        return Exit.BAD_INPUT if error.filename and error.errno not in _FULL else Exit.COULD_NOT_CHECK
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except Exception:
        # A fault in the harness says nothing about the code under test, so it must not exit with 1.
        sys.excepthook(*sys.exc_info())
        say("internal error")
        return Exit.COULD_NOT_CHECK
    return Exit.HELD


def main() -> None:
    streams.guard()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = _status()
    if (failure := streams.output_failure()) and not isinstance(failure, BrokenPipeError):
        say(f"could not write the output: {failure.strerror}")
        status = status or Exit.COULD_NOT_CHECK
    sys.exit(status)
