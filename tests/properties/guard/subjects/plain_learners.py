"""`TreeLearner`, `BoxLearner` and `PlaneLearner`: implementations that share no code with demur.

Each learner follows its definition directly. Each step is a separate method, so that a faulty learner can
override exactly one step.
"""

from math import lcm


class TreeLearner:
    """An independent implementation of `leave-one-out` on `tree` and `paths`, with the reference f = 0."""

    def __init__(self, concepts, alpha):
        self.parents = getattr(concepts, "parents", None)
        self.alpha = alpha
        self.positive_path = []
        self.negatives = {}
        self.mistakes = 0

    def get_path(self, x):
        """Return the nodes on the path from a root to `x`."""
        if self.parents is None:
            return [x[:length] for length in range(1, len(x) + 1)]
        nodes = []
        while x != -1:
            nodes.append(x)
            x = self.parents[x]
        return nodes[::-1]

    def has_prefix(self, path, prefix):
        return not prefix or (len(path) >= len(prefix) and path[len(prefix) - 1] == prefix[-1])

    def get_forced_label(self, path):
        if self.has_prefix(self.positive_path, path):
            return 1
        if not self.has_prefix(path, self.positive_path) or any(node in self.negatives for node in path):
            return 0
        return None

    def list_live_paths(self):
        return [path for path in self.negatives.values() if self.has_prefix(path, self.positive_path)]

    def count_evidence(self, path):
        return sum(not self.has_prefix(other, path) for other in self.list_live_paths()) + bool(
            self.positive_path
        )

    def reaches_threshold(self, evidence):
        return evidence >= self.alpha

    def predict(self, x):
        path = self.get_path(x)
        if (label := self.get_forced_label(path)) is not None:
            return label
        return 0 if self.reaches_threshold(self.count_evidence(path)) else None

    def update(self, x, y):
        path = self.get_path(x)
        if y == 0:
            self.add_negative_example(x, path)
        elif len(path) > len(self.positive_path):
            self.mistakes += self.predict(x) == 0
            self.add_positive_example(path)

    def add_negative_example(self, x, path):
        self.negatives[x] = path

    def add_positive_example(self, path):
        self.positive_path = path


def _convert_to_integers(x):
    """Return `x` with its integral coordinates as `int`, which is much faster than `Fraction`."""
    return tuple(c.numerator if c.denominator == 1 else c for c in x)


class BoxLearner:
    """An independent implementation of the learner `box-evidence` on the class `boxes`."""

    def __init__(self, alpha):
        self.alpha = alpha
        self.box = None
        self.negatives = []
        self.mistakes = 0

    def extend_box(self, x):
        return [(min(low, c), max(high, c)) for (low, high), c in zip(self.box, x, strict=True)]

    def is_inside_box(self, x, box):
        return all(low <= c <= high for (low, high), c in zip(box, x, strict=True))

    def get_forced_label(self, x):
        if self.is_inside_box(x, self.box):
            return 1
        extended_box = self.extend_box(x)
        return 0 if any(self.is_inside_box(z, extended_box) for z in self.negatives) else None

    def is_coordinate_between(self, c, low, high, far):
        return far <= c < low or high < c <= far

    def is_witness(self, z, x, box):
        return any(
            self.is_coordinate_between(c, low, high, far)
            for c, (low, high), far in zip(z, box, x, strict=True)
        )

    def count_evidence(self, x):
        return sum(self.is_witness(z, x, self.box) for z in self.negatives)

    def reaches_threshold(self, evidence):
        return evidence >= self.alpha

    def predict(self, x):
        x = _convert_to_integers(x)
        if self.box is None:
            return 0
        if (label := self.get_forced_label(x)) is not None:
            return label
        return 0 if self.reaches_threshold(self.count_evidence(x)) else None

    def update(self, x, y):
        if y == 0:
            self.add_negative_example(_convert_to_integers(x))
        else:
            self.mistakes += self.predict(x) == 0
            self.add_positive_example(_convert_to_integers(x))

    def add_negative_example(self, x):
        self.negatives.append(x)

    def add_positive_example(self, x):
        self.box = [(c, c) for c in x] if self.box is None else self.extend_box(x)


def compute_cross_product(u, v):
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


def compute_dot_product(u, v):
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


