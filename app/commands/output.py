"""Output shared by the commands: JSON, verdicts, the exit status and the progress bar."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

import click
lazy from tqdm import tqdm

from demur.counterexamples.json_io import format_json_line
lazy from demur.claims.engine.result import Result
lazy from demur.text import verdicts


def print_json(result: Mapping[str, Any]) -> None:
    """Print `result` as one line of JSON, converted by `to_json_value`, to the original stdout."""
    click.echo(format_json_line(result), file=click.get_current_context().meta["demur.stdout"])


def print_verdicts(results: Sequence[Result], as_json: bool, require_proved: bool = False) -> None:
    if as_json:
        claims = [verdicts.encode_result(result) for result in results]
        print_json({"claims": claims, **verdicts.count_unsettled_claims(results)})
    else:
        click.echo(
            "\n".join(
                [*verdicts.format_verdicts(results), "", *verdicts.format_summary(results, require_proved)]
            )
        )


def exit_with_verdict_status(results: Sequence[Result], require_proved: bool = False) -> NoReturn:
    """Print the errors in `results` to stderr, and exit the process.

    The exit status is 2 if a verdict is "error", 1 if `has_passing_verdict(require_proved)` is false for a
    result, and 0 otherwise.
    """
    errors = [result.reason for result in results if result.verdict == "error"]
    for error in dict.fromkeys(errors):
        click.echo(f"demur: {error}", err=True)
    sys.exit(
        2 if errors else 0 if all(result.has_passing_verdict(require_proved) for result in results) else 1
    )


@contextlib.contextmanager
def show_progress(unit: str, total: int | None = None) -> Iterator[Callable[..., object]]:
    """Yield a callback `on_progress(steps=1)` that advances a progress bar counting `unit` up to `total`.

    The bar appears after half a second, only if stderr is a terminal, and is erased on exit.
    """
    if not sys.stderr.isatty():
        yield lambda steps=1: None
        return

    with tqdm(total=total, unit=f" {unit}", delay=0.5, leave=False) as bar:
        yield bar.update
