"""Algorithm 7, the thesis's draft of a noisy learner that predicts in the disagreement region (3.2.2)."""

from fractions import Fraction
from itertools import product
from math import floor

from demur.claims.thesis import algorithm_7_mistakes as padded
from demur.claims.thesis import algorithm_7_proof as proof
from demur.claims.thesis import algorithm_7_repair_proof as repair_proof
from demur.claims.thesis.noisy_setting import (
    AS_PRINTED,
    build_hints,
    list_constant_noises,
    list_fractions_over_ten,
)
from demur.language import T, alpha, by, claim, statement
from demur.learners.distributions import Uniform, Weighted
from demur.properties.guarantees.fresh_cell_majority import LEARNER as FRESH_CELL_MAJORITY
from demur.properties.guarantees.noisy_batches import ANY_BATCHES
from demur.properties.guarantees.noisy_loss import (
    constant,
    constant_is_massart,
    excess_mistakes,
    noisy_abstentions,
)
from demur.properties.guarantees.noisy_thirds import GAME, HALF, PRINTED, build_printed_bound, mu, unrounded
from demur.properties.solver.noisy.adversary_spec import NamedAdversary, create_named_adversary
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.noise.game import eta, massart, standard
from demur.symbolic.theories.noise.noisy_batches import algorithm_7, region, region_given, survivors
from demur.symbolic.theories.noise.noisy_thirds import H, M
from demur.symbolic.theories.noise.update_failures import a_star, adversary, noise
from demur.symbolic.theories.noise.version_space import D, Delta, atomless, threshold, x

SOURCE = "Thesis, Section 3.2.2, Algorithm 7"
ALPHA = alpha == 1 / T

_ATOMS = Weighted((Fraction(0), HALF), (Fraction(1, 4), Fraction(3, 4)))

few_abstentions = claim(
    "thesis/algorithm-7/abstentions",
    given=[*ANY_BATCHES, ALPHA],
    then=proof.abstentions <= 1,
    says="With α = 1/T, Algorithm 7 abstains at most once in expectation.",
    source=SOURCE,
    note="This holds for every M and Δ, for Massart noise, for a distribution with atoms, and if the "
    "adversary sees each draw.",
    proof=by(proof.few_abstentions, proof.one_over_horizon),
    twin=statement([*ANY_BATCHES, alpha == 1], proof.abstentions <= 1),
    hints={
        "T": [2],
        "M": [1, 2],
        "Delta": [Fraction(0)],
        "a_star": [HALF],
        "eta": list_fractions_over_ten(3),
        "D": [_ATOMS],
        "noise": list_constant_noises,
        "peeker": [create_named_adversary("nature")],
    },
    effort=0.125,
    expect="proved",
)

_sides = [region_given(D, M, Delta, H, x, label) for label in (0, 1)]
_batches = [M >= 1, Delta >= 0, x >= 0, x <= 1]
_one_batch = {
    "D": [Uniform()],
    "M": [2],
    "Delta": list_fractions_over_ten(4),
    "x": [HALF],
    "H": list(product(product(list_fractions_over_ten(2, 8), (0, 1)), repeat=2)),
}

regions_add_up = claim(
    "thesis/algorithm-7/regions-add-up",
    given=[*_batches, Delta > 0, atomless(D), _sides[0] > 0, _sides[1] > 0],
    then=_sides[0] + _sides[1] == region(D, M, Delta, H),
    says="Without atoms, the two labels of a point in the disagreement region split that region's mass.",
    source=SOURCE,
    kind="step",
    headline=few_abstentions.id,
    note="Noisy labels can leave a hole in the version space. If the point lies in it, the hole is in "
    "neither part. The premise that both parts have mass puts the point in the region. The argument needs "
    "only ≤.",
    hints=_one_batch,
    repair=claim(
        "thesis/algorithm-7/regions-add-up/repaired",
        given=_batches,
        then=_sides[0] + _sides[1] <= region(D, M, Delta, H),
        says="The two parts together weigh at most as much as the region.",
        note="That is enough to show that line 5 never fires.",
        source=SOURCE,
        kind="step",
        headline=few_abstentions.id,
        proof=by(proof.regions_are_disjoint.of(V=survivors(H)), unfold=[region, region_given]),
        hints=_one_batch,
        expect="proved",
    ),
    expect="refuted",
)


