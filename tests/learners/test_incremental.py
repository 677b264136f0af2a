"""Tests that each incremental learner returns the `figures` and predictions of its literal implementation."""

from fractions import Fraction

import pytest

from demur.learners import quantities
from demur.learners.catalog import LearnerSpec
from demur.learners.distributions import Uniform, Weighted
from demur.learners.potentials import EvidenceRetired, Gamma, VotesSpent
from demur.learners.reference_labelling import resolve_labelling

VC_ONE = ["finite", "tree", "paths", "leaves", "thresholds"]
CASES = [
    *((name, kind, 30, 14) for name in ("leave-one-out", "leave-one-out-two-sided") for kind in VC_ONE),
    ("leave-one-out", "boxes-2", 5, 8),
    *(("box-evidence", f"boxes-{p}", 25, 20) for p in (1, 2, 3)),
    ("pair-votes", "halfplanes", 25, 10),
    ("subset-votes", "halfspaces", 4, 7),
    *(("subset-votes", kind, 12, 8) for kind in ("finite", "tree", "unions")),
    *(("shattering", kind, 25, 8) for kind in (*VC_ONE, "intervals")),
    *(("shattering", kind, 4, 5) for kind in ("boxes-2", "halfplanes")),
    ("shattering", "unions", 10, 5),
    ("disagreement", "tree", 10, 8),
]


def choose_reference(rng, concepts, sample):
    choices = [None, None, concepts.fit_target(sample[: rng.randrange(4)])]
    if concepts.domain:
        choices.append("".join(rng.choices("01", k=len(concepts.domain))))
    return rng.choice(choices)


def create_learner_factory(name, rng, concepts, pool, sample):
    parameters, distribution = {"alpha": Fraction(rng.randint(1, 7), 2)}, None
    if name.startswith("leave-one-out"):
        parameters["reference"] = choose_reference(rng, concepts, sample)
    elif name == "subset-votes":
        parameters["size"] = rng.randint(1, 3)
    elif name == "disagreement":
        parameters = {"budget": rng.choice([None, 2])}
    elif name == "shattering":
        parameters, shares = {}, [1, *rng.choices(range(4), k=5)]
        distribution = Weighted(rng.choices(pool, k=6), [Fraction(n, sum(shares)) for n in shares])
        if isinstance(pool[0], Fraction) and rng.random() < 0.5:
            distribution = Uniform()
    horizon = rng.choice([2, 5, 100])
    return lambda literal: LearnerSpec(name, parameters).build(
        concepts, horizon, distribution, literal=literal
    )


@pytest.mark.parametrize(("name", "kind", "count", "length"), CASES)
def test_fast_learner_matches_literal_implementation(name, kind, count, length, games):
    for rng, concepts, pool, sample in games(kind, count, length):
        build = create_learner_factory(name, rng, concepts, pool, sample)
        fast, literal = build(False), build(True)
        for x, y in sample:
            for z in (rng.choice(pool), x):
                assert (fast.figures(z), fast.predict(z)) == (literal.figures(z), literal.predict(z))
            fast.update(x, y)
            literal.update(x, y)


@pytest.mark.parametrize(("name", "kind"), [case[:2] for case in CASES])
def test_copies_are_independent_and_equal_states_predict_equally(name, kind, games):
    for rng, concepts, pool, sample in games(kind, 4, 5):
        start, probes = (
            create_learner_factory(name, rng, concepts, pool, sample)(False),
            rng.choices(pool, k=4),
        )
        initial_state, behaviour = start.state(), {}
        for _ in range(8):
            learner = start
            for example in rng.choices(sample, k=5):
                learner = learner.copy()
                learner.update(*example)
                predictions = [learner.predict(x) for x in probes]
                for next_example in sample[:2]:
                    successor = learner.copy()
                    successor.update(*next_example)
                    predictions += [successor.predict(x) for x in probes]
                assert behaviour.setdefault(learner.state(), predictions) == predictions
        assert start.state() == initial_state


@pytest.mark.parametrize("kind", VC_ONE)
def test_gamma_potential_equals_definition(kind, games):
    for rng, concepts, _, sample in games(kind, 20, 12):
        reference = choose_reference(rng, concepts, sample)
        tracker, before = Gamma(concepts, reference), 0
        for t, example in enumerate(sample, 1):
            after = quantities.gamma(concepts, sample[:t], resolve_labelling(concepts, reference))
            assert (tracker.add(*example), tracker.value) == (before + 1 - after, after)
            before = after


@pytest.mark.parametrize("kind", ["boxes-1", "boxes-2", "boxes-3"])
def test_evidence_potential_equals_definition(kind, games):
    for _, concepts, _, sample in games(kind, 20, 15):
        tracker = EvidenceRetired(concepts)
        for t, example in enumerate(sample):
            assert tracker.exempt == all(y == 0 for _, y in sample[:t])
            retired = quantities.find_live_evidence(sample[:t]) - quantities.find_live_evidence(
                sample[: t + 1]
            )
            assert tracker.add(*example) == len(retired)


@pytest.mark.parametrize("kind", ["halfplanes", "tree"])
def test_votes_potential_equals_definition(kind, games):
    for _, concepts, _, sample in games(kind, 20, 11):
        tracker = VotesSpent(concepts)
        for t, (x, y) in enumerate(sample):
            assert tracker.exempt == (len({y for _, y in sample[:t]}) < 2)
            assert tracker.add(x, y) == quantities.votes(concepts, sample[:t], x, 1 - y)
