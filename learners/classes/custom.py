"""The adapter for a user's concept class, which defines only a consistency test and candidate points."""

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from demur.internal.errors import InputError, UserCodeError
from demur.internal.rationals import format_short_repr, parse_integer, parse_rational
from demur.internal.user_code import call_user_code, enable_call_timeouts, get_display_name
from demur.learners.classes.base import ConceptClass, LiteralVersionSpace, VersionSpace, parse_list
from demur.learners.dimensions import vc_dimension
from demur.learners.types import Example, Label, Point, Sample, Target


class _ExampleTarget(tuple[Example, ...]):
    """A target defined by a tuple of examples.

    A point outside the examples gets its forced label, or else the label 0, which is then recorded in
    `space`.
    """

    space: VersionSpace | None = None

    @cached_property
    def labels(self) -> dict[Point, Label]:
        return dict(self)

    def __copy__(self) -> _ExampleTarget:
        clone = _ExampleTarget(self)
        clone.space = None if self.space is None else self.space.copy()
        return clone


@dataclass(frozen=True, eq=False)
class CustomClass(ConceptClass):
    """An adapter for any object with the methods `consistent(sample)` and `candidates(history)`.

    The object may also define `domain` (all of its points), `vc_dimension`, and `point(raw)` to validate a
    point.
    """

    kind = "custom"
    user_object: Any

    def __post_init__(self) -> None:
        enable_call_timeouts()
        if isinstance(self.user_object, type):
            object.__setattr__(self, "user_object", call_user_code(self.user_object))
        for name, argument in (("consistent", "sample"), ("candidates", "history")):
            if not callable(getattr(self.user_object, name, None)):
                raise UserCodeError(f"{self.name} has no method {name}({argument}). A class needs one.")
        if not self.consistent([]):
            raise UserCodeError(f"{self.name}.consistent([]) is false. A class needs at least one concept.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CustomClass) and self.user_object == other.user_object

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def name(self) -> str:
        return get_display_name(self.user_object)

    def consistent(self, sample: Sample) -> bool:
        # The user's method never receives a repeated point, with equal or with conflicting labels.
        labels = dict(sample)
        if len(labels) < len(sample) and any(labels[x] != y for x, y in sample):
            return False
        answer = call_user_code(self.user_object.consistent, (list(labels.items()),))
        if answer not in (True, False):
            raise UserCodeError(
                f"{self.name}.consistent returned {format_short_repr(answer)}. Return True or False."
            )
        return bool(answer)

    def candidates(self, history: Sample) -> Sequence[Point]:
        points = call_user_code(self.user_object.candidates, (list(history),))
        if not isinstance(points, Iterable):
            raise UserCodeError(
                f"{self.name}.candidates returned {format_short_repr(points)}. Return a list of points."
            )
        return list(
            dict.fromkeys([*map(_normalize_point, call_user_code(list, (points,))), *(x for x, _ in history)])
        )

    @cached_property
    def domain(self) -> tuple[Point, ...] | None:
        points = getattr(self.user_object, "domain", None)
        return (
            None
            if points is None
            else tuple(map(_normalize_point, parse_list(points, "a domain. Give a list of points")))
        )

    @property
    def has_known_vc_dimension(self) -> bool:
        return self.domain is not None or getattr(self.user_object, "vc_dimension", None) is not None

    @cached_property
    def vc_dimension(self) -> int:
        """The `vc_dimension` that `user_object` declares, or else the VC dimension computed on `domain`.

        Raises `InputError` if `user_object` defines neither attribute. `candidates` is not used, because it
        may omit a shattered set.
        """
        if not self.has_known_vc_dimension:
            raise InputError(
                f"the VC dimension of {self.name} is needed, and cannot be found without a domain. "
                "Give the class a vc_dimension attribute, or a finite domain."
            )
        declared = getattr(self.user_object, "vc_dimension", None)
        return (
            vc_dimension(self)
            if declared is None
            else parse_integer(declared, f"{self.name}.vc_dimension", 0)
        )

    @cached_property
    def _point_format(self) -> _PointFormat:
        return _PointFormat(self.domain or self.candidates([]))

    def point(self, raw: object) -> Point:
        x = self._point_format.normalize_point(raw)
        if check := getattr(self.user_object, "point", None):
            x = _normalize_point(call_user_code(check, (x,)))
        if self.domain is not None and x not in self.domain:
            raise InputError(
                f"{format_short_repr(raw)} is not a point of {self.name}. "
                f"Choose from {format_short_repr(self.domain)}."
            )
        return x

    def parse_target(self, raw: object) -> Target:
        description = (
            "a target of a user's class. Give the examples that determine it, as in [[3, 1], [5, 0]]"
        )
        pairs = (parse_list(pair, description, 2) for pair in parse_list(raw, description))
        return self.fit_target([(self.point(x), parse_integer(y, "a label", 0, 1)) for x, y in pairs])

    def label(self, target: Target, x: Point) -> Label:
        example_target = target if isinstance(target, _ExampleTarget) else self._propose_target(target)
        if x in example_target.labels:
            return example_target.labels[x]
        if example_target.space is None:
            example_target.space = self.create_version_space()
            for example in example_target:
                example_target.space.add(*example)
        if (forced := example_target.space.get_forced_label(x)) is None:
            example_target.space.restrict_to_label(x, 0)
        return forced or 0

    def freeze_target(self, target: Target) -> Target:
        space = target.space if isinstance(target, _ExampleTarget) else None
        if not isinstance(space, LiteralVersionSpace):
            return target
        return tuple(dict.fromkeys([*target, *space.examples]))

    def list_targets(self, points: Iterable[Point]) -> list[Target]:
        requested_points = tuple(points)
        return (
            list(self._all_targets)
            if requested_points == self.domain
            else super().list_targets(requested_points)
        )

    @cached_property
    def _all_targets(self) -> tuple[Target, ...]:
        return tuple(map(_ExampleTarget, self.iter_labellings(self.domain or ())))

    def _propose_target(self, sample: Sample) -> _ExampleTarget:
        if self.domain is not None:
            return _ExampleTarget(next(self.iter_labellings(self.domain, sample)))
        return _ExampleTarget(dict(sample).items())


class _PointFormat:
    """The types that `prototypes` have at each coordinate, to which other points are converted."""

    def __init__(self, prototypes: Sequence[Point]) -> None:
        self._is_empty = not prototypes
        self._keeps_strings = self._is_empty or any(isinstance(x, str) for x in prototypes)
        self._keeps_fractions = any(isinstance(x, Fraction) for x in prototypes)
        self._tuples = [x for x in prototypes if isinstance(x, tuple)]

    @cached_property
    def _coordinate_formats(self) -> list[_PointFormat]:
        length = max(map(len, self._tuples), default=0)
        return [_PointFormat([x[i] for x in self._tuples if i < len(x)]) for i in range(length)]

    @cached_property
    def _extra_format(self) -> _PointFormat:
        """The point format for a coordinate index beyond the length of every tuple prototype."""
        return self if self._is_empty else _PointFormat([c for x in self._tuples for c in x])

    def normalize_point(self, raw: Any) -> Point:
        """Return `raw` with lists converted to tuples, and numbers to the exact types of the prototypes.

        A string is parsed as a number if there is at least one prototype and no prototype is a string.
        """
        if type(raw) is int and not self._keeps_fractions:
            return raw
        if isinstance(raw, str):
            return raw if self._keeps_strings else self.normalize_point(parse_rational(raw))
        if isinstance(raw, numbers.Number):
            number = parse_rational(int(raw) if isinstance(raw, bool) else raw)
            stays_fraction = isinstance(raw, Fraction) if self._is_empty else self._keeps_fractions
            return number if stays_fraction or number.denominator != 1 else number.numerator
        parts = parse_list(raw, "a point. Use numbers, text, or lists of them")
        formats = chain(self._coordinate_formats, repeat(self._extra_format))
        return tuple(map(_PointFormat.normalize_point, formats, parts, strict=False))


_normalize_point = _PointFormat(()).normalize_point
