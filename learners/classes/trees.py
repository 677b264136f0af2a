"""Classes of root paths: in an explicit forest, and in the implicit tree of integer tuples."""

import marshal
from abc import abstractmethod
from array import array
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from typing import Any, Self

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_integer
from demur.internal.sorted_set import SortedSet
from demur.learners.classes.base import ConceptClass, VersionSpace, parse_list
from demur.learners.classes.identity_cache import cache_last_result
from demur.learners.types import Label, Point, Prediction, Sample, Target

MAX_LISTED_NODES = 200_000
MAX_DEPTH = 1_000_000

type Span = tuple[Any, Any]
"""A subtree, as the half-open range of its positions in preorder. Its root is at the first position."""


class RootPaths(ConceptClass):
    """A class whose concepts label one node and its ancestors 1. The target None labels every node 0."""

    has_fast_learners = is_tree_ordered = True

    @abstractmethod
    def iter_ancestors(self, x: Point) -> Iterator[Point]:
        """Yield the proper ancestors of `x`, deepest first."""

    @abstractmethod
    def get_span(self, x: Point | None) -> Span:
        """Return the preorder range of the subtree of `x`, or of the virtual root if `x` is None."""

    @abstractmethod
    def get_span_stop(self, start: Any) -> Any:
        """Return the end of the span of the subtree whose root is at position `start`."""

    def create_position_set(self) -> SortedSet:
        """Return an empty sorted set for preorder positions."""
        return SortedSet()

    @property
    def vc_dimension(self) -> int:
        return 1

    def parse_target(self, raw: object) -> Target:
        return None if raw is None else self.point(raw)

    def create_version_space(self) -> TreeSpace:
        return TreeSpace(self)


@dataclass(frozen=True)
class Tree(RootPaths):
    """The root paths of an explicit forest with the nodes 0..n-1. The parent of a root is -1."""

    kind = "tree"
    has_indexed_points = True
    parents: tuple[int, ...] = field(
        metadata={"metavar": "N,...", "help": "The parent of each node of a tree; -1 marks a root."}
    )

    def __post_init__(self) -> None:
        raw = parse_list(self.parents, "a list of parents. Give one for each node, as in [-1, 0, 0]")
        if not raw:
            raise InputError("a tree has no nodes. Give at least one parent; a root has -1.")
        parents = tuple(parse_integer(parent, "a parent in this tree", -1, len(raw) - 1) for parent in raw)
        object.__setattr__(self, "parents", parents)
        starts, _ = self._euler_tour
        if (unreachable_node := starts.index(0)) < len(parents):
            raise InputError(
                f"node {unreachable_node} has no root: its ancestors form a cycle. Set one parent to -1."
            )

    @cached_property
    def _euler_tour(self) -> tuple[Sequence[int], Sequence[int]]:
        """The arrays (`starts`, `stops`): node x spans [`starts[x]`, `stops[starts[x]]`) in preorder.

        Node -1 is the virtual root, at position 0.
        """
        size = len(self.parents)
        first_child, sibling = [-1] * (size + 1), [-1] * size
        for node, parent in enumerate(self.parents):
            sibling[node], first_child[parent] = first_child[parent], node
        starts, stops = array("i", [0]) * (size + 1), array("i", [0]) * (size + 1)
        position, stack = 1, [-1]
        while stack:
            if (child := first_child[stack[-1]]) == -1:
                stops[starts[stack.pop()]] = position
            else:
                first_child[stack[-1]], starts[child] = sibling[child], position
                stack.append(child)
                position += 1
        return starts, stops

    def get_span(self, x: Point | None) -> Span:
        starts, stops = self._euler_tour
        start = 0 if x is None else starts[x]
        return start, stops[start]

    def iter_ancestors(self, x: Point) -> Iterator[Point]:
        while (x := self.parents[x]) != -1:
            yield x

    def get_span_stop(self, start: Any) -> Any:
        return self._euler_tour[1][start]

    def create_position_set(self) -> SortedSet:
        return SortedSet(packed=True)

    @cached_property
    def domain(self) -> tuple[int, ...]:
        return tuple(range(len(self.parents)))

    def point(self, raw: object) -> int:
        return parse_integer(raw, "a node of this tree", 0, len(self.parents) - 1)

    def label(self, target: Target, x: Point) -> Label:
        starts, stops = self._euler_tour
        return 1 if target is not None and starts[x] <= starts[target] < stops[starts[x]] else 0

    def candidates(self, history: Sample) -> Sequence[Point]:
        return self.domain

    def _propose_target(self, sample: Sample) -> Target:
        return max((x for x, y in sample if y), key=self.get_span, default=None)


