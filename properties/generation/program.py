"""Programs: short lists of moves that can be drawn at random and expand into thousands of rounds."""

from dataclasses import dataclass

from demur.learners.types import Label

MOVE_KINDS = ("anywhere", "open", "cell", "fan", "chain", "tie", "repeat", "edge", "nature")
"""The kinds of move, and the points that each one plays.

anywhere  any cell of the history's arrangement
open      a point whose label is not forced yet
cell      a burst in one cell
fan       a burst of points that do not force one another: siblings, an antichain, a convex arc
chain     each point a step beyond the last: down a path, or along a ray
tie       a point that is degenerate with the history: an ancestor, a shared coordinate, collinear
repeat    a point that was seen before
edge      the nearest point on a ray at which the learner predicts the wrong label
nature    nature's draws
"""

GRIDS = ("whole", "fine", "thirds", "tiny", "far")
"""The coordinate scalings. Floats cannot represent the points of `thirds`, `tiny` and `far` exactly."""


@dataclass(frozen=True)
class Move:
    """Up to `count` rounds on points of the kind `place`, labelled `label` wherever that is consistent.

    Before each round the adversary queries the learner on `looks` points, starting with the planned one. With
    `strikes`, it plays a queried point on which it can force a mistake; with `once`, that ends the move. The
    field names are the documented keys of a stored program.
    """

    place: str
    count: int = 1
    label: Label = 0
    looks: int = 0
    strikes: bool = False
    once: bool = False


@dataclass(frozen=True)
class Program:
    """The `opening` moves, followed by repetitions of `loop`. `seed` determines the choice of points."""

    opening: tuple[Move, ...] = ()
    loop: tuple[Move, ...] = ()
    span: int = 1 << 20
    grid: str = "whole"
    seed: int = 0
