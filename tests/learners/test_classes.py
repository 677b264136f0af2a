from fractions import Fraction
from itertools import combinations, product

import pytest

from demur.internal.errors import InputError, UserCodeError
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import (
    Boxes,
    CustomClass,
    Finite,
    HalfPlanes,
    HalfSpaces,
    Intervals,
    IntervalUnions,
    Paths,
    Thresholds,
    Tree,
)
from demur.learners.dimensions import littlestone_dimension, star_number, vc_dimension
from demur.learners.distributions import Weighted, create_uniform_distribution
from demur.learners.game import Round, play
from demur.learners.reference_labelling import has_twins

SEVENTHS = [Fraction(i, 7) for i in range(1, 8)]


@pytest.mark.parametrize(
    ("concepts", "points", "dimensions"),
    [
        (Finite(["010"]), None, (0, 0, 0)),
        (Finite(["".join(bits) for bits in product("01", repeat=3)]), None, (3, 3, 3)),
        (Tree([-1] * 5), None, (1, 1, 5)),
        (Paths(2, 2, leaves_only=True), None, (1, 2, 3)),
        (Thresholds(), SEVENTHS, (1, 3, 2)),
        (Intervals(), SEVENTHS, (2, 4, 7)),
    ],
)
def test_dimensions_match_known_values(concepts, points, dimensions):
    assert (
        tuple(f(concepts, points) for f in (vc_dimension, littlestone_dimension, star_number)) == dimensions
    )


@pytest.mark.parametrize(
    ("concepts", "points"),
    [
        (IntervalUnions(2), SEVENTHS),
        (Boxes(), [(0, 1), (1, 0), (0, -1), (-1, 0), (0, 0)]),
        (HalfPlanes(), [(t, t**2) for t in range(5)]),
        (HalfSpaces(3), [(t, t**2, t**3) for t in range(6)]),
    ],
)
def test_declared_vc_dimension_equals_computed(concepts, points):
    assert vc_dimension(concepts, points) == concepts.vc_dimension


