"""The trace of a counterexample: its values, the learner's rounds, and the conclusion's operands."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.witness import build_search_plan, decode_witness
from demur.counterexamples.store import Counterexample
from demur.internal.errors import InputError, UserCodeError
from demur.learners.classes import ConceptClass
from demur.learners.external.determinism import check_determinism
from demur.learners.types import Label, Point, Prediction, Sample
from demur.properties.falsifier.value_codec import encode_values
from demur.properties.falsifier.variable_order import Plan, Values
from demur.properties.solver.noisy.estimation import GameEstimate, use_sample_means
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Predictor, check_sample
from demur.symbolic.reals import Real, UndecidedError
from demur.symbolic.syntax.operators import exp, log, sqrt
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, list_of, pair_of
from demur.symbolic.syntax.terms import Term, iter_subterms, strip_cast


@dataclass(frozen=True)
class TraceRound:
    x: Point
    y: Label
    prediction: Prediction
    figures: Mapping[str, Any]
    """The quantities that determined the learner's prediction, such as γ, a₀ or the votes."""


@dataclass(frozen=True)
class TraceAttack:
    """An attack on one sample point, which makes the learner abstain in `round`.

    The history before `round` consists of the other sample points and the `injected` points.
    """

    injected: Sample
    round: TraceRound


@dataclass(frozen=True)
class Trace:
    concepts: ConceptClass | None
    values: Mapping[str, Any]
    """The witness's values by variable name, as JSON data."""
    sample: Sample
    """The labelled points of the witness."""
    rounds: tuple[TraceRound, ...]
    attacks: tuple[TraceAttack, ...]
    quantities: tuple[tuple[Term, Real | bool], ...]
    """The parts of the conclusion, with their values."""


def _trace_round(learner: Predictor, history: Sample, x: Point, y: Label) -> TraceRound:
    figures: Mapping[str, Any] = getattr(learner.replay_history(history), "figures", lambda x: {})(x)
    return TraceRound(x, int(y), learner(history, x), figures)


def _iter_term_values(valuation: Valuation, terms: Iterator[Term]) -> Iterator[tuple[Term, Any]]:
    for part in terms:
        if part.free <= valuation.values.keys():
            with suppress(UndecidedError):
                yield part, valuation.evaluate(part)


def _extract_history(search_plan: Plan, valuation: Valuation) -> Sample:
    """Return the longest history that a subterm of `search_plan.statement` evaluates to under `valuation`.

    If no subterm gives a non-empty history, return the points in `valuation` labelled by its `target`
    variable. Return () if `valuation` also has no `target`, or if the statement has no point sort.
    """
    point = search_plan.point
    if point is None:
        return ()
    parts = list(iter_subterms(search_plan.statement.formula))
    histories = _iter_term_values(
        valuation, (part for part in parts if part.sort == list_of(pair_of(point, BOOL)))
    )
    if longest := max((history for _, history in histories), key=len, default=()):
        return tuple((x, int(y)) for x, y in longest)
    target = next((value for v, value in valuation.values.items() if v.value == "target"), None)
    points = [
        x
        for v, value in valuation.values.items()
        for x in (value if v.sort == list_of(point) else [value] if v.sort == point != REAL else ())
    ]
    return tuple((x, int(target(x))) for x in dict.fromkeys(points)) if target else ()


def find_learner(search_plan: Plan, valuation: Valuation) -> Predictor | None:
    parts = [] if search_plan.learner_term is None else [search_plan.learner_term]
    return next(
        (value for _, value in _iter_term_values(valuation, iter(parts)) if isinstance(value, Predictor)),
        None,
    )


def _iter_attacks(search_plan: Plan, values: Values, learner: Predictor) -> Iterator[TraceAttack]:
    for slot in search_plan.slots:
        if slot.attack is not None:
            target, points = map(search_plan.create_valuation(values).evaluate, slot.attack.arguments[1:3])
            for x in dict.fromkeys(points):
                history = tuple((z, int(target(z))) for z in values[slot.variable](x))
                trace_round = _trace_round(learner, history, x, target(x))
                if trace_round.prediction is None and {z for z, _ in history} >= set(points) - {x}:
                    yield TraceAttack(tuple((z, y) for z, y in history if z not in points), trace_round)


def _iter_conclusion_parts(conclusion: Term) -> Iterator[Term]:
    """Yield the operands of the comparisons in `conclusion`, and the numeric quantities in those operands."""
    if conclusion.op in ("and", "or", "=>", "not"):
        for argument in conclusion.arguments:
            yield from _iter_conclusion_parts(argument)
        return
    sides = conclusion.arguments if conclusion.op in ("<", "<=", ">", ">=", "=") else (conclusion,)
    for side in map(strip_cast, sides):
        calls = (
            part
            for part in iter_subterms(side)
            if part.op == "call"
            and part.sort in (INT, REAL)
            and part.free
            and part.value not in (exp, log, sqrt)
        )
        yield from (
            part
            for part in (side, *calls)
            if part.op not in ("literal", "variable") and part.sort in (INT, REAL, BOOL)
        )


def check_learner(claim: Claim, values: Values) -> None:
    """Run `check_determinism` on the learner in `claim`, with the history in `values`.

    Raise `UserCodeError` if the learner's predictions are not a deterministic function of its history. Do
    nothing if `claim` has no learner or concept class, or if the history is not realizable.
    """
    search_plan = build_search_plan(claim)
    valuation = search_plan.create_valuation(values)
    if (learner := find_learner(search_plan, valuation)) and (concepts := search_plan.get_concepts(values)):
        sample = _extract_history(search_plan, valuation)
        try:
            if concepts.consistent(check_sample(concepts, sample)):
                check_determinism(learner.build_learner, [*sample] * 4)
        except UserCodeError:
            raise
        except InputError:
            pass  # The learner refuses these parameters or points, so the search left this case undecided.


def build_trace(
    claim: Claim, witness: Counterexample, estimates: Mapping[str, GameEstimate] = frozendict()
) -> Trace:
    """Return the trace of `witness` for `claim`. `estimates` supplies the sample means from real games."""
    search_plan, values = build_search_plan(claim), decode_witness(claim, witness)
    valuation = search_plan.create_valuation(values)
    sample, learner = _extract_history(search_plan, valuation), find_learner(search_plan, valuation)
    attacks = tuple(_iter_attacks(search_plan, values, learner)) if learner else ()
    rounds: list[TraceRound] = []
    if learner is not None and not attacks:
        with suppress(InputError):  # The history may end on a label that no concept gives.
            rounds.extend(_trace_round(learner, sample[:t], x, y) for t, (x, y) in enumerate(sample))
    parts = _iter_term_values(
        valuation, iter(dict.fromkeys(_iter_conclusion_parts(claim.refutation_target.conclusion)))
    )
    with use_sample_means(estimates):
        quantities = tuple((part, bool(value) if part.sort == BOOL else value) for part, value in parts)
    return Trace(
        search_plan.get_concepts(values),
        encode_values(search_plan, values),
        sample,
        tuple(rounds),
        attacks,
        quantities,
    )
