"""The failure events of an update of Algorithm 6, and a union bound on their expected number."""

from collections.abc import Callable, Sequence

from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import mean
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import INT, REAL, function_of, option_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    exists,
    if_,
    implies,
    indicator,
    maximum,
    variable,
    variables,
)
from demur.symbolic.theories.expectation import averaged, mean_between, mean_constant
from demur.symbolic.theories.learning import T, extended, y
from demur.symbolic.theories.noise.expectation_rules import prove_by_potential, prove_gain_range
from demur.symbolic.theories.noise.game import (
    ZERO,
    Game,
    filter_free_variables,
    n,
    shown,
    standard,
)
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    after,
    filled,
    fills,
    initial_state,
    region,
    round_transition,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.version_space import (
    LINE_SAMPLE,
    NO_ROUNDS,
    D,
    a,
    apart,
    threshold,
    x,
)

a_star = variable("a_star", REAL)
"""The target's threshold."""
noise = variable("noise", function_of(REAL, REAL))
adversary = variable("adversary", function_of(LINE_SAMPLE, option_of(REAL)))
peeker = variable("peeker", function_of(LINE_SAMPLE, REAL, option_of(REAL)))
ON_THE_LINE = Game(threshold(a_star), D, noise, peeker)
STANDARD = Game(threshold(a_star), D, noise, standard(adversary))
standard_round = prove(
    "nature draws unless the adversary injects",
    (STANDARD.drawn == adversary(H).is_nothing) & implies(STANDARD.drawn, STANDARD.point == x),
    unfold=[standard, shown],
)

first, last, i = variables("first last i", INT)
delta = variable("delta", REAL)

removes_target = survivors(H)(a_star) & ~survivors(after)(a_star)
"""The event that the round (H, x, y) removes the target from the version space."""
stalls = fills & survivors(H)(a_star) & (3 * region(after) > 2 * region(H))
"""The event that an update of a version space with the target retains over 2/3 of the disagreement region."""


def build_distant_survivor_event(distance: Operand) -> Term:
    """Return the event that an update of a version space with the target retains a distant threshold.

    A threshold is distant if it disagrees with the target on more than `distance` points of the batch.
    """
    return (
        fills & survivors(H)(a_star) & exists(a, survivors(after)(a) & (apart(a, a_star, filled) > distance))
    )


type Risk = Callable[[Term, Term], Term]
"""A function from the number of remaining rounds and the history to a real term."""


def build_window_indicator(low: Operand, high: Operand, event: Term) -> Term:
    """Return the indicator of `event` in a round (H, x, y) whose next update is in `low`..`high`."""
    return indicator((updates(H) + 1 >= low) & (updates(H) + 1 <= high) & event)


def build_expected_count(game: Game, low: Operand, high: Operand, event: Term) -> Term:
    """Return the expected number of rounds of `game` with `event` whose next update is in `low`..`high`."""
    return game.build_expectation(game.build_gain(build_window_indicator(low, high, event)), T, NO_ROUNDS)


_reserve = define("reserve", [delta, first, last, i], delta * maximum(0, last - maximum(first - 1, i + 1)))
"""δ times the number of updates in `first`..`last` whose batch has not started after `i` updates."""
_now_inside = (i + 1 >= first) & (i + 1 <= last)
_reserve_step = prove(
    "each batch takes its share of the reserve",
    implies(
        delta >= 0,
        (_reserve(delta, first, last, i) >= 0)
        & (
            _reserve(delta, first, last, i - 1)
            == _reserve(delta, first, last, i) + if_(_now_inside, delta, 0)
        ),
    ),
    unfold=[_reserve],
)
_reserve_at_first = prove(
    "the whole reserve",
    implies((first >= 1) & (first <= last), _reserve(delta, first, last, -1) == delta * (last - first + 1)),
    unfold=[_reserve],
)


def build_batch_round(game: Game, event: Term, risk: Risk) -> Term:
    """Return the mean over the noisy label of the outcome of the next round of `game`.

    The outcome is the indicator of `event` if the round completes the batch, and otherwise `risk` of the n −
    1 remaining rounds and the extended history.
    """

    def build_outcome(label: Term) -> Term:
        outcome = if_(fills, indicator(event), risk(n - 1, extended(H, x, y)))
        return outcome.where(x=game.point, y=label)

    return game.average_over_label(build_outcome)


def prove_batch_union_bound(
    name: str,
    game: Game,
    event: Term,
    risk: Risk,
    *,
    given: Sequence[Term],
    at_updates: Step,
    risk_range: Step,
    step: Step,
    increment: Term = ZERO,
    within: Operand = 0,
    increment_facts: Sequence[Step] = (),
) -> Step:
    """Prove `build_expected_count(game, first, last, event)` ≤ δ·(last − first + 1) by a union bound.

    `risk` is a supermartingale within each batch. Under `given`, `at_updates` must prove that `event` occurs
    only when a batch is completed, and `risk_range` that for 0 ≤ n ≤ T the risk is non-negative, and at most
    δ on an empty batch. For 1 ≤ n ≤ T, `step` must prove that `build_batch_round` is at most the risk plus
    `increment`, and `increment_facts` that `increment` has mean at most 0 and absolute value at most
    `within`.
    """
    inside = _now_inside.where(i=updates(H))
    potential = if_(inside, risk(n, H), 0) + _reserve(delta, first, last, updates(H))
    score, window_increment = (
        game.build_gain(build_window_indicator(first, last, event)),
        if_(inside, increment, 0),
    )
    premises = [*given, n >= 1, n <= T]
    zero_drift = prove(
        "the increment has no drift",
        implies(all_of(*premises), mean(x, D, window_increment) <= 0),
        [
            averaged(
                "the increment inside the window",
                x,
                D,
                lambda E: E(window_increment, within=within) <= E(increment, within=within),
                given=[*premises, inside],
                using=increment_facts,
            ),
            mean_between("the increment outside the window", x, D, window_increment, 0, 0, given=[~inside]),
            mean_constant.of(D=D, c=0),
            *increment_facts,
        ],
    )
    reserve_facts = [_reserve_step.of(i=updates(H) + offset) for offset in (0, 1)]
    bounded = prove_by_potential(
        f"{name}, from any history",
        game,
        score,
        potential,
        gain_range=prove_gain_range(score, 0, 1),
        invariant_formula=(n >= 0) & (n <= T),
        increment=window_increment,
        within=within,
        given=[*given, delta >= 0],
        using=[
            *game.instantiate_at_labels(round_transition, at_updates),
            *(
                risk_range.of(
                    **filter_free_variables(risk_range.formula, n=n - 1), H=extended(H, game.point, y)
                )
                for y in game.labels
            ),
            risk_range,
            step,
            zero_drift,
            *increment_facts,
            *reserve_facts,
        ],
    )
    return prove(
        name,
        implies(
            all_of(*given, delta >= 0, T >= 0, first >= 1, first <= last),
            build_expected_count(game, first, last, event) <= delta * (last - first + 1),
        ),
        [
            bounded.of(n=T, H=NO_ROUNDS),
            risk_range.of(**filter_free_variables(risk_range.formula, n=T), H=NO_ROUNDS),
            initial_state,
            _reserve_step.of(i=0),
            _reserve_at_first,
        ],
    )