def _build_excess_mistake_bound(learner: Term) -> Term:
    """Return the formula that `learner`'s excess mistakes are at most the sum of Theorem 3.6's bounds."""
    return excess_mistakes(learner, threshold(a_star), *AS_PRINTED[1:], T) <= 1 + build_printed_bound(
        unrounded
    )


_as_printed = {"noise": constant(eta), "peeker": standard(adversary)}
_meets_both = _build_excess_mistake_bound(FRESH_CELL_MAJORITY) & (
    noisy_abstentions(FRESH_CELL_MAJORITY, threshold(a_star), *AS_PRINTED[1:], T) <= 1
)

repaired = claim(
    "thesis/algorithm-7/sublinear-mistakes/repaired",
    given=GAME,
    then=_meets_both,
    says="`fresh-cell-majority` meets that bound on the excess mistakes, and abstains at most once in "
    "expectation.",
    source=SOURCE,
    note="The repair is another learner. Its own bounds, in demur/fresh-cell-majority, are stronger.",
    proof=by(
        repair_proof.both_bounds.of(**_as_printed),
        repair_proof.few_excess_mistakes.of(**_as_printed),
        constant_is_massart,
        proof.within_the_printed_bound,
    ),
    defined=proof.DEFINED,
    twin=statement([premise for premise in GAME if premise is not atomless(D)], _meets_both),
    hints=build_hints(
        HALF,
        D=repair_proof.SHORT_GAMES["D"],
        T=lambda D: [2 if Uniform() == D else 3],
        eta=list_fractions_over_ten(0, 3),
        adversary=[create_named_adversary("nature")],
    ),
    effort=0.125,
    expect="proved",
)


def _list_padding_adversaries(M: int, Delta: Fraction) -> list[NamedAdversary]:
    return [
        create_named_adversary("padded-batches", batch=M, lures=probe_count)
        for probe_count in (1, floor(Delta * M))
    ]


sublinear_mistakes = claim(
    "thesis/algorithm-7/sublinear-mistakes",
    given=[*GAME, *PRINTED, ALPHA],
    then=_build_excess_mistake_bound(algorithm_7),
    says="As drafted, with α = 1/T and the M and Δ of Theorem 3.6, Algorithm 7 makes no more excess mistakes "
    "in expectation than that theorem allows mistakes and abstentions together, which is O(log² T).",
    source=f"{SOURCE}, and Section 4.1",
    kind="variant",
    note="The thesis does not claim this: it hopes for guarantees like Algorithm 6's, and says that the "
    "draft needs changes first. It names no M or Δ, so these are Theorem 3.6's. No single game can refute a "
    "rate, so the witness refutes this explicit bound, and thesis/algorithm-7/linear-mistakes rules out "
    "every sublinear one. The adversary puts ⌊ΔM⌋ points that the learner gets wrong in each batch, and "
    "pads it with a point on which all thresholds agree, so that none is ever removed.",
    hints=build_hints(0, T=[20000], eta=list_fractions_over_ten(0), adversary=_list_padding_adversaries),
    effort=0.02,
    repair=repaired,
    expect="refuted",
)

_padded = [T >= 2, eta >= 0, eta < HALF, massart(noise, eta), *PRINTED, ALPHA, padded.MAX_PROBES]
_padded += [*padded.SPREAD, *padded.TARGET_BELOW_PROBE]

linear_mistakes = claim(
    "thesis/algorithm-7/linear-mistakes",
    given=_padded,
    then=padded.mistakes >= 2 * mu**2 * T / 5,
    says="With α = 1/T, the M and Δ of Theorem 3.6 and a target below 1/12, padded batches cost Algorithm 7 "
    "at least 2(1 − 2η)²T/5 excess mistakes in expectation, for every T ≥ 2 and every η < 1/2.",
    source="demur, on Algorithm 7 of the thesis",
    note="D is any distribution on (0, 1] with less than half its mass up to 1/12, such as the uniform one. "
    "The adversary looks at neither labels nor draws.",
    proof=padded.linear_mistakes,
    defined=proof.DEFINED,
    twin=statement(_padded, padded.mistakes >= 3 * mu**2 * T / 5),
    hints=build_hints(0, T=[2, 100, 1000], eta=list_fractions_over_ten(0, 1), noise=list_constant_noises),
    effort=0.125,
    expect="proved",
)