@pytest.mark.parametrize(("dimension", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_half_space_labelling_count_equals_threshold_function_count(dimension, count):
    assert sum(1 for _ in HalfSpaces(dimension).iter_labellings(product((0, 1), repeat=dimension))) == count


def test_half_plane_candidates_cover_every_cell():
    points = [(0, 0), (2, 0), (4, 0), (1, 3), (3, 1)]

    def compute_cell_signs(z):
        areas = (
            (b[0] - a[0]) * (z[1] - a[1]) - (b[1] - a[1]) * (z[0] - a[0]) for a, b in combinations(points, 2)
        )
        return tuple((area > 0) - (area < 0) for area in areas)

    cells = [compute_cell_signs(z) for z in HalfPlanes().candidates([(x, 0) for x in points])]
    assert len(set(cells)) == len(cells)
    assert {
        compute_cell_signs(z) for z in product([Fraction(i, 4) for i in range(-12, 28)], repeat=2)
    } <= set(cells)


def test_deep_trees_do_not_exceed_recursion_limit():
    depth = 5000
    chain = Tree(range(-1, depth - 1))
    assert chain.fit_target([(depth - 1, 1), (0, 1)]) == depth - 1
    assert len(Paths(2, depth, leaves_only=True).fit_target([((0,), 0)])) == depth


def test_has_twins_depends_on_class_and_reference():
    assert has_twins(Finite(["000", "110", "111"]))
    assert has_twins(Finite(["10", "01"]), "10")
    assert not has_twins(Finite(["10", "01"]))
    assert not has_twins(Finite(["000", "001"]))


@pytest.mark.parametrize(
    ("construct", "message"),
    [
        (lambda: Finite([]), "no concepts"),
        (lambda: Finite(["01", "1"]), "Give 2"),
        (lambda: Finite([10]), "not a bit string"),
        (lambda: Finite(["01"]).parse_target("11"), "not a concept"),
        (lambda: Finite(["01"]).point(True), "not a number"),
        (lambda: Tree([-1, 2, 1]), "node 1 has no root"),
        (lambda: Tree([-1, 5]), "at most 1"),
        (lambda: Tree([-1]).point("1/2"), "must be an integer"),
        (lambda: Paths(leaves_only=True), "Give a depth"),
        (lambda: Paths(2).point([2]), "at most 1"),
        (lambda: Paths().point([]), "empty path"),
        (lambda: Paths(2, 2, True).parse_target([0]), "not a leaf"),
        (lambda: Thresholds().point("3/2"), "from 0 to 1"),
        (lambda: Intervals().parse_target([1, 0]), "lower end first"),
        (lambda: IntervalUnions(1).parse_target([[0, 0], [1, 1]]), "at most k"),
        (lambda: Boxes(0), "at least 1"),
        (lambda: Boxes().point([1]), "2 numbers"),
        (lambda: HalfPlanes().point("12"), "2 numbers"),
        (lambda: HalfPlanes().parse_target([1, 2]), "3 numbers"),
        (lambda: Weighted([0, 1], ["1/2", "1/3"]), "sum to 5/6"),
        (lambda: Weighted([0, 1], [2, -1]), "negative"),
        (lambda: create_uniform_distribution(Paths()), "points and weights"),
    ],
)
def test_invalid_input_raises_input_error(construct, message):
    with pytest.raises(InputError, match=message):
        construct()


class AtMostTwo:
    def consistent(self, sample):
        return sum(y for _, y in sample) <= 2

    def candidates(self, history):
        return [max((x for x, _ in history), default=0) + 1]


class AtMostOneZero(AtMostTwo):
    def consistent(self, sample):
        return sum(1 - y for _, y in sample) <= 1


def test_custom_class_supports_points_targets_and_learners():
    concepts = CustomClass(AtMostTwo)
    assert (concepts.point("3"), len(concepts.list_targets([1, 2, 3]))) == (3, 7)
    target = concepts.parse_target([[1, 1], [5, 1]])
    rounds = [Round(x, concepts.label(target, x)) for x in (1, 1, 2, 5, 3)]
    assert play(LearnerSpec("disagreement").build(concepts), rounds).predictions == (None, 1, None, None, 0)
    with pytest.raises(InputError, match="Check the labels"):
        concepts.parse_target([[1, 1], [2, 1], [3, 1]])


def test_custom_vc_dimension_requires_attribute_or_finite_domain():
    class WithVcDimension(AtMostTwo):
        vc_dimension = 2

    class WithDomain(AtMostTwo):
        domain = (1, 2, 3, 4)

    assert CustomClass(WithVcDimension).vc_dimension == CustomClass(WithDomain).vc_dimension == 2
    with pytest.raises(InputError, match="Give the class a vc_dimension attribute"):
        LearnerSpec("shattering").build(CustomClass(AtMostTwo), 5, Weighted([1], [1]))


def test_custom_target_labels_unseen_points_consistently():
    concepts = CustomClass(AtMostOneZero())
    target = concepts.fit_target([])
    assert [concepts.label(target, x) for x in (4, 5, 6, 4)] == [0, 1, 1, 0]


def test_faulty_custom_class_raises_user_code_error_with_location():
    class RaisingCandidates(AtMostTwo):
        def candidates(self, history):
            return 1 / 0

    class MissingReturn(AtMostTwo):
        def consistent(self, sample):
            pass

    with pytest.raises(UserCodeError, match=r"test_classes.py, line \d+.*ZeroDivisionError"):
        CustomClass(RaisingCandidates()).candidates([])
    with pytest.raises(UserCodeError, match="Return True or False"):
        CustomClass(MissingReturn())
    with pytest.raises(UserCodeError, match="no method consistent"):
        CustomClass(object())
