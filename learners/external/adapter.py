"""The adapter for a user's learner, which validates every prediction and provides a `copy` method."""

import functools
import inspect
import io
import numbers
import pickle
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

lazy import numpy

from demur.internal.errors import InputError, UserCodeError
from demur.internal.rationals import format_short_repr
from demur.internal.shared_pickle import get_shared_object, load_shared_pickle
from demur.internal.signatures import get_signature
from demur.internal.suggestions import format_unknown_name
from demur.internal.user_code import (
    CALL_TIMEOUT,
    call_user_code,
    enable_call_timeouts,
    format_definition_location,
    get_display_name,
    reset_print_limit,
)
from demur.learners.types import Label, Point, Prediction

type _Log = "tuple[_Log, tuple[Point, ...], Point, Label] | None"
"""A linked list of the rounds, newest first: the earlier rounds, the last query if any, x and y."""


@dataclass(frozen=True)
class UserLearner:
    """A factory of `BlackBox` instances that has the signature of the user's `constructor`."""

    constructor: Callable[..., Any]
    points: str = "exact"
    call_timeout: float = CALL_TIMEOUT

    def __post_init__(self) -> None:
        if self.points not in ("exact", "float"):
            raise InputError(format_unknown_name("kind of points", self.points, ("exact", "float")))
        if not callable(self.constructor):
            raise UserCodeError(
                f"the learner is an instance of {type(self.constructor).__name__}, but demur must "
                "create new instances. Give the class, or a function that builds a learner."
            )
        reset_print_limit()

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        try:
            return get_signature(self.constructor)
        except ValueError:  # An extension type may have no signature.
            return inspect.Signature()

    @property
    def __name__(self) -> str:
        return get_display_name(self.constructor)

    def __call__(self, **arguments: Any) -> BlackBox:
        enable_call_timeouts()
        return _wrap_learner(
            call_user_code(functools.partial(self.constructor, **arguments), (), self.call_timeout),
            self,
            arguments,
        )


def _wrap_learner(inner: Any, factory: UserLearner, arguments: dict[str, Any]) -> BlackBox:
    for method in ("predict", "update"):
        if isinstance(inner, type) or not callable(getattr(inner, method, None)):
            raise UserCodeError(
                f"{format_definition_location(factory.constructor)}: {factory.__name__} returned "
                f"{format_short_repr(inner)}, which is not an object with a method `{method}`. "
                "A learner needs predict(x) and update(x, y)."
            )
    return (_BlackBoxWithState if callable(getattr(inner, "state", None)) else BlackBox)(
        inner, factory, arguments
    )


class BlackBox:
    """An adapter that gives the user's learner `inner` the interface of a built-in learner.

    Its methods raise `UserCodeError` if `inner` raises, times out or returns an invalid value.
    """

    def __init__(self, inner: Any, factory: UserLearner, arguments: dict[str, Any]) -> None:
        self.inner = inner
        self._factory = factory
        self._arguments = arguments
        self._uses_floats = factory.points == "float"
        self._call_timeout = factory.call_timeout
        self._has_copy_method = callable(getattr(inner, "copy", None))
        self._is_picklable = True
        self._log: _Log = None
        self._last_query: tuple[Point, ...] = ()

    def predict(self, x: Point) -> Prediction:
        self._last_query = query = (x,)
        try:
            prediction = call_user_code(
                self.inner.predict, (to_float_array(x),) if self._uses_floats else query, self._call_timeout
            )
        except UserCodeError as error:
            raise self._add_point_context(x, error) from error.__cause__
        if prediction is None or (type(prediction) is int and 0 <= prediction <= 1):
            return prediction
        return self._parse_label(prediction, x)

    def update(self, x: Point, y: Label) -> None:
        try:
            call_user_code(
                self.inner.update, (to_float_array(x) if self._uses_floats else x, y), self._call_timeout
            )
        except UserCodeError as error:
            raise self._add_point_context(x, error) from error.__cause__
        if not self._has_copy_method:
            self._log, self._last_query = (self._log, self._last_query, x, y), ()

    def copy(self) -> BlackBox:
        """Return a copy made by `inner.copy()` if defined, else by pickling, else by replaying the history.

        Raise `UserCodeError` if `inner.copy()` does not return a new instance of the same class.
        """
        if self._has_copy_method:
            inner = call_user_code(self.inner.copy, (), self._call_timeout)
            if inner is self.inner or type(inner) is not type(self.inner):
                raise self._create_return_error(
                    self.inner.copy, format_short_repr(inner), "Return a new learner of the same class."
                )
        elif self._is_picklable:
            try:
                inner = _PickleCopier(self._arguments).copy(self.inner)
            except Exception:  # Replay works whatever makes pickling fail.
                self._is_picklable = False
                return self._replay_history_on_new_learner()
        else:
            return self._replay_history_on_new_learner()
        clone = object.__new__(type(self))
        clone.__dict__.update(self.__dict__, inner=inner)
        return clone

    def compute_fingerprint(self) -> Hashable | None:
        """Return a hashable key built from the pickle of `inner`, or None if pickling fails.

        Equal keys imply equal learner data.
        """
        copier = _PickleCopier(self._arguments)
        try:
            copier.dump(self.inner)
        except Exception:
            return None
        return copier.file.getvalue(), tuple(copier.objects)

    def _replay_history_on_new_learner(self) -> BlackBox:
        rounds, log = [], self._log
        while log:
            rounds.append(log[1:])
            log = log[0]
        clone = self._factory(**self._arguments)
        clone._is_picklable = False
        for query, x, y in reversed(rounds):
            if query:  # `update` may use state that `predict` has stored.
                clone.predict(*query)
            clone.update(x, y)
        if self._last_query:
            clone.predict(*self._last_query)
        return clone

    def _parse_label(self, prediction: Any, x: Point) -> Label:
        numpy = sys.modules.get("numpy")
        value = (
            prediction.item()
            if numpy and isinstance(prediction, numpy.generic | numpy.ndarray) and prediction.size == 1
            else prediction
        )
        if isinstance(value, numbers.Integral) and value in (0, 1):
            return int(value)
        # −1 may mean label 0 or an abstention, and 1.0 may be a score, so both are rejected as ambiguous.
        raise self._add_point_context(
            x,
            self._create_return_error(
                self.inner.predict, format_short_repr(prediction), "Return 0, 1, or None to abstain."
            ),
        )

    def _create_return_error(self, method: Any, returned: str, advice: str) -> UserCodeError:
        return UserCodeError(
            f"{format_definition_location(method)}: {get_display_name(method)} returned {returned}. {advice}"
        )

    def _add_point_context(self, x: Point, error: UserCodeError) -> UserCodeError:
        hint = ""
        if (
            isinstance(error.__cause__, TypeError | AttributeError)
            and not self._uses_floats
            and "numpy" in sys.modules
        ):
            hint = " If it expects NumPy arrays, add --points float."
        return UserCodeError(f"{error} The point was {format_short_repr(x)}.{hint}")

    def __getattr__(self, name: str) -> Any:
        """Forward `name` to `inner`, so that a user's invariant or potential can read its attributes."""
        if name.startswith("__") or name in ("inner", "state"):
            raise AttributeError(name)
        return getattr(self.inner, name)


