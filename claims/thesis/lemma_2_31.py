"""Lemma 2.31: Algorithm 3 makes at most T/α mistakes."""

from demur.claims.thesis.lemma_2_30 import HEADLINE, lemma_2_30
from demur.language import (
    SAMPLE,
    F,
    H,
    T,
    alpha,
    by,
    claim,
    empty,
    f,
    function,
    gamma,
    length,
    mistake_bound,
    mistakes,
    prove,
)
from demur.properties.guarantees.leave_one_out import MISTAKE_BOUND, VC_ONE, build_potential
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3, in_estimate
from demur.symbolic.theories.counting import count_range
from demur.symbolic.theories.learning import e
from demur.symbolic.theories.potentials import divided, mistakes_by_potential

gamma_range = prove(
    "γ lies between 0 and the number of rounds",
    (build_potential(H) >= 0) & (build_potential(H) <= length(H)),
    [count_range.of(S=H, P=function(e, in_estimate(F, f, H, e)))],
    unfold=[gamma],
)
starts_at_zero = prove(
    "γ₀ = 0", build_potential(empty(SAMPLE)) == 0, [gamma_range.of(H=empty(SAMPLE))], unfold=[length]
)

lemma_2_31 = claim(
    "thesis/lemma-2.31",
    MISTAKE_BOUND.theorem,
    says="In VC dimension 1, Algorithm 3 makes at most T/α mistakes in T rounds.",
    source="Thesis, Lemma 2.31",
    headline=HEADLINE,
    proof=by(
        mistakes_by_potential(lemma_2_30.fact, F, algorithm_3, build_potential, alpha, 1, VC_ONE),
        starts_at_zero,
        gamma_range,
        divided.of(drop=alpha, paid=mistakes(algorithm_3, H), budget=T),
    ),
    twin=mistake_bound(F, lambda T: T / (alpha + 2), VC_ONE).where(L=algorithm_3),
    expect="proved",
)
