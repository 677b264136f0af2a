from fractions import Fraction
from itertools import combinations

import pytest

from demur.learners.attackable import attack_on, attackable_points, count_persistent_votes
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Boxes, Finite, HalfPlanes, Tree
from demur.learners.quantities import votes


def abstains_after_history(spec, concepts, target, history, x):
    learner = spec.build(concepts)
    for z in history:
        learner.update(z, concepts.label(target, z))
    return learner.predict(x) is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(
            (name, kind)
            for name in ("leave-one-out", "leave-one-out-two-sided")
            for kind in ("finite", "tree", "leaves")
        ),
        ("leave-one-out", "thresholds"),
        ("box-evidence", "boxes-2"),
        ("box-evidence", "boxes-3"),
        ("subset-votes", "finite"),
        ("pair-votes", "halfplanes"),
    ],
)
def test_attack_verdicts_agree_with_brute_force(name, kind, games):
    verdicts = set()
    for rng, concepts, pool, sample in games(kind, 20, 7):
        spec = LearnerSpec(name, {"alpha": rng.choice([1, Fraction(3, 2), 2])})
        target, points = concepts.fit_target(sample), list(dict(sample))
        for x in points:
            attack = attack_on(spec, concepts, target, points, x, tries=0 if kind == "halfplanes" else 2000)
            other_points = [z for z in points if z != x]
            verdicts.add(attack.verdict)
            if attack.verdict == "attackable":
                assert abstains_after_history(spec, concepts, target, [*other_points, *attack.injection], x)
            elif attack.verdict == "safe" and "force" not in attack.reason:
                positives = [z for z in pool if concepts.label(target, z)]
                candidates = rng.choices(pool, k=3) + rng.sample(positives, min(4, len(positives)))
                for injection in (*combinations(candidates, 1), *combinations(candidates, 2), candidates):
                    assert not abstains_after_history(spec, concepts, target, [*other_points, *injection], x)
    assert verdicts - {"none-in-pool"} == {"attackable", "safe"}
    assert kind == "halfplanes" or "none-in-pool" not in verdicts


def test_twins_allow_alpha_plus_one_attackable_points():
    spec = LearnerSpec("leave-one-out", {"alpha": 1})
    assert attackable_points(spec, Finite(["000", "110", "111"]), "110", [0, 2]) == {0: (), 2: (1,)}


def test_user_learner_is_attacked_but_never_reported_safe():
    class TriggeredAbstainer:
        def __init__(self):
            self.seen = set()

        def predict(self, x):
            return None if {2, 3} <= self.seen else 0

        def update(self, x, y):
            self.seen.add(x)

    star = Tree([-1, 0, 0, 0])
    assert attack_on(LearnerSpec(TriggeredAbstainer), star, None, [0, 1], 1).injection == (2, 3)
    assert attack_on(TriggeredAbstainer, star, None, [0, 1], 1, pool=[2]).verdict == "none-in-pool"
    assert attack_on(TriggeredAbstainer, star, None, [0, 2], 2).verdict == "none-in-pool"


def test_persistent_votes_are_lower_bound_after_injection(games):
    total = 0
    for rng, concepts, pool, sample in games("halfplanes", 40, 7):
        target, (x, label) = concepts.fit_target(sample), sample[-1]
        if concepts.consistent([*sample[:-1], (x, 1 - label)]):
            persistent_count = count_persistent_votes(concepts, target, sample[:-1], x)
            extended_sample = sample[:-1] + [(z, concepts.label(target, z)) for z in rng.choices(pool, k=3)]
            if concepts.consistent([*extended_sample, (x, 1 - label)]):
                assert votes(concepts, extended_sample, x, label) >= persistent_count
                total += persistent_count
    assert total > 0


@pytest.mark.parametrize(("alpha", "points_per_label"), [(0, 3), (1, 4), (2, 5)])
def test_two_parabolas_attain_the_sharp_half_plane_bound(alpha, points_per_label):
    plane, offsets = (
        HalfPlanes(),
        [Fraction(2 * i - points_per_label + 1, 2) + Fraction(1, 8) for i in range(points_per_label)],
    )
    points = [(t, sign * (t * t + 100)) for t in offsets for sign in (1, -1)]
    spec = LearnerSpec("pair-votes", {"alpha": alpha})
    assert (
        len(attackable_points(spec, plane, plane.parse_target([0, 1, 0]), points, tries=0))
        == 2 * points_per_label
    )


def test_positive_on_target_boundary_removes_witnesses_of_a_negative():
    spec, boxes = LearnerSpec("box-evidence", {"alpha": 1}), Boxes()
    attack = attack_on(spec, boxes, boxes.parse_target([[0, 2], [0, 0]]), [(0, 0), (1, 9), (3, 0)], (3, 0))
    assert attack.injection == ((2, 0),)
