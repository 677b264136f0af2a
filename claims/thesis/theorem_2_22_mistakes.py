"""Theorem 2.22, first bound: Algorithm 2 makes at most d² log T mistakes.

The printed bound is false. Only the asymptotic bound O(d² log T) holds.
"""

from demur.claims.thesis.theorem_2_21 import build_grid_distribution
from demur.language import (
    INT,
    REAL,
    D,
    F,
    H,
    T,
    all_of,
    by,
    by_induction,
    claim,
    define,
    define_recursive,
    expected_mistake_bound,
    extended,
    if_,
    implies,
    indicator,
    log,
    mistake_bound,
    mistakes,
    power,
    prove,
    realizable,
    variable,
    variables,
    wrong,
    x,
    y,
)
from demur.learners.classes import Thresholds
from demur.properties.guarantees.shattering import (
    FIVE_THIRDS,
    GIVEN,
    MAX_MISTAKES,
    MISTAKE_BOUND,
    build_level_bound,
    divisions,
    ratio,
    sum_level_bounds,
)
from demur.symbolic.theories import analysis
from demur.symbolic.theories.algorithms.default_alpha import log_large
from demur.symbolic.theories.algorithms.disagreement import predicts_forced_label
from demur.symbolic.theories.algorithms.shattering import (
    algorithm_2,
    alpha_at,
    level,
    level_first,
    level_next,
    level_range,
    rho_at,
    shattering,
)
from demur.symbolic.theories.potentials import realizable_earlier
from demur.symbolic.theories.shattering import (
    d,
    dimension_nonnegative,
    has_dimension,
    k,
    rho_falls,
    rho_range,
    rho_splits,
    rho_vanishes,
)
from demur.symbolic.theories.sums import total_empty, total_last

SOURCE = "Thesis, Theorem 2.22"
SMALL = {"T": range(2, 7), "d": lambda F: [F.vc_dimension]}

m = variable("m", INT)
p, q, t, u = variables("p q t u", REAL)

after = extended(H, x, y)
errs = wrong(algorithm_2, H, x, y)
base = if_(level() == d, 2, FIVE_THIRDS)

mistake_divides = prove(
    "a mistake divides ρₖ by 5/3, and at the top level by 2",
    implies(
        all_of(*GIVEN, realizable(F, after), errs),
        (level() > 0) & (base * rho_at(level(), after) <= rho_at(level())),
    ),
    [predicts_forced_label, rho_splits.of(k=d), rho_vanishes, rho_range.of(k=level())],
    unfold=[shattering, wrong],
)

still_high = all_of(T >= 2, ratio > 1, k >= 1, m >= 0, p > alpha_at(k), p * power(ratio, m) <= 1)
within_allowance = prove(
    "while ρₖ exceeds its threshold, the allowance is not used up",
    implies(still_high, m < build_level_bound(k, ratio)),
    [
        analysis.power_positive.of(x=T, n=k),
        analysis.power_positive.of(x=ratio, n=m),
        prove("clearing denominators", implies(all_of(t > 0, u > 0, p > 1 / t, p * u <= 1), u < t)).of(
            t=power(T, k), u=power(ratio, m)
        ),
        analysis.log_increasing.of(x=power(ratio, m), y=power(T, k)),
        analysis.log_power.of(x=T, n=k),
        analysis.log_power.of(x=ratio, n=m),
        analysis.log_sign.of(x=ratio),
        prove("dividing", implies((u > 0) & (q * u < t), q < t / u)).of(q=m, u=log(ratio), t=k * log(T)),
    ],
    unfold=[divisions],
)
some_allowance = prove(
    "each level allows a mistake",
    implies(all_of(T >= 2, ratio > 1, k >= 1), build_level_bound(k, ratio) >= 1),
    [
        log_large,
        analysis.log_sign.of(x=ratio),
        prove("signs", implies(all_of(q >= 1, t > 0, u > 0), q * t / u > 0)).of(q=k, t=log(T), u=log(ratio)),
    ],
    unfold=[divisions],
)

latest = {"H": H.init, "x": H.last.first, "y": H.last.second}
_this_level = define_recursive(
    "mistakes_at_this_level",
    [F, D, d, T, H],
    on=H,
    base=0,
    step=lambda earlier: if_(level() < level(H.init), 0, earlier + indicator(errs.where(**latest))),
)
level_mistakes = _this_level(F, D, d, T, H)

# Opaque names for the allowances keep the arithmetic of the induction linear.
_level_allowance = define(
    "allowance", [d, T, k], if_(k == d, build_level_bound(k, 2), build_level_bound(k, FIVE_THIRDS))
)
_remaining_allowance = define("allowances_left", [d, T, k], if_(k == d, MAX_MISTAKES, sum_level_bounds(k)))
level_allowance, remaining_allowance = _level_allowance(d, T, k), _remaining_allowance(d, T, k)
summand = sum_level_bounds(k).arguments[2]

remaining_allowance_step = prove(
    "the allowances of a level and of those below it",
    implies(
        (T >= 2) & (k <= d),
        implies(
            k >= 1,
            (remaining_allowance == remaining_allowance.where(k=k - 1) + level_allowance)
            & (level_allowance >= 1),
        )
        & implies(k == 0, remaining_allowance == 0),
    ),
    [
        total_last.of(m=1, n=k, g=summand),
        *(total_empty.of(m=1, n=top, g=summand) for top in (k, d - 1)),
        *(some_allowance.of(ratio=divisor) for divisor in (2, FIVE_THIRDS)),
        prove(
            "level 0 allows none",
            implies(k == 0, build_level_bound(k, 2) == 0),
            [analysis.log_sign.of(x=2)],
            [divisions],
        ),
    ],
    unfold=[_level_allowance, _remaining_allowance],
)
remaining_allowance_nonnegative = by_induction(
    "allowances are not negative",
    implies(all_of(T >= 2, k >= 0, k <= d), remaining_allowance >= 0),
    on=k,
    using=[remaining_allowance_step],
)

