"""Paper, Theorem 1: every learner's expected error in the tree game is Ω(√T), with constant (1 − e⁻²)/2."""

from fractions import Fraction

from demur.claims.paper.theorem_1_block import HEADLINE, SHORT_GAMES
from demur.claims.paper.theorem_1_definitions import L, cautious, expected_error
from demur.claims.paper.theorem_1_game import game_value
from demur.claims.paper.theorem_1_sums import (
    ALL_SEEN,
    OPTIMUM,
    PAIR_MISSED,
    POINT_MISSED,
    PRINTED,
    build_optimum,
    value_in_closed_form,
)
from demur.language import (
    REAL,
    T,
    all_of,
    by,
    claim,
    compute,
    exp,
    implies,
    power,
    prove,
    sqrt,
    statement,
    variables,
)
from demur.symbolic.theories.analysis import power_nonnegative, root_below, scaled
from demur.symbolic.theories.exponential_limits import compound_above, compound_below, factorial_small
from demur.symbolic.theories.index_lists import B
from demur.symbolic.theories.uniform_draws import UNIFORM_MASS, uniform_mass_range

SHARP = (1 - exp(-2)) / 2
_any, _cautious = expected_error(L, B), expected_error(cautious(B), B)

optimal_loss = claim(
    f"{HEADLINE}/optimal-loss",
    given=[B >= 1],
    then=(_any >= OPTIMUM) & (_cautious == OPTIMUM),
    says="In the B² rounds of the tree game, the least expected error of any learner is exactly "
    "(B + 1)/2 − (B − 1)(1 − 2/B)^B/2 − (1 − 1/B)^B − B!/B^(B+1).",
    source="paper, Theorem 1, sharpened",
    headline=HEADLINE,
    note="The cautious learner attains it, by abstaining unless the labels in the block settle the point.",
    proof=by(game_value, game_value.of(L=cautious(B)), value_in_closed_form),
    twin=statement([B >= 1], _cautious > OPTIMUM),
    hints=SHORT_GAMES,
    expect="proved",
)

_b, _x, _y, _z, _q = variables("b x y z q", REAL)
_constants = compute(
    "1/e and 1/e² to two places",
    all_of(exp(-1) <= Fraction(37, 100), exp(-2) >= Fraction(13, 100), exp(-2) <= Fraction(14, 100)),
)
_q_in_range = (_q >= Fraction(13, 100)) & (_q <= Fraction(14, 100))
_probabilities = {"b": B, "x": PAIR_MISSED, "y": POINT_MISSED, "z": ALL_SEEN, "q": exp(-2)}
_all_seen = prove(
    "B!/B^B ≤ 1/B",
    implies(B >= 1, (ALL_SEEN >= 0) & (ALL_SEEN <= UNIFORM_MASS)),
    [factorial_small.of(n=B, y=UNIFORM_MASS), uniform_mass_range],
)
_two_missed = prove(
    "two draws cannot miss both of two points",
    implies(B == 2, PAIR_MISSED == 0),
    [prove("the base is zero", implies(_b == 2, 1 - 2 / _b == 0)).of(b=B)],
    unfold=[power],
)
_from_below = prove(
    "the optimum is at least (1 − e⁻²)B/2",
    implies(B >= 2, OPTIMUM >= SHARP * B),
    [
        _constants,
        _all_seen,
        _two_missed,
        compound_below.of(x=1, n=B),
        compound_below.of(x=2, n=B),
        prove(
            "each chance at its largest",
            implies(
                all_of(
                    _q_in_range,
                    _x <= _q,
                    _y <= Fraction(37, 100),
                    _z <= 1 / _b,
                    (_b >= 3) | ((_b == 2) & (_x == 0)),
                ),
                build_optimum(_b, _x, _y, _z) >= (1 - _q) / 2 * _b,
            ),
        ).of(**_probabilities),
    ],
)
_from_above = prove(
    "the optimum is at most (1 − e⁻²)B/2 + 1",
    implies(B >= 2, OPTIMUM <= SHARP * B + 1),
    [
        _constants,
        _all_seen,
        _two_missed,
        uniform_mass_range,
        compound_above.of(x=2, n=B),
        *(power_nonnegative.of(x=1 - missed / B, n=B) for missed in (1, 2)),
        prove("2/B is a probability", implies(_b >= 2, 2 / _b <= 1)).of(b=B),
        prove(
            "each chance at its smallest",
            implies(
                all_of(
                    _q_in_range,
                    _y >= 0,
                    _z >= 0,
                    ((_b >= 3) & (_x >= 0) & (_x >= _q * (1 - 4 / (_b - 2)))) | ((_b == 2) & (_x == 0)),
                ),
                build_optimum(_b, _x, _y, _z) <= (1 - _q) / 2 * _b + 1,
            ),
        ).of(**_probabilities),
    ],
)

