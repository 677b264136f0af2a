"""Generates histories by attack search on a statement's learner. Random histories rarely cause 2 mistakes."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from hypothesis import strategies as st

from demur.internal.errors import InputError
from demur.learners.protocol import is_mistake
from demur.learners.types import Sample
from demur.properties.falsifier.search_state import SearchState
from demur.properties.falsifier.value_strategies import build_case_strategy
from demur.properties.falsifier.variable_order import Plan, Values
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import Program
from demur.properties.generation.program_strategies import programs
from demur.properties.search.budget import compute_critical_size
from demur.symbolic.evaluation.evaluator import to_undecided_error
from demur.symbolic.evaluation.values import Concept, Predictor
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.terms import Term, ceil

_HORIZONS = (8, 16, 40)

AdversarialGame = tuple[Values, Program, int]


def has_adversarial_histories(plan: Plan) -> bool:
    """Return whether `plan` has a learner, and a variable for its rounds that has no hint or equation."""
    rounds = plan.roles.points if plan.roles.history is None else plan.roles.history
    return plan.learner_term is not None and rounds in _get_open_variables(plan)


def _get_open_variables(plan: Plan) -> set[Term]:
    return {slot.variable for slot in plan.slots if slot.hint is None and slot.equals is None}


@st.composite
def adversarial_histories(draw: st.DrawFn, plan: Plan) -> AdversarialGame | None:
    if (values := draw(build_case_strategy(plan, 8))) is None:
        return None
    horizon = draw(st.sampled_from(_HORIZONS))
    parameters = {}
    if (alpha := plan.roles.get_learner_parameter("alpha")) is not None:
        with suppress(UndecidedError):
            parameters["alpha"] = Fraction(plan.create_valuation(values).evaluate(ceil(alpha)))
    critical_count = min(compute_critical_size(parameters, counts_votes=False), horizon)
    return (
        values,
        draw(programs(horizon=horizon, critical=critical_count, looks=(1, 2, 3), spans=(6, 64))),
        horizon,
    )


def _iter_mistake_prefixes(plan: Plan, values: Values, program: Program, horizon: int) -> Iterator[Sample]:
    """Play `program` for up to `horizon` rounds against the learner of `plan` at `values`.

    Yield the history after each mistake and after the last round. Yield nothing if `plan` has no concept
    class or the learner is not a `Predictor`.
    """
    concepts, learner = plan.get_concepts(values), plan.create_valuation(values).evaluate(_get_learner(plan))
    if concepts is None or not isinstance(learner, Predictor):
        return
    sampler = create_point_sampler(concepts, program)
    for example in ProgramInterpreter(
        program, sampler, horizon, lambda x: learner(tuple(sampler.history), x)
    ):
        assert example is not None
        is_wrong = is_mistake(learner(tuple(sampler.history), example[0]), example[1])
        sampler.add_example(*example)
        if is_wrong:
            yield tuple(sampler.history)
    if sampler.history:
        yield tuple(sampler.history)


def _assign_rounds(plan: Plan, values: Values, history: Sample) -> Values:
    """Return `values` with `history` assigned to the history variables of `plan`.

    The last round of `history` is assigned to the next point and label, if `plan` has those variables.
    """
    roles, concepts = plan.roles, plan.get_concepts(values)
    assert concepts is not None
    open_variables = _get_open_variables(plan)
    rounds = history[:-1] if roles.next_point in open_variables else history
    assigned = {
        roles.history: rounds,
        roles.points: tuple(x for x, _ in rounds),
        roles.next_point: history[-1][0],
        roles.next_label: history[-1][1],
    }
    target = roles.target
    if (
        target is not None
        and target.sort.arguments[0] == plan.point
        and target not in _get_learner(plan).free
    ):
        assigned[target] = Concept(concepts, concepts.fit_target(history))
    return plan.complete_values(
        values | {v: assigned[v] for v in values if v in open_variables and v in assigned}
    )


def _get_learner(plan: Plan) -> Term:
    assert plan.learner_term is not None
    return plan.learner_term


def check_adversarial_history(state: SearchState, game: AdversarialGame | None) -> bool:
    """Play `game`, and return whether `state.check_case` finds a counterexample among its histories.

    Return False if `game` is None or cannot be evaluated.
    """
    if game is None:
        return False
    plan = state.plan
    try:
        for history in list(_iter_mistake_prefixes(plan, *game)):
            if state.check_case(_assign_rounds(plan, game[0], history)):
                return True
    except UndecidedError:
        pass
    except InputError as error:
        state.record_undecided(to_undecided_error(error))
    return False