_shrunk = define("shrunk", [d, k, m, p], p * power(if_(k == d, 2, FIVE_THIRDS), m) <= 1)
shrinks = prove(
    "ρₖ is at most the base to the power of minus the mistakes",
    implies(p <= 1, _shrunk(d, k, 0, p))
    & implies(
        _shrunk(d, k, m, p) & (m >= 0),
        implies(q <= p, _shrunk(d, k, m, q))
        & implies(if_(k == d, 2, FIVE_THIRDS) * q <= p, _shrunk(d, k, m + 1, q)),
    ),
    [
        analysis.power_positive.of(x=if_(k == d, 2, FIVE_THIRDS), n=m),
        *(
            analysis.scaled.of(x=factor * q, y=p, c=power(if_(k == d, 2, FIVE_THIRDS), m))
            for factor in (1, 2, FIVE_THIRDS)
        ),
    ],
    unfold=[_shrunk, power],
)
below_allowance = prove(
    "a level that goes on has allowance left",
    implies(all_of(T >= 2, k >= 1, m >= 0, p > alpha_at(k), _shrunk(d, k, m, p)), m < level_allowance),
    [within_allowance.of(ratio=divisor) for divisor in (2, FIVE_THIRDS)],
    unfold=[_shrunk, _level_allowance],
)

invariant = all_of(
    level_mistakes >= 0,
    mistakes(algorithm_2, H) + remaining_allowance.where(k=level())
    <= remaining_allowance.where(k=d) + level_mistakes,
    if_(
        level() > 0,
        (level_mistakes < level_allowance.where(k=level()))
        & _shrunk(d, level(), level_mistakes, rho_at(level())),
        level_mistakes == 0,
    ),
)
before = level(H.init)
invariant_holds = by_induction(
    "each level's mistakes stay within its allowance",
    implies(all_of(*GIVEN, realizable(F, H)), invariant),
    on=H,
    using=[
        *(fact.of(**latest) for fact in (realizable_earlier, mistake_divides, level_next)),
        rho_falls.of(k=before, **latest),
        rho_range.of(k=level()),
        dimension_nonnegative,
        level_first,
        level_range.of(H=H.init),
        *(remaining_allowance_step.of(k=at) for at in (level(), before)),
        shrinks.of(k=level(), m=0, p=rho_at(level()), q=0),
        shrinks.of(k=before, m=level_mistakes.where(H=H.init), p=rho_at(before, H.init), q=rho_at(before)),
        below_allowance.of(k=before, m=level_mistakes, p=rho_at(before)),
    ],
    unfold=[_this_level, mistakes],
)

few_mistakes = MISTAKE_BOUND.theorem
repaired = claim(
    "thesis/theorem-2.22/mistakes/repaired",
    few_mistakes,
    says="On every realizable sequence of T ≥ 2 rounds, Algorithm 2 makes at most ⌈d log₂T⌉ + "
    "Σ ⌈k log T / log(5/3)⌉ mistakes, summed over k < d.",
    source=SOURCE,
    kind="theorem",
    note="This is O(d² log T). The learner may be given any distribution: the bound does not need the true "
    "one.",
    proof=by(
        invariant_holds,
        dimension_nonnegative,
        level_range,
        remaining_allowance_step.of(k=level()),
        remaining_allowance_nonnegative.of(k=level() - 1),
        prove(
            "all the allowances",
            remaining_allowance.where(k=d) == MAX_MISTAKES,
            unfold=[_remaining_allowance],
        ),
    ),
    twin=mistake_bound(F, lambda T: MAX_MISTAKES - 1, GIVEN).where(L=algorithm_2),
    hints=SMALL,
    expect="proved",
)

theorem_2_22_mistakes = claim(
    "thesis/theorem-2.22/mistakes",
    expected_mistake_bound(F, lambda T: d**2 * log(T), [has_dimension(F, d)]).where(L=algorithm_2),
    says="In VC dimension d, Algorithm 2 with αₖ = T^(−k) makes at most d² log T mistakes in expectation.",
    source=SOURCE,
    kind="theorem",
    note="A mistake need only halve ρ, and the last one of a level may start just above the threshold. So d "
    "= 1 allows ⌈log₂T⌉ mistakes, in long games too. The rate stands.",
    hints=SMALL,
    repair=repaired,
    expect="refuted",
)

base_two = claim(
    "thesis/theorem-2.22/mistakes/base-2",
    expected_mistake_bound(F, lambda T: d**2 * log(T) / log(2), [has_dimension(F, d)]).where(L=algorithm_2),
    says="In VC dimension d, Algorithm 2 makes at most d² log₂T mistakes in expectation.",
    source=SOURCE,
    kind="variant",
    headline="thesis/theorem-2.22/mistakes",
    note="Reading the logarithm to base 2 does not save the bound: d = 1 allows log₂T mistakes, rounded up.",
    hints=SMALL
    | {"T": range(3, 7), "F": [Thresholds()], "D": [build_grid_distribution(n) for n in range(3, 9)]},
    expect="refuted",
)
