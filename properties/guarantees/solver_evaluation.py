"""Evaluates the expected losses in a statement with the exact solver, and finds the maximizing adversary."""

from collections.abc import Callable, Hashable
from typing import Any

from demur.counterexamples.scenario import Scenario
from demur.internal.copyable import Copyable
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution, Weighted
from demur.learners.external.adapter import BlackBox, UserLearner
from demur.learners.external.determinism import check_determinism
from demur.learners.protocol import AdversaryModel
from demur.learners.types import Label, Learner, Point, Prediction, Sample
from demur.properties.adversaries.policy import Policy, attach_policy
from demur.properties.solver.finite_game import SolverLimitError, is_order_free_learner
from demur.properties.solver.policy_evaluation import expected_loss
from demur.properties.solver.worst_case import solve
from demur.properties.trust import EXACT_SOLVER, record_assumption
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.quantifiers import MAX_CASES
from demur.symbolic.evaluation.values import Concept, Predictor
from demur.symbolic.reals import Real, UndecidedError, enclose_interval
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.game import PEEKER

MAX_STATES = 20_000
"""The state limit for one case. A search solves thousands of games, so a larger game is undecided."""
MAX_FINGERPRINT_HORIZON = 12
"""The horizon above which states are merged by the user's `state()`, subject to a conformance check."""
MAX_EXACT_HORIZON = 100
"""The horizon above which a value is enclosed, since its exact value has thousands of digits."""

type PredictionFunction = Callable[[Sample, Point], Prediction]


class _HistoryLearner(Copyable):
    """Adapts a function of the history and a point to the learner protocol."""

    def __init__(self, predictor: PredictionFunction) -> None:
        self.predictor = predictor
        self.history: tuple[tuple[Point, Label], ...] = ()

    def predict(self, x: Point) -> Prediction:
        return self.predictor(self.history, x)

    def update(self, x: Point, y: Label) -> None:
        self.history += ((x, y),)

    def state(self) -> Hashable:
        return self.history


class _FingerprintLearner(Copyable):
    """Wraps a user's learner and uses its fingerprint as the state key, since `state()` may omit data."""

    _mutable = ("box",)

    def __init__(self, box: BlackBox) -> None:
        self.box = box

    def predict(self, x: Point) -> Prediction:
        return self.box.predict(x)

    def update(self, x: Point, y: Label) -> None:
        self.box.update(x, y)

    def state(self) -> Hashable:
        return self.box.compute_fingerprint()


def _create_learner_factory(
    predictor: PredictionFunction, concepts: ConceptClass, examples: Sample, horizon: int
) -> Callable[[], Learner]:
    # The solver's symmetry reduction assumes that a built-in learner is for the target's class `concepts`.
    if not isinstance(predictor, Predictor) or (
        predictor.concepts not in (None, concepts) and is_order_free_learner(predictor.build_learner())
    ):
        return lambda: _HistoryLearner(predictor)
    if isinstance(learner := predictor.build_learner(), Copyable):
        return lambda: predictor.build_learner()
    create_black_box: Callable[[], Any] = (
        (lambda: predictor.build_learner())
        if isinstance(learner, BlackBox)
        else UserLearner(predictor.build_learner)
    )
    if horizon > MAX_FINGERPRINT_HORIZON:
        return create_black_box
    check_determinism(create_black_box, examples)
    return lambda: (
        _HistoryLearner(predictor)
        if (box := create_black_box()).compute_fingerprint() is None
        else _FingerprintLearner(box)
    )


def build_solver_scenario(
    predictor: PredictionFunction,
    target: Any,
    distribution: Distribution,
    horizon: int,
    *,
    adversary_variable: Term,
) -> Scenario:
    """Return the solver's scenario for `predictor`, `target`, `distribution` and `horizon`.

    The sort of `adversary_variable` selects the adversary model. Raise `UndecidedError` unless `target` is a
    `Concept`, `distribution` is finite and `horizon` ≥ 1.
    """
    if not isinstance(target, Concept) or not isinstance(distribution, Weighted) or horizon < 1:
        raise UndecidedError(
            "the solver needs a target from a class, a finite distribution and a horizon of at least 1"
        )
    for x in distribution.points:
        target.concepts.point(x)
        if isinstance(predictor, Predictor):
            predictor.check_point(x)
    examples = [(x, target(x)) for x in distribution.points]
    model = (
        AdversaryModel.PEEKING
        if len(adversary_variable.sort.arguments) == len(PEEKER.arguments)
        else AdversaryModel.STANDARD
    )
    return Scenario(
        target.concepts,
        LearnerSpec(_create_learner_factory(predictor, target.concepts, examples, horizon)),
        horizon,
        target.target,
        distribution,
        (),
        model,
    )


def compute_optimal_policy(scenario: Scenario, objective: str) -> Policy:
    """Return a policy that maximizes the expectation of `objective` in `scenario`.

    The policy injects only domain points of a finite class, or else points of `scenario.distribution`. Raise
    `UndecidedError` if the game exceeds `MAX_STATES` or another solver limit.
    """
    try:
        return solve(scenario, objective, max_states=MAX_STATES).policy
    except SolverLimitError as error:
        raise UndecidedError(str(error)) from None


def compute_expected_value(objective: str, body: Term, values: dict[Term, Any]) -> Real:
    """Return the expectation of `objective`, which the term `body` defines, at `values`.

    Use the solver if the adversary is a `Policy`, the target is a `Concept` and T ≥ 1. Otherwise evaluate
    `body`, and raise `UndecidedError` if the game has more than `MAX_CASES` histories.
    """
    predictor, target, distribution, adversary, horizon = values.values()
    if isinstance(adversary, Policy) and isinstance(target, Concept) and horizon >= 1:
        scenario = build_solver_scenario(
            predictor, target, distribution, horizon, adversary_variable=body.arguments[3]
        )
        loss = expected_loss(
            attach_policy(scenario, target.target, adversary), objective, fast=horizon > MAX_EXACT_HORIZON
        )
        record_assumption(EXACT_SOLVER)
        return loss.low if loss.low == loss.high else enclose_interval(loss.low, loss.high)
    branches = len(distribution.support) if isinstance(distribution, Weighted) else 1
    if branches ** min(horizon, MAX_CASES.bit_length()) > MAX_CASES:
        raise UndecidedError("too many histories to list, against an adversary that is not a policy")
    value: Real = Valuation(values).evaluate(body)
    return value
