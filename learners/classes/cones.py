"""Pointed cones of three-dimensional integer vectors. For homogeneous points, these are convex hulls."""

from bisect import bisect_left

from demur.learners.classes.halfspaces import Vector, compute_dot_product

type Cone = tuple[Vector, ...]
"""The edges of a cone, anticlockwise. A cone with fewer than three edges is degenerate."""


def compute_cross_product(u: Vector, v: Vector) -> Vector:
    """Return `u` × `v`: the line through two homogeneous points, or the intersection of two lines."""
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


def compute_side(line: Vector, v: Vector) -> int:
    return line[0] * v[0] + line[1] * v[1] + line[2] * v[2]


def _find_visible_face(cone: Cone, v: Vector) -> int | None:
    """Return i such that `v` is strictly outside the face of `cone` between edges i − 1 and i.

    Return None if `cone` contains `v`.
    """
    normal = compute_cross_product(v, cone[0])
    if compute_side(normal, cone[1]) < 0:
        return 1
    if compute_side(normal, cone[-1]) > 0:
        return 0
    low, high = 1, len(cone) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if compute_side(normal, cone[middle]) >= 0:
            low = middle
        else:
            high = middle
    return high if compute_side(compute_cross_product(cone[low], cone[high]), v) < 0 else None


def contains_vector(cone: Cone, v: Vector) -> bool:
    if len(cone) > 2:
        return _find_visible_face(cone, v) is None
    if len(cone) < 2:
        return cone == (v,)
    normal = compute_cross_product(*cone)
    return (
        not compute_side(normal, v)
        and compute_dot_product(compute_cross_product(cone[0], v), normal) >= 0
        and compute_dot_product(compute_cross_product(v, cone[1]), normal) >= 0
    )


def extend_cone(cone: Cone, v: Vector) -> Cone:
    """Return the conic hull of `cone` and `v`. `cone` must contain neither `v` nor −`v`."""
    if len(cone) < 2:
        return (*cone, v)
    if len(cone) > 2:
        i = _find_visible_face(cone, v)
        cone, start, stop = cone[i:] + cone[:i], 0, len(cone)
        while compute_side(compute_cross_product(cone[start], cone[start + 1]), v) <= 0:
            start += 1
        while compute_side(compute_cross_product(cone[stop - 2], cone[stop - 1]), v) <= 0:
            stop -= 1
        return (*cone[start:stop], v)
    if side := compute_side(compute_cross_product(*cone), v):
        return (*cone, v) if side > 0 else (v, *cone[::-1])
    return (cone[0], v) if contains_vector((cone[0], v), cone[1]) else (v, cone[1])


def find_tangent_edges(cone: Cone, v: Vector) -> Cone:
    """Return the edges of `cone` at which a plane through `v` is tangent to `cone`.

    `cone` must contain neither `v` nor −`v`. If `cone` has fewer than three edges, return `cone` unchanged.
    """
    if len(cone) < 3:
        return cone
    front, back = _find_visible_face(cone, v), _find_visible_face(cone, (-v[0], -v[1], -v[2]))
    assert front is not None and back is not None

    def find_tangent_edge(start: int, stop: int, sign: int) -> Vector:
        faces = range(start - len(cone), stop - len(cone) * (start < stop))
        offset = bisect_left(
            faces,
            True,
            key=lambda i: sign * compute_side(compute_cross_product(cone[i], cone[i + 1]), v) >= 0,
        )
        return cone[faces.start + offset]

    return find_tangent_edge(front, back, 1), find_tangent_edge(back, front, -1)