@dataclass(frozen=True)
class Paths(RootPaths):
    """The root paths of the tree whose nodes are non-empty integer tuples and whose ancestors are prefixes.

    If given, `arity` is an exclusive bound on the entries and `depth` is the maximum length. With
    `leaves_only`, the concepts are the paths of length `depth`: the class of the paper's Theorem 1.
    """

    kind = "paths"
    arity: int | None = field(
        default=None, metadata={"metavar": "N", "help": "Children of each node of `paths`."}
    )
    depth: int | None = field(default=None, metadata={"metavar": "N", "help": "Depth of `paths`."})
    leaves_only: bool = field(
        default=False, metadata={"metavar": "BOOL", "help": "Only full paths are concepts."}
    )

    def __post_init__(self) -> None:
        if self.arity is not None:
            object.__setattr__(self, "arity", parse_integer(self.arity, "arity", 1))
        if self.depth is not None:
            object.__setattr__(self, "depth", parse_integer(self.depth, "depth", 1, MAX_DEPTH))
        if not isinstance(self.leaves_only, bool):
            raise InputError(f"leaves_only must be true or false, not {format_short_repr(self.leaves_only)}.")
        if self.leaves_only and (self.depth is None or (self.arity or 0) < 2):
            raise InputError(
                "leaves_only needs a tree with leaves. Give a depth, and an arity of at least 2."
            )

    @staticmethod
    @cache_last_result
    def get_span(x: Point | None) -> Span:
        # After a five-byte header, marshal encodes the integers in a prefix-free code that never starts
        # with 0xff. So a subtree is contiguous in byte order, and bytes compare much faster than tuples.
        start = marshal.dumps(x or (), 2)[5:]
        return start, start + b"\xff"

    def iter_ancestors(self, x: Point) -> Iterator[Point]:
        return (x[:length] for length in range(len(x) - 1, 0, -1))

    def get_span_stop(self, start: Any) -> Any:
        return start + b"\xff"

    @cached_property
    def domain(self) -> tuple[Point, ...] | None:
        if self.arity is None or self.depth is None:
            return None
        entry_count = 0
        for length in range(1, self.depth + 1):
            entry_count += self.arity**length * (length if self.arity == 1 else 1)
            if entry_count > MAX_LISTED_NODES:
                return None
        return tuple(x for length in range(self.depth) for x in product(range(self.arity), repeat=length + 1))

    def point(self, raw: object) -> tuple[int, ...]:
        steps = parse_list(raw, "a path. Give a list of integers, as in [0, 2]")
        if not steps:
            raise InputError("the empty path is not a point. Give at least one step.")
        if self.depth is not None and len(steps) > self.depth:
            raise InputError(
                f"{format_short_repr(raw)} is deeper than the tree. Give at most {self.depth} steps."
            )
        minimum, maximum = (None, None) if self.arity is None else (0, self.arity - 1)
        return tuple(parse_integer(step, "a step of a path", minimum, maximum) for step in steps)

    def parse_target(self, raw: object) -> Target:
        target = super().parse_target(raw)
        if self.leaves_only and len(target or ()) != self.depth:
            raise InputError(
                f"{format_short_repr(raw)} is not a leaf. With leaves_only a target has {self.depth} steps."
            )
        return target

    def label(self, target: Target, x: Point) -> Label:
        return 1 if target is not None and target[: len(x)] == x else 0

    def candidates(self, history: Sample) -> Sequence[Point]:
        seen_nodes: dict[Point, None] = {}
        for x, _ in history:
            while x and x not in seen_nodes:
                seen_nodes[x] = None
                x = x[:-1]
        new_children = (
            next((*node, step) for step in count() if (*node, step) not in seen_nodes)
            for node in ((), *seen_nodes)
            if len(node) != self.depth
        )
        return [*seen_nodes, *(x for x in new_children if x[-1] != self.arity)]

    def _propose_target(self, sample: Sample) -> Target:
        deepest = max((x for x, y in sample if y), key=len, default=None)
        if not self.leaves_only:
            return deepest
        assert self.arity is not None
        negatives = {x for x, y in sample if not y}
        stack = [iter([deepest or ()])]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif node not in negatives:
                if len(node) == self.depth:
                    return node
                stack.append(map(node.__add__, zip(range(self.arity))))
        return (0,) * (self.depth or 0)

    def create_version_space(self) -> TreeSpace:
        return _LeafSpace(self) if self.leaves_only else TreeSpace(self)


