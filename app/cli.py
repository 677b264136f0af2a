"""The `demur` entry point: dispatches to a subcommand, and maps exceptions to exit statuses."""

import gc
import importlib
import signal
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

import click

from demur.internal.errors import InputError, InputWarning
from demur.internal.interrupts import propagate_interrupts
from demur.internal.suggestions import format_unknown_name

# Each key is a module of demur.commands. The summaries are here so that `--help` imports none of them.
COMMANDS = {
    "check": "Check claims, and print the verdict of each.",
    "show": "Explain one claim: its proof or its counterexample, and its repair.",
    "replay": "Evaluate stored counterexamples again.",
    "record": "Check a witness that you wrote, and store it.",
    "run": "Play a scenario's rounds against a learner.",
    "attack": "Search for the sequence or the adversary on which a learner does worst.",
    "guard": "Test your learner against the guarantees of a reference learner.",
    "solve": "Compute the exact worst-case expected loss, and the optimal adversary.",
    "sweep": "Measure the loss at several horizons, and compare it with the bounds.",
    "report": "Write the audit as an offline page, with errata in LaTeX and plain text.",
}

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 128 + signal.SIGINT


def _import_long_lived(module_name: str) -> ModuleType:
    """Import and return the module `module_name`, and call `gc.freeze` if the import is its first.

    Frozen objects are never collected, even at exit. User code runs after the freeze, so user objects are
    still collected and their open files are flushed.
    """
    if module_name not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(module_name)
            if "hypothesis" not in sys.modules:  # It warns if its thread-local state is frozen.
                gc.freeze()
        finally:
            gc.enable()
    return sys.modules[module_name]


class _LazyCommandGroup(click.Group):
    """A command group that imports the module of a subcommand only when that subcommand is invoked."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(format_unknown_name("command", cmd_name, COMMANDS))
        module = _import_long_lived(f"demur.commands.{cmd_name}")
        [command] = (value for value in vars(module).values() if isinstance(value, click.Command))
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> None:
        # Exit status 1 is reserved for violations. By default, click and Python also use it for errors.
        try:
            with propagate_interrupts():
                super().invoke(ctx)
        except InputError as error:
            _exit_with_message(str(error), BAD_INPUT_STATUS)
        except KeyboardInterrupt:
            _exit_with_message("interrupted", INTERRUPTED_STATUS)
        except BrokenPipeError:
            _exit_with_message(None, 141)
        except OSError as error:
            location = f"{error.filename}: " if error.filename else ""
            _exit_with_message(f"{location}{error.strerror or error}", BAD_INPUT_STATUS)
        except click.ClickException, click.exceptions.Exit:
            raise
        except Exception:
            sys.excepthook(*sys.exc_info())
            _exit_with_message("this is a fault in demur, not a verdict. Please report it.", 3)


def _exit_with_message(message: str | None, status: int) -> NoReturn:
    if message:
        click.echo(f"demur: {message}", err=True)
    try:
        sys.stdout.flush()
    except OSError:
        sys.stdout = None  # Otherwise Python retries the flush at exit and prints an error.
    sys.exit(status)


@click.group(
    cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="demur")
def cli() -> None:
    """Check proofs about, attack, and guard learners that abstain under clean-label injections.

    Exit status: 0 as expected, 1 a violation or an unexpected verdict, 2 bad input, 4 inconclusive.
    """


_format_python_warning = warnings.formatwarning


def _format_warning(message: Warning | str, category: type[Warning], *args: Any, **kwargs: Any) -> str:
    """Return `message` with the prefix "demur: " if `category` is `InputWarning`, else in Python's format."""
    if issubclass(category, InputWarning):
        return f"demur: {message}\n"
    return _format_python_warning(message, category, *args, **kwargs)


def main(arguments: Sequence[str] | None = None) -> None:
    # SIGTERM, from `kill` or a CI timeout, triggers the same cleanup as SIGINT.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # demur limits the digits of its input separately, and exact results can exceed Python's limit.
    sys.set_int_max_str_digits(0)
    warnings.formatwarning = _format_warning
    cli(arguments, prog_name="demur")
