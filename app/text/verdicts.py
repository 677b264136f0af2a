"""Text and JSON formatting of verdicts: one entry per claim, and a summary."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import click

from demur.claims.claim import KINDS, VERDICTS
from demur.claims.engine.result import UNSETTLED, Result
from demur.counterexamples.json_io import format_json_line
from demur.properties.solver.noisy.estimation import GameEstimate
from demur.symbolic.syntax.printing import format_number
from demur.text.formatting import pluralize

_COLOURS = {"proved": "green", "refuted": "red", "conditional": "yellow", "bounded": "cyan", "tested": "cyan"}
_MAX_LISTED = 8
_REFUTED_TITLES = (
    "False theorems",
    "False lemmas",
    "False steps in proofs",
    "False variants, which are not asserted",
)


def colorize_verdict(verdict: str, width: int = 0) -> str:
    return click.style(verdict.ljust(width), fg=_COLOURS.get(verdict, "magenta"), bold=True)


def format_search_statistics(result: Result) -> str:
    statistics = result.searched
    parts = [f"premises held on {statistics.satisfied:,} of {pluralize(statistics.cases, 'case')}"]
    if statistics.slack is not None:
        parts.append(f"least slack {statistics.slack}")
    if statistics.vacuous:
        parts.append(f"bound vacuous (≥ T) on {statistics.vacuous:,}")
    if statistics.undecided:
        parts.append(f"{statistics.undecided:,} undecided")
    return ", ".join(parts) + (f" ({statistics.obstacle})" if statistics.obstacle else "")


def format_estimate(estimate: GameEstimate) -> str:
    rounds = f"of {pluralize(estimate.horizon, 'round')}"
    if estimate.is_exact:
        return f"{estimate.name}: {format_number(estimate.mean)} in the only possible game {rounds}"
    mean, low, high = (f"{float(value):.6g}" for value in (estimate.mean, estimate.low, estimate.high))
    games = pluralize(estimate.game_count, "real game")
    return f"{estimate.name}: mean {mean} in {games} {rounds}, confidence interval [{low}, {high}]"


def iter_details(result: Result) -> Iterator[str]:
    """Yield the notes printed under the verdict of `result`, such as open steps, estimates and timeouts."""
    if result.open_steps:
        yield "open steps: " + "; ".join(result.open_steps)
    if result.verdict == "bounded":
        yield f"no counterexample for {result.searched.exhausted}"
    if result.verdict in ("bounded", "tested"):
        yield format_search_statistics(result)
    yield from map(format_estimate, result.estimates.values())
    if result.witness and result.counterexample is None:
        yield f"not saved: {format_json_line(result.witness.values)}"
    if result.rediscovered is False:
        yield "the fresh search found no witness; the verdict uses the stored one"
    yield from filter(None, (result.reason, result.extent))
    if result.timeouts:
        yield f"the CPU time budget cut short {' and '.join(result.timeouts)}; raise it with --seconds"
    if result.claim and result.claim.expect not in (None, result.verdict):
        yield f"UNEXPECTED: this claim was last seen {result.claim.expect}"


def format_consequence(result: Result, results: Mapping[str, Result]) -> str:
    """Return the verdicts of the repair and the headline of the refuted `result`, looked up in `results`."""
    assert result.claim is not None
    parts = []
    if result.claim.repair and (repair := results.get(result.claim.repair.id)):
        parts.append(f"repair {repair.verdict}")
    if headline := results.get(result.claim.headline or ""):
        parts += [f"{headline.id} {_format_headline_status(headline)}"] * (headline is not result)
    return "; ".join(parts)


def _format_headline_status(headline: Result) -> str:
    return {"proved": "survives", "refuted": "is false too"}.get(headline.verdict, f"is {headline.verdict}")


def format_verdicts(results: Sequence[Result]) -> Iterator[str]:
    width = max(len(result.verdict) for result in results)
    for result in results:
        yield f"{colorize_verdict(result.verdict, width)}  {result.id}"
        yield from (f"{'':{width}}    {detail}" for detail in iter_details(result))


def count_verdicts(results: Sequence[Result]) -> dict[str, int]:
    """Return the number of `results` with each verdict, in the order of `VERDICTS`, omitting zero counts."""
    verdict_counts = Counter(result.verdict for result in results)
    return {verdict: verdict_counts[verdict] for verdict in VERDICTS if verdict_counts[verdict]}


def format_verdict_counts(results: Sequence[Result], style_verdict: Callable[[str], str] = str) -> str:
    counts_text = ", ".join(
        f"{count} {style_verdict(verdict)}" for verdict, count in count_verdicts(results).items()
    )
    return f"{pluralize(len(results), 'claim')}: {counts_text}."


def _summarize_refutations(refuted_results: Sequence[Result], results: Mapping[str, Result]) -> str:
    """Return a summary of `refuted_results` that counts them by their headline's verdict in `results`."""
    headlines = [results.get(result.claim.headline or "") for result in refuted_results if result.claim]
    status_counts = Counter(_format_headline_status(headline) for headline in headlines if headline)
    parts = [f"{count} whose theorem {status}" for status, count in status_counts.most_common()]
    return f"{len(refuted_results)}, listed above" + (f" ({', '.join(parts)})" if parts else "")