sharp = claim(
    f"{HEADLINE}/sharp",
    given=[B >= 2],
    then=(_any >= SHARP * B) & (_cautious <= SHARP * B + 1),
    says="In the B² rounds of the tree game, every learner's expected error is at least "
    "(1 − e⁻²)B/2 ≈ 0.432B, and that of the cautious learner is at most 1 more.",
    source="paper, Theorem 1, sharpened",
    headline=HEADLINE,
    note="So no larger constant holds for this adversary, as T = B² shows. The paper's is "
    "(1 − 1/e)²/2 ≈ 0.200.",
    proof=by(optimal_loss.fact, _from_below, _from_above),
    twin=statement([B >= 2], _cautious >= SHARP * B + Fraction(1, 4)),
    hints=SHORT_GAMES,
    expect="proved",
)

_printed = compute("the printed constant is the smaller", all_of(PRINTED >= 0, PRINTED <= SHARP, SHARP <= 1))
theorem_1 = claim(
    HEADLINE,
    given=[B >= 1],
    then=_any >= PRINTED * B - 1,
    says="Against the tree adversary, any learner's expected mistakes and abstentions on nature's points "
    "total at least (1 − 1/e)²B/2 − 1.",
    source="paper, Theorem 1",
    kind="theorem",
    note="The O(1) is the 1 that the paper's proof ends on. L is any function of the whole history and "
    "the point; a learner with coins is a mixture of these. The game stops after its B blocks, since any "
    "further rounds can only add errors.",
    proof=by(
        sharp.fact,
        prove(
            "with one child a node, the optimum is 0",
            implies(B == 1, _any >= 0),
            [optimal_loss.fact.of(B=1), compute("the optimum at B = 1", OPTIMUM.where(B=1) == 0)],
        ),
        _printed,
        prove(
            "a smaller constant",
            implies(
                all_of(_b >= 1, _x <= _y, _y <= 1), (_x * _b <= _y * _b) & implies(_b == 1, _x * _b <= 1)
            ),
        ).of(b=B, x=PRINTED, y=SHARP),
    ),
    twin=statement([B >= 1], _any >= PRINTED * B),
    hints=SHORT_GAMES,
    expect="proved",
)

_floor_of_root = [B >= 2, B * B <= T, T < (B + 1) * (B + 1)]
rate = claim(
    f"{HEADLINE}/rate",
    given=_floor_of_root,
    then=_any >= SHARP * (sqrt(T) - 1),
    says="With B = ⌊√T⌋ and T ≥ 4, any learner's expected error is at least (1 − e⁻²)(√T − 1)/2 = Ω(√T).",
    source="paper, Theorem 1",
    headline=HEADLINE,
    note="Only the errors of the first B² rounds are counted.",
    proof=by(sharp.fact, _printed, root_below.of(x=T, y=B + 1), scaled.of(x=sqrt(T) - 1, y=B, c=SHARP)),
    twin=statement(_floor_of_root, _any >= sqrt(T)),
    hints=SHORT_GAMES | {"T": [8]},
    expect="proved",
)
