"""The probability that Algorithm 6 removes the target, if the adversary ignores the current batch's labels.

The points of the batch are then independent of its labels, so their expected weight can be computed in a game
whose labels are all 0.
"""

from fractions import Fraction
from typing import Any

from demur.symbolic.evaluation.data import Table
from demur.symbolic.kernel import Step, definition, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.terms import (
    Term,
    all_of,
    forall,
    if_,
    implies,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import exp_log, scaled
from demur.symbolic.theories.learning import T, extended
from demur.symbolic.theories.noise.gamblers_ruin import (
    exposure_step,
    future_weight,
    future_weight_range,
    increment_bounded,
    increment_mean_nonpositive,
    martingale_increment,
    past_weight,
    past_weight_range,
    start_weight,
    weight_range,
)
from demur.symbolic.theories.noise.game import (
    eta,
    filter_free_variables,
    list_blend_facts,
    massart,
    n,
    shown,
    standard,
)
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    after,
    batch,
    filled,
    fills,
    full_batch,
    initial_state,
    instantiate_at_last_round,
    round_transition,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.update_failures import (
    STANDARD,
    a_star,
    adversary,
    build_batch_round,
    delta,
    noise,
    prove_batch_union_bound,
    removes_target,
)
from demur.symbolic.theories.noise.version_space import (
    D,
    Delta,
    a,
    pruned,
    pruned_keeps,
    pruned_removes,
    threshold_labels,
    x,
)

_blanked = define_recursive(
    "blanked",
    [D, M, Delta, H],
    on=H,
    base=H,
    step=lambda earlier: if_(updates(H) == updates(H.init), extended(earlier, H.last.first, 0), H),
)
"""The history `H` with every label since the last update replaced by 0."""


def build_blank_history(history: Term) -> Term:
    return _blanked(D, M, Delta, history)


def _ignores_labels(strategy: Any, distribution: Any, size: int, slack: Any) -> bool:
    if (isinstance(strategy, Table) and not strategy.entries) or getattr(strategy, "is_fixed", False):
        return True
    first_rounds = [((Fraction(1, 2), label),) for label in (0, 1)]
    if size > 1 and len(set(map(strategy, first_rounds))) > 1:
        return False
    raise UndecidedError("whether an adversary depends on a label")


is_fixed = define(
    "is_fixed",
    [adversary, D, M, Delta],
    forall(H, adversary(H) == adversary(build_blank_history(H))),
    python=_ignores_labels,
    text="{adversary} ignores the labels of the current batch",
    latex=r"{adversary} \text{{ ignores the labels of the current batch}}",
)
FIXED = is_fixed(adversary, D, M, Delta)


def _instantiate_in_game(fact: Step, **values: Term) -> Step:
    """Return `fact` with `values` substituted for its free variables.

    Unless `values` overrides them, B is `batch(H)`, G is `build_blank_history(H)` and `peeker` is
    `STANDARD.peeker`.
    """
    substitution = {"B": batch(H), "G": build_blank_history(H), "peeker": STANDARD.peeker} | values
    return fact.of(**filter_free_variables(fact.formula, **substitution))


def _build_risk_term(remaining_rounds: Term, history: Term) -> Term:
    rounds = batch(history)
    return past_weight(rounds, rounds) + future_weight(
        rounds, remaining_rounds, build_blank_history(history)
    ).where(peeker=STANDARD.peeker)


_in_the_class = by_induction(
    "survivors are thresholds of the class",
    implies(survivors(H)(a), a >= 0),
    on=H,
    using=[
        initial_state,
        instantiate_at_last_round(round_transition),
        instantiate_at_last_round(pruned_keeps.of(V=survivors(H), B=filled)),
    ],
)
_removal_implies_weight = prove(
    "the target is removed only at an update, and then some weight has reached 1",
    implies(removes_target, fills & implies(2 * eta < 1, past_weight(filled, filled) >= 1)),
    [
        round_transition,
        prove(
            "the threshold that beats the target",
            implies(
                all_of(
                    survivors(H)(a_star),
                    ~pruned(survivors(H), filled, Delta)(a_star),
                    length(filled) == M,
                    2 * eta < 1,
                ),
                past_weight(filled, filled) >= 1,
            ),
            [
                pruned_removes.of(V=survivors(H), B=filled, a=a_star),
                _in_the_class.for_all("a"),
                past_weight_range.of(B=filled).for_all("a"),
                full_batch,
            ],
        ),
    ],
)
_blanked_step = prove(
    "blanking one more round",
    implies(~fills, build_blank_history(after) == extended(build_blank_history(H), x, 0)),
    [round_transition, definition(build_blank_history(after))],
)
_same_point = prove(
    "the adversary moves as it would on blank labels",
    implies(FIXED, STANDARD.point == shown(STANDARD.peeker, build_blank_history(H), x)),
    unfold=[is_fixed, shown, standard],
)

_given = [massart(noise, eta), 2 * eta < 1, FIXED, (T + 1) * start_weight <= delta]
_point = STANDARD.point
_game_increment = martingale_increment.where(B=batch(H), G=build_blank_history(H), peeker=STANDARD.peeker)
_round = build_batch_round(STANDARD, removes_target, _build_risk_term)
_blank_next = {"n": n - 1, "G": extended(build_blank_history(H), _point, 0)}
_exposure_here = _instantiate_in_game(exposure_step, p=noise(_point), z=_point, **_blank_next)
target_removal_bound = prove_batch_union_bound(
    "a fixed adversary rarely makes an update remove the target",
    STANDARD,
    removes_target,
    _build_risk_term,
    given=_given,
    at_updates=_removal_implies_weight,
    risk_range=prove(
        "the range of the total weight",
        implies(
            all_of(*_given, n >= 0, n <= T),
            (_build_risk_term(n, H) >= 0) & implies(batch(H).is_empty, _build_risk_term(n, H) <= delta),
        ),
        [
            _instantiate_in_game(past_weight_range),
            _instantiate_in_game(future_weight_range),
            exp_log.of(x=start_weight.arguments[0]),
            scaled.of(c=start_weight, x=n, y=T),
        ],
    ),
    step=prove(
        "the total weight is a supermartingale",
        implies(all_of(*_given, n >= 1), _round <= _build_risk_term(n, H) + _game_increment),
        [
            *STANDARD.instantiate_at_labels(round_transition, _removal_implies_weight, _blanked_step),
            *(
                _instantiate_in_game(fact, B=extended(batch(H), _point, label), **_blank_next)
                for fact in (past_weight_range, future_weight_range)
                for label in STANDARD.labels
            ),
            _same_point,
            _instantiate_in_game(weight_range, a=_point),
            threshold_labels.of(a=a_star, x=_point),
            STANDARD.prove_rate_bound(),
            _exposure_here,
            *list_blend_facts(_round, _exposure_here.formula),
        ],
    ),
    increment=_game_increment,
    within=n,
    increment_facts=[
        _instantiate_in_game(increment_bounded),
        _instantiate_in_game(increment_mean_nonpositive),
    ],
)