class _BlackBoxWithState(BlackBox):
    def state(self) -> Hashable:
        state: Hashable = call_user_code(self.inner.state, (), self._call_timeout)
        try:
            hash(state)
        except TypeError:
            advice = "Return something hashable, such as tuples and frozensets."
            raise self._create_return_error(self.inner.state, format_short_repr(state), advice) from None
        return state


class _PickleCopier(pickle.Pickler):
    """A pickler that makes deep copies, but shares code, fractions, `concepts` and `distribution`."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file, pickle.HIGHEST_PROTOCOL)
        self.shared_ids = (id(arguments.get("concepts")), id(arguments.get("distribution")))
        self.objects: list[Any] = []

    def copy(self, original: Any) -> Any:
        self.dump(original)
        return load_shared_pickle(self.file.getvalue(), self.objects)

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if kind is not Fraction:
            if obj is get_shared_object or not (
                isinstance(obj, type | FunctionType | ModuleType) or id(obj) in self.shared_ids
            ):
                return NotImplemented
            # A shared closure or local class would let the copy modify the original's variables.
            if _has_private_state(obj):
                raise pickle.PicklingError("a closure cannot be copied")
        self.objects.append(obj)
        return get_shared_object, (len(self.objects) - 1,)


def _has_private_state(code: Any) -> bool:
    if "<locals>" not in getattr(code, "__qualname__", ""):
        return False
    members = vars(code).values() if isinstance(code, type) else [code]
    return any(
        set(member.__code__.co_freevars) - {"__class__"} or (member is code and member.__defaults__)
        for member in members
        if isinstance(member, FunctionType)
    )


def to_float_array(x: Point) -> Any:
    """Return `x` as a new 1-D float64 array. Raise `InputError` if a coordinate is not exactly a float64."""

    floats = _to_exact_floats(x)
    if floats is None:
        raise InputError(
            f"the point {format_short_repr(x)} has no exact float64 form, so it would be rounded. "
            "With --points float, use coordinates such as 3/8, whose denominator is a power of 2."
        )
    return numpy.array(floats)


def is_float_representable(x: Point) -> bool:
    """Return whether every coordinate of `x` is exactly a float64, as `--points float` requires."""
    return _to_exact_floats(x) is not None


def _to_exact_floats(x: Point) -> list[float] | None:
    floats = []
    try:
        for number in x if isinstance(x, tuple) else (x,):
            ratio = number.as_integer_ratio()
            floats.append(ratio[0] / ratio[1])
            if floats[-1].as_integer_ratio() != ratio:
                return None
    except OverflowError, AttributeError:
        return None
    return floats
