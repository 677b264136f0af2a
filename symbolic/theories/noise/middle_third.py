"""The mass of the middle third of the disagreement region, and how a batch from it shrinks the region."""

from demur.symbolic.kernel import Step, choice, prove, trusted
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import REAL
from demur.symbolic.syntax.terms import Term, all_of, choose, exists, forall, implies, indicator, variable
from demur.symbolic.theories.expectation import averaged, chance, mean_between
from demur.symbolic.theories.noise.version_space import (
    B,
    D,
    Delta,
    V,
    a,
    atomless,
    b,
    c,
    disputed,
    either_side,
    errors,
    errors_cover_disagreement,
    highest,
    lowest,
    pruned,
    pruned_keeps,
    rho,
    x,
    z,
)

share = variable("share", REAL)


def _build_prefix_indicator(point: Term) -> Term:
    return indicator(disputed(V, z) & (z <= point))


mass_up_to = define("mass_up_to", [D, V, x], chance(z, D, disputed(V, z) & (z <= x)))
in_middle = define(
    "in_middle",
    [D, V, x],
    (3 * mass_up_to(D, V, x) >= rho(D, V)) & (3 * mass_up_to(D, V, x) <= 2 * rho(D, V)),
)
"""The condition x ∈ [c⁻, c⁺]. If a gap in `D` makes a cut point ambiguous, this is the widest interval."""

_monotone = prove(
    "the mass up to a point grows with the point",
    implies(x <= c, mass_up_to(D, V, x) <= mass_up_to(D, V, c)),
    [
        averaged(
            "a longer interval has more mass",
            z,
            D,
            lambda E: E(_build_prefix_indicator(x)) <= E(_build_prefix_indicator(c)),
            given=[x <= c],
        )
    ],
    unfold=[mass_up_to],
)

_agreed = define("agreed", [V, z], forall(a, implies(V(a), z <= a)))
_before, _region, _through = indicator(_agreed(V, z)), indicator(disputed(V, z)), indicator(z <= c)
_geometry = [_agreed, disputed]
_quantile = trusted("a distribution without atoms has every quantile")
_every_share = prove(
    "some point has any given share of the region below it",
    implies(atomless(D) & (share > 0) & (share < rho(D, V)), exists(c, mass_up_to(D, V, c) == share)),
    [
        _quantile.of(c=chance(z, D, _agreed(V, z)) + share),
        mean_between("the mass below the region", z, D, _before, 0, 1),
        averaged(
            "the region and what is below it", z, D, lambda E: E(_before) + E(_region) <= 1, unfold=_geometry
        ),
        *(
            averaged(name, z, D, relation, given=[given], unfold=_geometry).for_all("c")
            for name, given, relation in (
                ("a cut below the region", _agreed(V, c), lambda E: E(_through) <= E(_before)),
                (
                    "a cut in the region",
                    disputed(V, c),
                    lambda E: E(_through) == E(_before) + E(_build_prefix_indicator(c)),
                ),
                (
                    "a cut above the region",
                    ~_agreed(V, c) & ~disputed(V, c),
                    lambda E: E(_through) >= E(_before) + E(_region),
                ),
            )
        ),
    ],
    unfold=[rho, mass_up_to, atomless],
)


def _choose_cut_point(thirds: int) -> tuple[Term, list[Step]]:
    required_mass = thirds * rho(D, V) / 3
    condition = mass_up_to(D, V, c) == required_mass
    return choose(c, condition), [_every_share.of(share=required_mass), choice(c, condition)]


(_minus, _has_minus), (_plus, _has_plus) = _choose_cut_point(1), _choose_cut_point(2)
_cuts = (3 * mass_up_to(D, V, a) == rho(D, V)) & (3 * mass_up_to(D, V, b) == 2 * rho(D, V))
middle_third_mass = prove(
    "the middle third has a third of the region's mass",
    implies(atomless(D), 3 * chance(z, D, in_middle(D, V, z)) >= rho(D, V)),
    [
        *_has_minus,
        *_has_plus,
        mean_between("the mass of the middle third", z, D, indicator(in_middle(D, V, z)), 0, 1),
        prove(
            "what lies between the cuts is in the middle third",
            implies(_cuts, mass_up_to(D, V, b) - mass_up_to(D, V, a) <= chance(z, D, in_middle(D, V, z))),
            [
                averaged(
                    "the mass between the cuts",
                    z,
                    D,
                    lambda E: (
                        E(_build_prefix_indicator(b)) - E(_build_prefix_indicator(a))
                        <= E(indicator(in_middle(D, V, z)))
                    ),
                    given=[_cuts],
                    using=[
                        prove(
                            "a point between the cuts",
                            implies(_cuts & (a <= z) & (z <= b), in_middle(D, V, z)),
                            [_monotone.of(x=a, c=z), _monotone.of(x=z, c=b)],
                            unfold=[in_middle],
                        )
                    ],
                )
            ],
            unfold=[mass_up_to],
        ).of(a=_minus, b=_plus),
    ],
)

W = variable("W", V.sort)
_remaining_region = indicator(disputed(W, z))
_none_below = forall(a, implies(W(a), V(a) & (a >= x)))
_none_above = forall(a, implies(W(a), V(a) & (a < x)))
_one_side_removed = prove(
    "without the thresholds on one side of a middle point, two thirds of the region are left at most",
    implies(in_middle(D, V, x) & (_none_below | _none_above), 3 * rho(D, W) <= 2 * rho(D, V)),
    [
        averaged(
            "the region above a point",
            z,
            D,
            lambda E: E(_remaining_region) <= E(_region) - E(_build_prefix_indicator(x)),
            given=[_none_below],
            unfold=[disputed],
        ),
        averaged(
            "the region below a point",
            z,
            D,
            lambda E: E(_remaining_region) <= E(_build_prefix_indicator(x)),
            given=[_none_above],
            unfold=[disputed],
        ),
    ],
    unfold=[in_middle, rho, mass_up_to],
)

_survivors = pruned(V, B, Delta)
_few_errors = V(c) & (2 * errors(c, B) + 2 * (Delta * length(B)) < length(B))
_not_both = prove(
    "thresholds on either side of the batch cannot both survive",
    implies(_few_errors & _survivors(a) & _survivors(b), (a >= lowest(B)) | (b < highest(B))),
    [either_side, errors_cover_disagreement, pruned_keeps.of(b=c), pruned_keeps.of(a=b, b=c)],
)
clean_batch_shrinks = prove(
    "if a threshold errs on less than 1/2 − Δ of a middle batch, a third of the region is removed",
    implies(
        all_of(_few_errors, in_middle(D, V, lowest(B)), in_middle(D, V, highest(B))),
        3 * rho(D, _survivors) <= 2 * rho(D, V),
    ),
    [
        _not_both.for_all("a", "b"),
        prove("survivors were there before", implies(_survivors(a), V(a)), [pruned_keeps]).for_all("a"),
        _one_side_removed.of(W=_survivors, x=lowest(B)),
        _one_side_removed.of(W=_survivors, x=highest(B)),
    ],
)
