"""Lemmas about every configuration of points on the line, and in the plane.

demur check examples/geometry.py
"""

from demur.language import *

a, b, c = variables("a b c", REAL)
history = on_points_of(thresholds)(H)
in_order = [a >= 0, a <= b, b <= c, c <= 1]


def gap_free(concepts):
    """Return the statement that the disagreement region of `concepts` is convex."""
    ends = [disagrees(concepts, history, a), disagrees(concepts, history, c)]
    return statement([*in_order, *ends], disagrees(concepts, history, b))


claim("line/thresholds", gap_free(thresholds), expect="proved")
claim("line/intervals", gap_free(intervals), expect="refuted")

p, q, r, s = variables("p q r s", PLANE)
h = on_points_of(halfplanes)(f)

claim(
    "plane/convex",
    given=[halfplanes(h), h(p), h(q), h(r), in_triangle(s, p, q, r)],
    then=h(s),
    expect="proved",
)
claim(
    "plane/no-crossing",
    given=[halfplanes(h), h(p), h(q), ~h(r)],
    then=~segments_meet(p, q, r, s),
    repair=claim(
        "plane/no-crossing/repaired",
        given=[halfplanes(h), h(p), h(q), ~h(r), ~h(s)],
        then=~segments_meet(p, q, r, s),
        expect="proved",
    ),
    expect="refuted",
)