def count_unsettled_claims(results: Sequence[Result]) -> dict[str, int]:
    """Return the counts "unsettled" and "undecided_cases" for the `results` with a verdict in `UNSETTLED`."""
    unsettled = [result for result in results if result.verdict in UNSETTLED]
    undecided_count = sum(result.searched.undecided for result in unsettled)
    return {"unsettled": len(unsettled), "undecided_cases": undecided_count}


def _format_unsettled_counts(results: Sequence[Result]) -> str:
    totals = count_unsettled_claims(results)
    kinds = ", ".join(
        f"{count} {name}" for name, count in count_verdicts(results).items() if name in UNSETTLED
    )
    return (
        f"{pluralize(totals['unsettled'], 'claim')} unsettled, neither proved nor refuted ({kinds}); "
        f"{pluralize(totals['undecided_cases'], 'case')} undecided."
    )


def format_summary(results: Sequence[Result], require_proved: bool = False) -> Iterator[str]:
    """Yield the summary lines of `results`: refuted claims, trusted facts, counts and failing claim ids."""
    results_by_id = {result.id: result for result in results}
    for kind, title in zip(KINDS, _REFUTED_TITLES, strict=True):
        if refuted_results := [
            r for r in results if r.verdict == "refuted" and r.claim and r.claim.kind == kind
        ]:
            if kind in ("step", "variant") and len(refuted_results) > _MAX_LISTED:
                summary = _summarize_refutations(refuted_results, results_by_id)
                yield f"{click.style(title, bold=True)}: {summary}"
                continue
            width = max(len(result.id) for result in refuted_results)
            yield click.style(title, bold=True)
            yield from (
                f"  {result.id:{width}}  {format_consequence(result, results_by_id)}".rstrip()
                for result in refuted_results
            )
    if trusted := sorted({name for result in results if result.has_proof for name in result.trusts}):
        yield f"{click.style('Trusted', bold=True)}: " + "\n  ".join(textwrap.wrap("; ".join(trusted), 100))
    yield format_verdict_counts(results, colorize_verdict)
    if has_unsettled := any(result.verdict in UNSETTLED for result in results):
        yield _format_unsettled_counts(results)
    if failing_ids := [result.id for result in results if not result.has_passing_verdict(require_proved)]:
        yield f"Needs attention: {', '.join(failing_ids)}."
    elif not has_unsettled:
        yield "Every verdict is as expected."


def encode_result(result: Result) -> dict[str, Any]:
    claim = result.claim
    return {
        "id": result.id,
        "verdict": result.verdict,
        "as_expected": result.as_expected,
        "says": claim and claim.says,
        "statement": claim and str(claim.statement.formula),
        "trusts": result.trusts,
        "estimates": list(result.estimates.values()),
        "open_steps": result.open_steps,
        "counterexample": result.counterexample if result.verdict == "refuted" else None,
        "values": result.witness and result.witness.values,
        "rediscovered": result.rediscovered,
        "repair": claim and claim.repair and claim.repair.id,
        "headline": claim and claim.headline,
        "reason": result.reason,
        "extent": result.extent,
        "timeouts": result.timeouts,
        "searched": result.searched,
    }