class PlaneLearner:
    """An independent implementation of the learner `pair-votes` on half-planes.

    A point is three homogeneous integer coordinates (x·w, y·w, w). A pair has four labellings if and only if
    the points of the opposite label lie strictly on one side of the pair's line. `pairs[label]` holds those
    lines, oriented so that the points of the opposite label are on the positive side.
    """

    def __init__(self, alpha):
        self.alpha = alpha
        self.points = ([], [])
        self.pairs = [[], []]
        self.informative_points = ([], [])
        """By label, the points that were in the disagreement region. They determine the version space."""
        self.mistakes = 0

    def to_homogeneous_vector(self, x):
        w = lcm(x[0].denominator, x[1].denominator)
        return x[0].numerator * w // x[0].denominator, x[1].numerator * w // x[1].denominator, w

    def has_separating_line(self, ones, zeros):
        """Return whether a line strictly separates `ones` from `zeros`.

        For finite sets, this is equivalent to separation by a closed half-plane.
        """
        return _has_positive_side([*ones, *((-a, -b, -c) for a, b, c in zeros)])

    def get_forced_label(self, v):
        if not self.has_separating_line(self.informative_points[1], [v, *self.informative_points[0]]):
            return 1
        return (
            None
            if self.has_separating_line([v, *self.informative_points[1]], self.informative_points[0])
            else 0
        )

    def eliminates_pair(self, line, v):
        return compute_dot_product(line, v) <= 0

    def count_votes(self, v, label):
        return sum(self.eliminates_pair(line, v) for line in self.pairs[label])

    def reaches_threshold(self, votes):
        return votes > self.alpha

    def choose_label(self, votes):
        return int(votes[1] > votes[0]) if self.reaches_threshold(max(votes)) else None

    def predict(self, x):
        if not self.points[1]:
            return 0
        if not self.points[0]:
            return 1
        v = self.to_homogeneous_vector(x)
        if (label := self.get_forced_label(v)) is not None:
            return label
        return self.choose_label([self.count_votes(v, 0), self.count_votes(v, 1)])

    def update(self, x, y):
        v = self.to_homogeneous_vector(x)
        if self.is_unseen_point(v, y):
            if self.get_forced_label(v) is None:
                self.mistakes += self.predict(x) == 1 - y
                self.informative_points[y].append(v)
            self.add_point(v, y)

    def is_unseen_point(self, v, y):
        return v not in self.points[y]

    def add_point(self, v, y):
        others = self.points[1 - y]
        self.pairs[y] += self.list_pair_lines(v, self.points[y], others)
        self.points[y].append(v)
        if len(self.points[y]) == 1:
            self.pairs[1 - y] = [
                line for i, u in enumerate(others) for line in self.list_pair_lines(u, others[:i], [v])
            ]
        else:
            self.remove_pairs(v, 1 - y)

    def remove_pairs(self, v, label):
        self.pairs[label] = [line for line in self.pairs[label] if not self.eliminates_pair(line, v)]

    def list_pair_lines(self, v, partners, others):
        oriented_lines = (
            line
            for u in partners
            for line in (compute_cross_product(u, v), compute_cross_product(v, u))
            if others
        )
        return [line for line in oriented_lines if not any(self.eliminates_pair(line, z) for z in others)]


def _has_positive_side(vectors):
    """Return whether a vector g exists with g·v > 0 for every v in `vectors`.

    By Gordan's theorem, g exists unless the convex hull of `vectors` contains the origin. The
    Gilbert-Johnson-Keerthi iteration approaches the origin within the hull until it reaches the origin or a
    valid g.
    """
    simplex, nearest = vectors[:1], (*vectors[0], 1)
    while any(nearest[:3]):
        support_point = min(vectors, key=lambda v: compute_dot_product(nearest, v))
        if compute_dot_product(nearest, support_point) > 0:
            return True
        simplex, nearest = _find_nearest_face(support_point, simplex)
    return False


def _find_nearest_face(a, others):
    """Return the face at `a` of the simplex (`a`, `others`) nearest to the origin, and its nearest point.

    The point is in homogeneous coordinates (x, y, z, w).
    """
    negated = (-a[0], -a[1], -a[2])
    faces = [([a], (*a, 1))]
    edges = [(b[0] - a[0], b[1] - a[1], b[2] - a[2]) for b in others]
    for b, e in zip(others, edges, strict=True):
        along, length = compute_dot_product(negated, e), compute_dot_product(e, e)
        if 0 < along < length:
            faces.append(([a, b], (*(c * length + along * d for c, d in zip(a, e, strict=True)), length)))
    for i in range(len(others)):
        for j in range(i):
            normal = compute_cross_product(edges[i], edges[j])
            s, t, area = (
                compute_dot_product(compute_cross_product(negated, edges[j]), normal),
                compute_dot_product(compute_cross_product(edges[i], negated), normal),
                compute_dot_product(normal, normal),
            )
            if s > 0 and t > 0 and s + t < area:
                faces.append(
                    ([a, others[i], others[j]], (*(c * compute_dot_product(a, normal) for c in normal), area))
                )
    if len(others) == 3 and (
        volume := compute_dot_product(edges[0], compute_cross_product(edges[1], edges[2]))
    ):
        weights = [
            compute_dot_product(negated, compute_cross_product(edges[i - 2], edges[i - 1])) * volume
            for i in range(3)
        ]
        if min(weights) >= 0 and sum(weights) <= volume**2:
            return [], (0, 0, 0, 1)
    best = faces[0]
    for face in faces[1:]:
        if (
            compute_dot_product(face[1], face[1]) * best[1][3] ** 2
            < compute_dot_product(best[1], best[1]) * face[1][3] ** 2
        ):
            best = face
    return best
