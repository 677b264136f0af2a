"""The point samplers for trees: fans below the deepest positive, chains, and neighbours of earlier points."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from random import Random

from demur.learners.classes import Paths, Tree
from demur.learners.game import NO_TARGET
from demur.learners.types import Label, Point, Target
from demur.properties.generation.sampler import PointSampler

_MAX_STRIDE_DEPTH = 300
_MAX_NEGATIVE_CHAIN_LENGTH = 48


class RootedSampler(PointSampler, ABC):
    """The base sampler for trees. `virtual_root` is the parent of all roots and is not a point.

    `deepest_positive` is `virtual_root` until the first positive example.
    """

    virtual_root: Point
    deepest_positive: Point
    is_implicit = False
    """Whether all children of a node have equal subtrees, so that any child can be labelled 1."""
    _max_stride_depth = _MAX_STRIDE_DEPTH
    _reserves_spine = False
    """Whether a fan omits the spine child even without a target, so that more nodes remain unforced."""

    def __init__(self, concepts: Paths | Tree, rng: Random, target: Target) -> None:
        super().__init__(concepts, rng, target)
        # One long stride can exhaust a finite tree, so half of the games use only stride 1.
        self._strides = rng.choice(((1,), (1, 1, 2, 9, 40)))

    @abstractmethod
    def get_parent(self, node: Point) -> Point: ...

    @abstractmethod
    def iter_children(self, node: Point) -> Iterator[Point]:
        """Yield the children of `node`, smallest subtree first, since a negative forces its whole subtree."""

    @abstractmethod
    def draw_child(self, node: Point) -> Point | None: ...

    @abstractmethod
    def find_spine_child(self, node: Point) -> Point | None:
        """Return the child of `node` to label 1, or None if no child can be positive.

        With a target, that child lies on the target's path. Otherwise it is the child with the largest
        subtree among the children that are not forced to 0.
        """

    @abstractmethod
    def iter_widest_siblings(self) -> Iterator[Point]:
        """Yield the largest group of siblings, which may be infinite."""

    @abstractmethod
    def find_deep_node(self, depth: int) -> Point:
        """Return the leaf at the end of the chain of spine children. An implicit tree ends at `depth`."""

    def add_example(self, x: Point, y: Label) -> bool:
        if (was_open := super().add_example(x, y)) and y:
            self.deepest_positive = x
        return was_open

    def _is_deep_node(self, node: Point) -> bool:
        """Return whether `node` is a path longer than `_max_stride_depth`.

        Operations on a path take time linear in its length.
        """
        return isinstance(node, tuple) and len(node) > self._max_stride_depth

    def iter_unforced_children(self, node: Point) -> Iterator[Point]:
        return (
            child for child in self.iter_children(node) if self.version_space.get_forced_label(child) is None
        )

    def _draw_descendant(self, node: Point, steps: int) -> Point:
        for _ in range(steps):
            child = self.draw_child(node)
            if child is None:
                break
            node = child
        return self.draw_child(node) if node == self.virtual_root else node

    def _draw_step_count(self) -> int:
        return self.rng.choice((1, 1, 1, 1, 2, 2, 3, 6))

    def draw_any_point(self) -> Point:
        return self._draw_descendant(self.virtual_root, self._draw_step_count())

    def draw_nearby_point(self) -> Point:
        if (
            self.rng.random() < 0.5
            and (spine_child := self.find_spine_child(self.deepest_positive)) is not None
        ):
            return spine_child
        return self._draw_descendant(self.deepest_positive, self._draw_step_count())

    def draw_degenerate_point(self) -> Point:
        node = self.history[-1][0] if self.history and self.rng.random() < 0.5 else self.draw_repeated_point()
        for _ in range(self.rng.choice((0, 1, 1, 1, 2, 3, 8))):
            if node != self.virtual_root:
                node = self.get_parent(node)
        return self._draw_descendant(node, self.rng.choice((0, 0, 1, 1, 2)))

    def iter_cell_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield an infinite stream of random descendants of one node in the disagreement region."""
        base, depth = self.draw_unforced_point(), self._draw_step_count()
        while True:
            yield self._draw_descendant(base, self.rng.randint(1, depth))

    def iter_fan_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield the unforced children of `deepest_positive`, then recursively those of its spine child.

        If `label` is 1, yield a chain instead, since siblings cannot both be positive.
        """
        if label:
            yield from self.iter_chain_points(label, max_rounds)
            return
        base, extra_depth = self.deepest_positive, self.rng.choice((0,) * 7 + (1, 4))
        while base is not None and not self._is_resolved_node(base):
            reserved_child = (
                self.find_spine_child(base) if self.target is not NO_TARGET or self._reserves_spine else None
            )
            for child in self.iter_unforced_children(base):
                if child != reserved_child:
                    yield self._draw_descendant(child, extra_depth)
            base = reserved_child

    def _is_resolved_node(self, node: Point) -> bool:
        return (
            node not in (self.deepest_positive, self.virtual_root)
            and self.version_space.get_forced_label(node) is not None
        )

    def iter_chain_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield up to `max_rounds` nodes below `deepest_positive`: top-down if `label` is 1, else bottom-up.

        In that order, no label is forced by an earlier node of the branch.
        """
        stride = self.rng.choice(self._strides) if label else 1
        branch, node = [], self.deepest_positive
        for step in range(
            1, (max_rounds * stride if label else min(max_rounds, _MAX_NEGATIVE_CHAIN_LENGTH)) + 1
        ):
            if (node := self.find_spine_child(node)) is None:
                break
            if not label:
                branch.append(node)
            elif step % stride == 0 or self._is_deep_node(node) or self.find_spine_child(node) is None:
                yield node
        yield from reversed(branch)


