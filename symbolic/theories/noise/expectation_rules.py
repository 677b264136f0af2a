"""Proof rules for expectations in the noisy game: range, linearity and supermartingales.

All are derived from the trusted facts about means, by induction on the remaining rounds.
"""

from collections.abc import Sequence

from demur.symbolic.kernel import Step, definition, induction_hypothesis, prove
from demur.symbolic.syntax.operators import mean
from demur.symbolic.syntax.quantity import Quantity, define
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    forall,
    function,
    if_,
    implies,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.expectation import averaged, mean_between, mean_constant
from demur.symbolic.theories.game import D, peeker
from demur.symbolic.theories.learning import POINT, SAMPLE, H, extended, target, x, y
from demur.symbolic.theories.noise.game import (
    ANY,
    GAIN,
    ZERO,
    Game,
    blend,
    blend_between,
    drawn,
    filter_free_variables,
    final,
    gain,
    is_probability,
    list_blend_facts,
    massart,
    n,
    noise,
    p,
    rates_are_probabilities,
)

low, high, top = variables("low high top", REAL)

gains_between = define(
    "gains_between",
    [gain, low, high],
    forall(H, x, y, drawn, (gain(H, x, y, drawn) >= low) & (gain(H, x, y, drawn) <= high)),
)
ends_below = define("ends_below", [final, top], forall(H, (final(H) >= 0) & (final(H) <= top)))
_gain_range = prove(
    "a gain is in its range",
    implies(gains_between(gain, low, high), (gain(H, x, y, drawn) >= low) & (gain(H, x, y, drawn) <= high)),
    unfold=[gains_between],
)
_end_range = prove(
    "a final score is in its range",
    implies(ends_below(final, top), (final(H) >= 0) & (final(H) <= top)),
    unfold=[ends_below],
)
_no_end = prove("no final score", ends_below(function(H, ZERO), 0), unfold=[ends_below])

_value = ANY.build_expectation(gain, n, H, final(H))
_round = ANY.build_round_term(gain, lambda next_history: _value.where(n=n - 1, H=next_history))
_scored = massart(noise, 1) & gains_between(gain, low, high) & ends_below(final, top)


def _build_range_formula(value: Term, rounds: Term) -> Term:
    return (value >= rounds * low) & (value <= rounds * high + top)


_ranged = implies(_scored & (n >= 0), _build_range_formula(_value, n))
_round_facts = [*ANY.instantiate_at_labels(_gain_range), ANY.prove_rate_bound(1), *list_blend_facts(_round)]
expected_range = by_induction(
    "n rounds score between n times the least gain and n times the most",
    _ranged,
    on=n,
    varying=[H],
    using=[
        definition(_value),
        _end_range,
        mean_between(
            "the range of a round and the rest",
            x,
            D,
            _round,
            n * low,
            n * high + top,
            given=[induction_hypothesis(_ranged, n, [H]), _scored, n >= 1],
            using=_round_facts,
        ),
    ],
)
total_range = prove(
    "the range of a total of gains",
    implies(
        massart(noise, 1) & gains_between(gain, low, high) & (n >= 0),
        (ANY.build_expectation(gain, n, H) >= n * low) & (ANY.build_expectation(gain, n, H) <= n * high),
    ),
    [expected_range.of(final=function(H, ZERO), top=0), _no_end],
)
_limit = abs(n * low) + abs(n * high + top)
_round_bounded = prove(
    "a round and the rest are bounded",
    implies(_scored & (n >= 1), abs(_round) <= _limit),
    [*_round_facts, *(expected_range.of(n=n - 1, H=extended(H, ANY.point, label)) for label in ANY.labels)],
)

# Linearity.
_weights, _gains = variables("c0 c1 c2", REAL), variables("gain0 gain1 gain2", GAIN)


def _build_linear_combination(values: Sequence[Term]) -> Term:
    return _weights[0] * values[0] + _weights[1] * values[1] + _weights[2] * values[2]


