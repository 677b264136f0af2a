"""The input of a witness's figure: its trace, target, named points, failing comparison and sample game."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt
from random import Random
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.trace import Trace, find_learner
from demur.claims.engine.witness import build_search_plan, decode_witness
from demur.counterexamples.store import Counterexample
from demur.learners.classes import ConceptClass, Thresholds
from demur.learners.distributions import Distribution
from demur.learners.game import Adversary, Transcript, play_adversarial_game
from demur.learners.noise import ConstantNoise, MassartNoise, Noise
from demur.learners.protocol import AdversaryModel
from demur.learners.types import Label, Point
from demur.properties.adversaries.policy import Policy, PolicyAdversary
from demur.properties.solver.noisy.adversary_spec import NamedAdversary
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Concept, Predictor
from demur.symbolic.reals import Real, UndecidedError
from demur.symbolic.syntax.sorts import INT, REAL, list_of
from demur.symbolic.syntax.terms import Term, strip_cast
from demur.symbolic.theories.learning import VECTOR

MAX_ROUNDS = 2000
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq}


@dataclass(frozen=True)
class Comparison:
    """A false comparison `term` of the conclusion, with the values of its `left` and `right` operands."""

    term: Term
    left: Real
    right: Real


@dataclass(frozen=True)
class SampleGame:
    """One random game against the witness's adversary. It illustrates an expectation, and is not evidence."""

    transcript: Transcript
    horizon: int
    """The full number of rounds. `transcript` contains at most `MAX_ROUNDS` of them."""
    has_learner: bool


@dataclass(frozen=True)
class FigureData:
    trace: Trace
    concepts: ConceptClass | None
    target: Concept | None
    reference: Callable[[Point], Label] | None
    named_points: Mapping[str, Point]
    points: tuple[Point, ...]
    """The sample S, for a statement that does not label it."""
    distribution: Distribution | None
    comparison: Comparison | None
    game: SampleGame | None


class _AbstainingLearner:
    """A learner that always abstains. It generates a transcript for a statement that has no learner."""

    def predict(self, x: Point) -> None:
        return None

    def update(self, x: Point, y: Label) -> None:
        pass


def _find_failing_comparison(
    conclusion: Term, valuation: Valuation, computed_values: Mapping[Term, Any]
) -> Comparison | None:
    """Return the first numeric comparison in `conclusion` that is false under `valuation`, or None.

    `computed_values` caches the values from the trace, because evaluating an expectation can take seconds.
    """
    if conclusion.op == "and":
        return next(
            filter(
                None,
                (_find_failing_comparison(part, valuation, computed_values) for part in conclusion.arguments),
            ),
            None,
        )
    if conclusion.op in _COMPARISONS and conclusion.arguments[0].sort in (INT, REAL):
        with suppress(UndecidedError):
            sides = map(strip_cast, conclusion.arguments)
            left, right = (
                computed_values[side] if side in computed_values else valuation.evaluate(side)
                for side in sides
            )
            if not _COMPARISONS[conclusion.op](left, right):
                return Comparison(conclusion, left, right)
    return None


def _build_noise(values: Mapping[str, Any]) -> Noise | None:
    if isinstance(rates := values.get("noise"), Table):
        return MassartNoise(rates, max([rates.default, *(rate for _, rate in rates.entries)]))
    return ConstantNoise(values["eta"]) if values.get("eta") else None


def _play_sample_game(
    values: Mapping[str, Any], target: Concept, learner: Predictor | None
) -> SampleGame | None:
    """Return a seeded game of `learner` against the adversary in `values`, labelled by `target`.

    The game has at most `MAX_ROUNDS` rounds. If `learner` is None, every prediction is an abstention. Return
    None if `values` has no policy or named adversary, or no positive horizon T.
    """
    adversary_spec, horizon = values.get("adversary", values.get("peeker")), values.get("T")
    if not isinstance(horizon, int) or horizon < 1 or not isinstance(adversary_spec, Policy | NamedAdversary):
        return None
    adversary: Adversary = (
        adversary_spec.create_adversary()
        if isinstance(adversary_spec, NamedAdversary)
        else PolicyAdversary(target.concepts, **adversary_spec.to_parameters())
    )
    transcript = play_adversarial_game(
        learner.build_learner() if learner else _AbstainingLearner(),
        adversary,
        target.concepts,
        min(horizon, MAX_ROUNDS),
        rng=Random(0),
        distribution=values.get("D"),
        target=target.target,
        noise=_build_noise(values),
        model=AdversaryModel.PEEKING if "peeker" in values else AdversaryModel.STANDARD,
    )
    return SampleGame(transcript, horizon, learner is not None)


def build_figure_data(claim: Claim, witness: Counterexample, trace: Trace) -> FigureData:
    """Return the figure data for `witness` of `claim`, given its `trace`.

    The role of a variable is determined by its name: target, f, S, D, T, adversary or eta.
    """
    plan, decoded = build_search_plan(claim), decode_witness(claim, witness)
    valuation, values = plan.create_valuation(decoded), {v.value: value for v, value in decoded.items()}
    target = Concept(Thresholds(), values["a_star"]) if "a_star" in values else values.get("target")
    target = target if isinstance(target, Concept) else None
    point_sort, reference, distribution = plan.point, values.get("f"), values.get("D")
    named_points = {
        v.value: value
        for v, value in decoded.items()
        if v.sort == point_sort and (point_sort not in (REAL, INT) or v.value == "x")
    }
    samples = (
        value for v, value in decoded.items() if v.value == "S" and v.sort == list_of(point_sort or VECTOR)
    )
    return FigureData(
        trace,
        trace.concepts or (target.concepts if target else None),
        target,
        reference if isinstance(reference, Concept | Table) else None,
        named_points,
        next(samples, ()),
        distribution if isinstance(distribution, Distribution) else None,
        _find_failing_comparison(claim.statement.conclusion, valuation, dict(trace.quantities)),
        _play_sample_game(values, target, find_learner(plan, valuation)) if target else None,
    )