class PathSampler(RootedSampler):
    concepts: Paths
    is_implicit = True

    def __init__(
        self, concepts: Paths, rng: Random, target: Target = NO_TARGET, span: int = _MAX_STRIDE_DEPTH
    ) -> None:
        super().__init__(concepts, rng, target)
        self._max_stride_depth = min(_MAX_STRIDE_DEPTH, 2 * span)
        self.virtual_root = self.deepest_positive = ()
        self._next_child_index: dict[Point, int] = {}
        """For each node, the lowest child index above all those that have been played."""

    def add_example(self, x: Point, y: Label) -> bool:
        self._next_child_index[x[:-1]] = max(self._next_child_index.get(x[:-1], 0), x[-1] + 1)
        return super().add_example(x, y)

    def iter_widest_siblings(self) -> Iterator[Point]:
        return self.iter_children(())

    def find_deep_node(self, depth: int) -> Point:
        return (0,) * min(self.concepts.depth or depth, depth)

    def get_parent(self, node: Point) -> Point:
        return node[:-1]

    def iter_children(self, node: Point) -> Iterator[Point]:
        if len(node) == self.concepts.depth:
            return iter(())
        arity = self.concepts.arity
        return (
            (*node, step) for step in (range(arity) if arity else count(self._next_child_index.get(node, 0)))
        )

    def draw_child(self, node: Point) -> Point | None:
        if len(node) == self.concepts.depth:
            return None
        return (*node, self.rng.randrange(self.concepts.arity or self._next_child_index.get(node, 0) + 2))

    def find_spine_child(self, node: Point) -> Point | None:
        if self.target is not NO_TARGET:
            target = self.target or ()
            return target[: len(node) + 1] if len(node) < len(target) else None
        return None if self._is_resolved_node(node) else next(self.iter_unforced_children(node), None)

    def iter_unforced_children(self, node: Point) -> Iterator[Point]:
        for child in self.iter_children(node):
            if self.version_space.get_forced_label(child) is None:
                yield child
            elif self._is_resolved_node(
                node
            ):  # Every child's label is forced, and there may be infinitely many.
                return


@lru_cache(maxsize=8)
def sort_children_by_size(tree: Tree) -> list[list[int]]:
    """Return the children of each node of `tree`, sorted by subtree size. The last entry lists the roots."""
    children: list[list[int]] = [[] for _ in range(len(tree.parents) + 1)]
    for node in sorted(tree.domain, key=lambda node: tree.get_span(node)[1] - tree.get_span(node)[0]):
        children[tree.parents[node]].append(node)
    return children


class TreeSampler(RootedSampler):
    concepts: Tree

    def __init__(self, concepts: Tree, rng: Random, target: Target = NO_TARGET) -> None:
        super().__init__(concepts, rng, target)
        self.virtual_root = self.deepest_positive = -1
        self._children = sort_children_by_size(concepts)
        self._reserves_spine = rng.random() < 0.75

    def draw_any_point(self) -> Point:
        return self.rng.randrange(len(self.concepts.parents))

    def iter_widest_siblings(self) -> Iterator[Point]:
        yield from max(self._children, key=len)

    def find_deep_node(self, depth: int) -> Point:
        node = self.virtual_root
        while (spine_child := self.find_spine_child(node)) is not None:
            node = spine_child
        return node

    def get_parent(self, node: Point) -> Point:
        return self.concepts.parents[node]

    def iter_children(self, node: Point) -> Iterator[Point]:
        return iter(self._children[node])

    def draw_child(self, node: Point) -> Point | None:
        return self.rng.choice(self._children[node]) if self._children[node] else None

    def find_spine_child(self, node: Point) -> Point | None:
        candidates = (child for child in reversed(self._children[node]) if self.get_forced_label(child) != 0)
        return next(candidates, None)
