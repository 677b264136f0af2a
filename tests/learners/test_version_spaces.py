import pytest

from demur.internal.errors import InputError
from demur.learners.classes import HalfSpaces
from demur.learners.classes.base import LiteralVersionSpace

KINDS = [
    "finite", "tree", "paths", "leaves", "thresholds", "intervals", "unions", "boxes-1", "boxes-2", "boxes-3",
    "halfplanes", "halfspaces",
]  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_version_space_equals_the_definition(kind, games):
    for rng, concepts, pool, sample in games(kind, 8 if kind == "halfspaces" else 25, 10):
        fast = concepts.create_version_space()
        literal = LiteralVersionSpace(HalfSpaces(2) if kind == "halfplanes" else concepts)
        for x, y in sample:
            before = fast.copy(), fast.get_state_key()
            assert fast.add(x, y) == literal.add(x, y)
            assert before[0].get_state_key() == before[1]
            for z in rng.choices(pool, k=5):
                assert fast.get_forced_label(z) == literal.get_forced_label(z)
        with pytest.raises(InputError, match="no concept labels"):
            fast.add(x, 1 - y)


@pytest.mark.parametrize("kind", KINDS)
def test_fit_target_returns_valid_consistent_target(kind, games):
    for _, concepts, _, sample in games(kind, 25, 10):
        target = concepts.fit_target(sample)
        assert concepts.parse_target(target) == target
        assert [concepts.label(target, x) for x, _ in sample] == [y for _, y in sample]
        with pytest.raises(InputError, match="Check the labels"):
            concepts.fit_target([*sample, (sample[0][0], 1 - sample[0][1])])


@pytest.mark.parametrize("kind", KINDS)
def test_targets_enumerate_each_labelling_once(kind, games):
    for rng, concepts, pool, _ in games(kind, 6, 0):
        points = list(set(rng.choices(pool, k=5)))
        actual = [
            tuple(concepts.label(target, x) for x in points) for target in concepts.list_targets(points)
        ]
        all_labellings = [
            tuple(bits >> i & 1 for i in range(len(points))) for bits in range(2 ** len(points))
        ]
        assert sorted(actual) == sorted(
            ys for ys in all_labellings if concepts.consistent(list(zip(points, ys, strict=True)))
        )


@pytest.mark.parametrize("kind", KINDS)
def test_candidates_are_distinct_valid_points_that_include_the_history(kind, games):
    for _, concepts, _, sample in games(kind, 3, 4):
        for history in (sample[:0], sample[:1], sample[:2], sample):
            points = concepts.candidates(history)
            assert len(set(points)) == len(points) > 0
            assert {x for x, _ in history} <= set(points)
            assert all(concepts.point(x) == x for x in points)