class TreeSpace(VersionSpace):
    """The version space of root paths: the paths that end in `top` and outside every subtree in `_cuts`.

    `top` is the subtree of the deepest node whose label is forced to 1.
    """

    __slots__ = ("_cuts", "_tree", "top")

    def __init__(self, tree: RootPaths) -> None:
        self._tree = tree
        self.top = tree.get_span(None)
        self._cuts = tree.create_position_set()

    def get_forced_label(self, x: Point) -> Prediction:
        start, stop = self._tree.get_span(x)
        low, high = self.top
        if not low < start < high:
            return 1 if start <= low < stop else 0
        cut = self._cuts.find_floor(start)
        return 0 if cut is not None and start < self._tree.get_span_stop(cut) else None

    def compute_restriction(self, x: Point, y: Label) -> tuple[Span, Span | None]:
        """Return the new `top`, and the removed subtree or None, after labelling `x` as `y`.

        `x` must be in the disagreement region.
        """
        span = self._tree.get_span(x)
        return (span, None) if y else (self.top, span)

    def restrict_to_label(self, x: Point, y: Label) -> None:
        top, cut = self.compute_restriction(x, y)
        if cut is not None:
            self._cuts.add(*cut)
        if top is not self.top:
            self.top = top
            self._cuts.retain_range(*top)

    def copy(self) -> Self:
        clone = object.__new__(type(self))
        clone._tree, clone.top, clone._cuts = self._tree, self.top, self._cuts.copy()
        return clone

    def get_state_key(self) -> Hashable:
        return self.top[0], self._cuts.to_tuple()


class _LeafSpace(TreeSpace):
    """The version space for `leaves_only`, where every concept ends at a leaf.

    A node is negative once all its children are, and the last remaining child of a positive is positive.
    """

    __slots__ = ("_arity", "_deepest", "_removed_child_counts")

    def __init__(self, tree: Paths) -> None:
        super().__init__(tree)
        self._arity = tree.arity or 0
        self._deepest: Point = ()
        self._removed_child_counts: dict[Point, int] = {}

    def _propagate_label(self, x: Point, y: Label) -> tuple[Point, Point | None]:
        removed_counts, cut = self._removed_child_counts, None
        if not y:
            while removed_counts.get(x[:-1]) == self._arity - 1:
                x = x[:-1]
            x, cut = self._deepest, x
        while removed_counts.get(x, 0) + (cut is not None and cut[:-1] == x) == self._arity - 1:
            children = ((*x, step) for step in range(self._arity))
            x = next(child for child in children if child != cut and self.get_forced_label(child) is None)
        return x, cut

    def compute_restriction(self, x: Point, y: Label) -> tuple[Span, Span | None]:
        deepest, cut = self._propagate_label(x, y)
        top = self.top if deepest is self._deepest else self._tree.get_span(deepest)
        return top, cut and self._tree.get_span(cut)

    def restrict_to_label(self, x: Point, y: Label) -> None:
        deepest, cut = self._propagate_label(x, y)
        super().restrict_to_label(x, y)
        self._deepest = deepest
        if cut is not None:
            self._removed_child_counts[cut[:-1]] = self._removed_child_counts.get(cut[:-1], 0) + 1

    def copy(self) -> Self:
        clone = super().copy()
        clone._arity, clone._deepest, clone._removed_child_counts = (
            self._arity,
            self._deepest,
            self._removed_child_counts.copy(),
        )
        return clone