_nowhere_positive = define(
    "nowhere_positive",
    [*_weights, *_gains],
    forall(
        H, x, y, drawn, _build_linear_combination([gain_term(H, x, y, drawn) for gain_term in _gains]) <= 0
    ),
)
_below_zero = _nowhere_positive(*_weights, *_gains)
_totals = [ANY.build_expectation(gain_term, n, H) for gain_term in _gains]
_all_scored = all_of(massart(noise, 1), *(gains_between(gain_term, low, high) for gain_term in _gains))
_linear = implies(_all_scored & _below_zero, _build_linear_combination(_totals) <= 0)
_rounds = [_round.where(gain=gain_term, final=function(H, ZERO)) for gain_term in _gains]
_us, _vs = variables("u0 u1 u2", REAL), variables("v0 v1 v2", REAL)
_blend_linear = prove(
    "a two-point mean is linear",
    _build_linear_combination([blend(p, a, b) for a, b in zip(_us, _vs, strict=True)])
    == blend(p, _build_linear_combination(_us), _build_linear_combination(_vs)),
    unfold=[blend],
)
_blend_sign = prove(
    "a two-point mean keeps a linear inequality",
    implies(
        is_probability & (_build_linear_combination(_us) <= 0) & (_build_linear_combination(_vs) <= 0),
        _build_linear_combination([blend(p, a, b) for a, b in zip(_us, _vs, strict=True)]) <= 0,
    ),
    [_blend_linear, blend_between.of(u=_build_linear_combination(_us), v=_build_linear_combination(_vs))],
)
_at_a_round = prove(
    "the inequality at one round",
    implies(_below_zero, _build_linear_combination([gain_term(H, x, y, drawn) for gain_term in _gains]) <= 0),
    unfold=[_nowhere_positive],
)
_expected_linear = by_induction(
    "a linear inequality between gains carries over to their expected totals",
    _linear,
    on=n,
    varying=[H],
    using=[
        *map(definition, _totals),
        averaged(
            "the inequality for a round and the rest",
            x,
            D,
            lambda E: (
                _build_linear_combination(
                    [E(round_term, within=_limit.where(top=0)) for round_term in _rounds]
                )
                <= 0
            ),
            given=[induction_hypothesis(_linear, n, [H]), _all_scored, _below_zero, n >= 1],
            using=[
                *(_round_bounded.of(gain=gain_term, final=function(H, ZERO), top=0) for gain_term in _gains),
                _no_end,
                ANY.prove_rate_bound(1),
                *ANY.instantiate_at_labels(_at_a_round),
                _blend_sign.of(
                    p=noise(ANY.point),
                    **{f"u{i}": gain_term.arguments[1] for i, gain_term in enumerate(_rounds)},
                    **{f"v{i}": gain_term.arguments[2] for i, gain_term in enumerate(_rounds)},
                ),
            ],
        ),
    ],
)


def _add_premises(given: Sequence[Operand], conclusion: Term) -> Term:
    return implies(all_of(*given), conclusion)


def prove_gain_range(
    score: Term,
    lower_bound: Operand,
    upper_bound: Operand,
    given: Sequence[Operand] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
) -> Step:
    """Prove that `given` implies `gains_between(score, lower_bound, upper_bound)`.

    The facts in `using` are stated for a round (H, x, y, drawn).
    """
    value = score(*score.bound)
    pointwise = prove(
        "the range of a gain",
        _add_premises(given, (value >= lower_bound) & (value <= upper_bound)),
        using,
        unfold,
    )
    return prove(
        "the range of a gain, in every round",
        _add_premises(given, gains_between(score, lower_bound, upper_bound)),
        [_generalize_over_rounds(pointwise)],
        unfold=[gains_between],
    )


def _generalize_over_rounds(fact: Step) -> Step:
    names = sorted({free_variable.value for free_variable in fact.formula.free} & {"H", "x", "y", "drawn"})
    return fact.for_all(*names) if names else fact


def prove_by_linearity(
    name: str,
    game: Game,
    parts: Sequence[tuple[Operand, Term]],
    within: Operand,
    given: Sequence[Operand] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
) -> Step:
    """Prove Σ c·expected(gain, n, H) ≤ 0 for the three pairs (c, gain) in `parts`.

    The facts in `using` are stated for a round (H, x, y, drawn). Under `given`, they must imply Σ c·gain ≤ 0
    and |gain| ≤ `within` for each gain.
    """
    weights, scores = [to_term(weight, REAL) for weight, _ in parts], [score for _, score in parts]
    history, limit = game.specialize_term(H), to_term(within, REAL)
    values = [score(history, game.specialize_term(x), y, drawn) for score in scores]
    substitution = {f"c{i}": weight for i, weight in enumerate(weights)}
    pointwise_formula = _build_linear_combination(values).where(**substitution) <= 0
    pointwise = prove(
        f"{name} (in each round)",
        _add_premises(given, all_of(pointwise_formula, *(abs(value) <= limit for value in values))),
        using,
        unfold,
    )
    everywhere = prove(
        f"{name} (in all rounds)",
        _add_premises(
            given,
            all_of(_nowhere_positive(*weights, *scores), *(gains_between(s, -limit, limit) for s in scores)),
        ),
        [_generalize_over_rounds(pointwise)],
        unfold=[_nowhere_positive, gains_between],
    )
    expected_formula = (
        _build_linear_combination([game.build_expectation(score, n, history) for score in scores]).where(
            **substitution
        )
        <= 0
    )
    rule = _expected_linear.of(
        **game.values, **substitution, **{f"gain{i}": s for i, s in enumerate(scores)}, low=-limit, high=limit
    )
    return prove(name, _add_premises([massart(game.noise, 1), *given], expected_formula), [rule, everywhere])


