"""Definition 2.32: attackable points, and the printed formula that characterizes them for Algorithm 3."""

from demur.claims.thesis.lemma_2_30 import old_members
from demur.claims.thesis.lemma_2_33 import AS_PRINTED, HEADLINE
from demur.language import (
    Concept,
    F,
    H,
    L,
    S,
    alpha,
    by,
    claim,
    define,
    disagrees,
    each,
    exists,
    extended,
    f,
    function,
    gamma,
    implies,
    labelled,
    member,
    pair,
    prove,
    statement,
    target,
    x,
    y,
)
from demur.learners.attackable import attack_on
from demur.learners.types import Point
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.abstentions import labelled_append
from demur.symbolic.theories.algorithms.leave_one_out import (
    abstention_means,
    algorithm_3,
    gamma_given,
    given_means,
    in_estimate,
    restricted,
)
from demur.symbolic.theories.counting import count_append, pointwise
from demur.symbolic.theories.learning import A, attacks, e, z

SOURCE = "Thesis, Definition 2.32"


def _is_attackable_point(learner: Predictor, target: Concept, points: tuple[Point, ...], x: Point) -> bool:
    if not isinstance(learner, Predictor) or not isinstance(target, Concept):
        raise UndecidedError("the search for an attack needs a learner's code and a target from a class")
    attack = attack_on(
        learner.build_learner, target.concepts, target.target, list(dict.fromkeys([*points, x])), x
    )
    if attack.verdict == "none-in-pool":
        raise UndecidedError(attack.reason)
    return attack.verdict == "attackable"


is_attackable = define(
    "is_attackable", [L, target, S, x], exists(A, attacks(L, target, S, x, A)), python=_is_attackable_point
)


def build_attack_formula(gamma_points: Term) -> Term:
    """Return the printed formula, with Γ over `gamma_points`. A holds S and the injections, but not x."""
    return (
        each(z, S, implies(z != x, member(z, A)))
        & disagrees(F, labelled(target, A), x)
        & (gamma_given(F, f, labelled(target, gamma_points), x, f(x)) < alpha)
    )


setting = [alpha >= 1, *AS_PRINTED, F(target), member(x, S)]
abstains = attacks(algorithm_3, target, S, x, A)

repaired = claim(
    "thesis/definition-2.32/formula/repaired",
    given=[alpha > 0, F(target)],
    then=abstains == build_attack_formula(A),
    says="With Γ over S ∪ Aₓ ∖ {x}, the formula holds for exactly those Aₓ that attack x.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(abstention_means.of(H=labelled(target, A)), unfold=[attacks]),
    twin=statement(setting, abstains == build_attack_formula(A.append(x))),
    expect="proved",
)

definition_2_32 = claim(
    "thesis/definition-2.32/formula",
    given=[*setting, build_attack_formula(A.append(x))],
    then=is_attackable(algorithm_3, target, S, x),
    says="If the printed formula, with Γ over S ∪ Aₓ, holds for some Aₓ, then x is attackable.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="This is one half of the stated equivalence. S ∪ Aₓ includes x. If x is positive, no concept of "
    "F^(x → f(x)) fits it, so Γ is empty and the formula ignores a₀. The proof of Lemma 2.33 uses only the "
    "other half, which holds.",
    repair=repaired,
    expect="refuted",
)

fixed, with_x = restricted(F, x, f(x)), extended(H, x, y)
in_old_gamma, in_new_gamma = (in_estimate(fixed, f, history, e) for history in (H, with_x))
no_larger = prove(
    "with its label fixed, x adds nothing to Γ",
    gamma_given(F, f, with_x, x, f(x)) <= gamma_given(F, f, H, x, f(x)),
    [
        prove(
            "x is not in dispute",
            ~in_new_gamma.where(e=pair(x, y)),
            [given_means.of(y=f(x), H=with_x, e=pair(x, y))],
        ),
        count_append.of(S=H, a=pair(x, y), P=function(e, in_new_gamma)),
        old_members.of(F=fixed).for_all("e"),
        pointwise(e, H, [in_new_gamma], [in_old_gamma]),
    ],
    unfold=[gamma, gamma_given],
)
necessary = claim(
    "thesis/definition-2.32/formula/necessary",
    given=[*setting, abstains],
    then=build_attack_formula(A.append(x)),
    says="The printed formula, with Γ over S ∪ Aₓ, holds for every Aₓ that attacks x.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        repaired.fact,
        no_larger.of(H=labelled(target, A), y=target(x)),
        labelled_append.of(S=A),
    ),
    twin=statement([*setting, build_attack_formula(A.append(x))], abstains),
    effort=0.3,
    expect="proved",
)
