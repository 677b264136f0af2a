"""Theorem 2.29, first bound: with α = √(T / log T), Algorithm 3 makes at most √(T log T) mistakes."""

from demur.claims.thesis.lemma_2_31 import lemma_2_31
from demur.language import F, T, by, claim, f, leave_one_out, mistake_bound, vc_at_most_one
from demur.learners.classes import Tree
from demur.symbolic.theories.algorithms.default_alpha import balanced, defined, rate, tuned

given = [T >= 2, vc_at_most_one(F)]
learner = leave_one_out(F, f, tuned)

theorem_2_29_mistakes = claim(
    "thesis/theorem-2.29/mistakes",
    mistake_bound(F, lambda T: rate, given).where(L=learner),
    says="In VC dimension 1, Algorithm 3 with α = √(T / log T) makes at most √(T log T) mistakes.",
    source="Thesis, Theorem 2.29",
    kind="theorem",
    note="On every realizable sequence and for any reference. α is defined only from T = 2 on.",
    proof=by(lemma_2_31.fact.of(alpha=tuned), balanced),
    defined=[defined],
    twin=mistake_bound(F, lambda T: rate / 4, given).where(L=learner),
    hints={"F": [Tree((-1, 0, 0)), Tree((-1, -1, -1))]},
    expect="proved",
)