# Drift.
potential, limit = variables("potential limit", function_of(INT, SAMPLE, REAL))
invariant = variable("invariant", function_of(INT, SAMPLE, BOOL))
martingale_increment = variable("luck", function_of(INT, SAMPLE, POINT, REAL))

_drift_parameters = [
    potential,
    invariant,
    martingale_increment,
    limit,
    gain,
    final,
    target,
    D,
    noise,
    peeker,
    n,
    H,
    x,
]
_one_step = ANY.build_round_term(gain, lambda next_history: potential(n - 1, next_history))
_drift_body = implies(
    invariant(n, H),
    if_(
        n <= 0,
        final(H) <= potential(n, H),
        all_of(
            *(invariant(n - 1, extended(H, ANY.point, label)) for label in ANY.labels),
            _one_step <= potential(n, H) + martingale_increment(n, H, x),
            abs(martingale_increment(n, H, x)) <= limit(n, H),
            mean(x, D, martingale_increment(n, H, x)) <= 0,
        ),
    ),
)
_drifts = define("drifts", _drift_parameters, _drift_body)
_always_drifts = forall(n, H, x, _drifts(*_drift_parameters))
_drifts_here = prove("the drift in one round", implies(_always_drifts, _drifts(*_drift_parameters)))
_bounded_by_potential = implies(_scored & _always_drifts & invariant(n, H), _value <= potential(n, H))
_supermartingale = by_induction(
    "a supermartingale potential bounds the expected total",
    _bounded_by_potential,
    on=n,
    varying=[H],
    using=[
        definition(_value),
        _drifts_here,
        definition(_drifts(*_drift_parameters)),
        averaged(
            "the potential bounds a round and the rest",
            x,
            D,
            lambda E: (
                E(_round, within=_limit)
                <= potential(n, H) + E(martingale_increment(n, H, x), within=limit(n, H))
            ),
            given=[
                induction_hypothesis(_bounded_by_potential, n, [H]),
                _scored,
                _always_drifts,
                invariant(n, H),
                n >= 1,
            ],
            using=[
                _round_bounded,
                _drifts_here,
                definition(_drifts(*_drift_parameters)),
                ANY.prove_rate_bound(1),
                *list_blend_facts(_round, _one_step),
            ],
        ),
    ],
)


def prove_by_potential(
    name: str,
    game: Game,
    score: Term,
    potential_value: Operand,
    *,
    gain_range: Step,
    last: Operand = 0,
    invariant_formula: Operand = True,
    increment: Operand = 0,
    within: Operand = 0,
    given: Sequence[Operand] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
) -> Step:
    """Prove expected(`score`, n, H, `last`) ≤ `potential_value` by the supermartingale rule.

    The premises are `given`, which must imply that the noise rates are probabilities, and
    `invariant_formula`. `potential_value` and `invariant_formula` are terms in n and H. `last` is a term in H
    with values in [0, 1]. `gain_range` is a result of `prove_gain_range`.

    With the draw x free, `using` must imply that the invariant is preserved, and that a round's mean score
    over the label is at most the decrease in `potential_value` plus `increment`. `increment` is a term in n,
    H and x with mean at most 0 over x and absolute value at most `within`.
    """
    history, draw = game.specialize_term(H), game.specialize_term(x)
    final_score = function(history, to_term(last, REAL))
    substitution = {
        "potential": function(n, history, to_term(potential_value, REAL)),
        "invariant": function(n, history, invariant_formula),
        "luck": function(n, history, draw, to_term(increment, REAL)),
        "limit": function(n, history, to_term(within, REAL)),
        "gain": score,
        "final": final_score,
        **game.values,
    }
    drifts = _drifts(*_drift_parameters).where(**substitution)
    means = list_blend_facts(
        _one_step.where(**filter_free_variables(_one_step, **substitution)), *(fact.formula for fact in using)
    )
    zero_mean = mean_constant.of(D=game.D, c=0)
    rates = [rates_are_probabilities.of(noise=game.noise), game.prove_rate_bound(1)]
    step = prove(
        f"{name} (one round)",
        _add_premises(given, drifts),
        [*using, *means, zero_mean, *rates],
        [_drifts, *unfold],
    )
    _, lower_bound, upper_bound = gain_range.formula.arguments[1].arguments
    final_range = prove("the final score is a probability", ends_below(final_score, 1), unfold=[ends_below])
    return prove(
        name,
        _add_premises(
            [*given, invariant_formula], game.build_expectation(score, n, history, last) <= potential_value
        ),
        [
            step.for_all("n", "H", "x"),
            _supermartingale.of(**substitution, low=lower_bound, high=upper_bound, top=1),
            gain_range,
            final_range,
            rates[0],
        ],
    )
