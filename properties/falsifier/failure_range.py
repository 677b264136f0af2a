"""Describes a false inequality: the range on which it holds, and the largest observed ratio of its sides."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain, groupby, islice

from demur.internal.cpu_limit import call_with_cpu_limit
from demur.internal.deadline import SearchTimeoutError
from demur.internal.long_numbers import format_rational
from demur.properties.falsifier.exhaustive import has_constant_cost
from demur.properties.falsifier.hints import Hints
from demur.properties.falsifier.roles import get_inequality_sides
from demur.properties.falsifier.value_strategies import enumerate_cases
from demur.properties.falsifier.variable_order import Plan, Slot, Values, build_plan
from demur.symbolic.reals import Real, UndecidedError, divide_reals
from demur.symbolic.syntax.printing import format_number
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, all_of, strip_cast, to_term

MAX_FAILURE_RANGE_SECONDS = 6.0
_SIZES = (2, 3, 4, 8)
_FAR_SCALES = tuple(10**exponent for exponent in (3, 6, 12, 24, 48, 96))
"""Scale factors, each the square of the previous factor, so that log log n grows by equal increments."""
_NEAR_SCALES = (2, 4, 8, 16)
"""Scale factors for statements whose cost grows with their numbers, such as those with sums."""
_MAX_SCALED_VARIABLES = 8


@dataclass(frozen=True)
class _Observation:
    """A case that satisfies the premises, the truth of the conclusion, and the values of its two sides."""

    values: Values
    truth: bool | None
    smaller_side: Real | None = None
    larger_side: Real | None = None

    @property
    def ratio(self) -> Real | None:
        """`smaller_side` / `larger_side`, or None unless `larger_side` is known to be positive."""
        with suppress(UndecidedError):
            if self.smaller_side is not None and self.larger_side is not None and self.larger_side > 0:
                return divide_reals(self.smaller_side, self.larger_side)
        return None


def describe_failure_range(
    statement: Statement, hints: Hints, witness: Values, seconds: float = MAX_FAILURE_RANGE_SECONDS
) -> str:
    """Return a description of the range on which `statement` is false, and of the ratio of its sides.

    Evaluate `witness`, small cases and then scaled cases, for at most `seconds` of CPU time. Return "" if the
    conclusion is not an inequality.
    """
    if (inequality_sides := get_inequality_sides(statement.conclusion)) is None:
        return ""
    plan = build_plan(statement, hints)
    free_slots = [slot for slot in plan.slots if slot.equals is None]
    has_one_integer = len(free_slots) == 1 and free_slots[0].variable.sort == INT
    case_count = max(1, round(1000 * hints.effort))
    if has_one_integer:
        cases = enumerate_cases(plan, case_count * 10 if has_constant_cost(statement) else case_count // 4)
    else:
        cases = islice((values for size in _SIZES for values in enumerate_cases(plan, size)), case_count)
    observations: list[_Observation] = []
    rays: list[list[_Observation]] = []

    def observe_rays() -> None:
        for ray in _generate_rays(plan, (_find_largest_ratio(observations) or observations[0]).values):
            rays.append([])
            _observe_cases(plan, inequality_sides, ray, rays[-1])

    is_complete = True
    for task in (
        partial(_observe_cases, plan, inequality_sides, chain([witness], cases), observations),
        observe_rays,
    ):
        try:
            call_with_cpu_limit(task, seconds / 2)
        except SearchTimeoutError:
            is_complete = False
        if not observations:
            break
    sentences = [
        _describe_ranges(free_slots[0].variable, observations) if has_one_integer else "",
        _describe_ratio(statement, inequality_sides[1], observations, rays, is_complete),
        "" if is_complete else "The search for the failure range reached its CPU time limit.",
    ]
    return " ".join(filter(None, sentences))


def _observe_cases(
    plan: Plan,
    inequality_sides: tuple[Term, Term],
    cases: Iterable[Values | None],
    results: list[_Observation],
) -> None:
    """Append an `_Observation` to `results` for each of `cases` that satisfies the premises of `plan`.

    Each observation has the values of `inequality_sides`, unless they cannot be evaluated.
    """
    premises = all_of(*plan.statement.premises)
    for values in cases:
        if (
            values is None
            or (valuation := plan.create_valuation(values)).decide_condition(premises) is not True
        ):
            continue
        truth = valuation.decide_condition(plan.statement.conclusion)
        try:
            results.append(_Observation(values, truth, *map(valuation.evaluate, inequality_sides)))
        except UndecidedError:
            results.append(_Observation(values, truth))


def _generate_rays(plan: Plan, start: Values) -> Iterator[Iterator[Values]]:
    """Yield sequences of cases that scale the numbers in `start` towards ±∞, 0 or a bound in `plan`.

    Yield nothing unless every free variable of `plan` is an integer or a real without a hint.
    """
    free_slots = [slot for slot in plan.slots if slot.equals is None]
    # Hints keep the values within what the claim's own code can evaluate.
    if not all(slot.variable.sort in (INT, REAL) and slot.hint is None for slot in free_slots):
        return
    scales = _FAR_SCALES if has_constant_cost(plan.statement) else _NEAR_SCALES

    def iter_scaled_cases(slots: Sequence[Slot], target: Fraction | float) -> Iterator[Values]:
        for scale in scales:
            values = dict(start)
            for v in (slot.variable for slot in slots):
                if isinstance(target, float):
                    values[v] = max(abs(start[v]), 1) * scale * (1 if target > 0 else -1)
                else:
                    values[v] = target + (start[v] - target) / Fraction(scale)
            with suppress(UndecidedError):
                yield plan.complete_values(values)

    reals = [slot for slot in free_slots if slot.variable.sort == REAL]
    for slot in free_slots[:_MAX_SCALED_VARIABLES]:
        bounds = [Fraction(0), slot.low, slot.high] if slot.variable.sort == REAL else []
        for target in dict.fromkeys([math.inf, -math.inf, *bounds]):
            if target is not None:
                yield iter_scaled_cases([slot], target)
    if len(free_slots) > 1:
        yield iter_scaled_cases(free_slots, math.inf)
    if len(reals) > 1:
        yield iter_scaled_cases(reals, Fraction(0))


def _find_largest_ratio(observations: Iterable[_Observation]) -> _Observation | None:
    largest, largest_ratio = None, None
    for observation in observations:
        with suppress(UndecidedError):
            if (ratio := observation.ratio) is not None and (largest_ratio is None or ratio > largest_ratio):
                largest, largest_ratio = observation, ratio
    return largest


def _has_negative_bound(observation: _Observation) -> bool:
    with suppress(UndecidedError):
        return observation.larger_side is not None and observation.larger_side < 0
    return False


def _has_diverging_ratio(ray: Sequence[_Observation]) -> bool:
    """Return whether the ratio of the inequality's sides appears to diverge along `ray`.

    The last three ratios must increase, the last ratio must exceed 1, and the last increment must exceed 0.9
    times the previous increment.
    """
    ratios = [ratio for observation in ray if (ratio := observation.ratio) is not None]
    if len(ratios) < 3:
        return False
    first, second, third = ratios[-3:]
    with suppress(UndecidedError):
        return third > 1 and second > first and 10 * (third - second) > 9 * (second - first)
    return False


def _describe_ranges(v: Term, observations: Sequence[_Observation]) -> str:
    if len(observations) < 2:
        return ""
    witness, *others = observations
    truths = sorted({observation.values[v]: observation.truth for observation in others}.items())
    truth_descriptions = {True: "holds", False: "fails", None: "is undecided"}
    parts = []
    for truth, run in groupby(truths, key=lambda entry: entry[1]):
        first, *rest = (n for n, _ in run)
        parts.append(
            f"{truth_descriptions[truth]} for {v.value} = {format_rational(first)}"
            + (f"..{format_rational(rest[-1])}" if rest else "")
        )
    ranges_text = ", ".join(parts if len(parts) <= 6 else [*parts[:3], "…", *parts[-2:]])
    if any(truth is False for _, truth in truths):
        return f"On the range searched it {ranges_text}."
    return (
        f"On the range searched it {ranges_text}, but it fails for {v.value} = {to_term(witness.values[v])}."
    )


def _describe_largest_value(observations: Sequence[_Observation], limit: Real) -> str:
    largest = limit
    for observation in observations:
        with suppress(UndecidedError):
            largest = largest if observation.smaller_side is None else max(largest, observation.smaller_side)
    if largest is limit:
        return ""
    return f"On the {len(observations):,} cases tried, the bounded side reaches {format_number(largest)}."


def _format_ratio(ratio: Real) -> str:
    """Format `ratio` for display.

    A rational `ratio` with a denominator below 1000, and any `ratio` of at least 10⁶, is passed to
    `format_number`. Other values are rounded up to four decimal digits.
    """
    if isinstance(ratio, int | Fraction) and ratio.denominator < 1000:
        return format_number(ratio)
    with suppress(UndecidedError):
        if ratio < 10**6:
            return f"about {math.ceil(float(ratio) * 10**4) / 10**4:.4f}"
    return format_number(ratio)


def _describe_ratio(
    statement: Statement,
    bound: Term,
    small_cases: Sequence[_Observation],
    rays: Sequence[Sequence[_Observation]],
    is_complete: bool,
) -> str:
    if any(v.sort.has_constructor("Function") for v in bound.free):
        return ""  # The larger side is not a bound, but another quantity of the learner.
    observations = [*small_cases, *chain.from_iterable(rays)]
    if (limit := strip_cast(bound)).op == "literal":
        return _describe_largest_value(observations, limit.value)
    for observation in observations:
        with suppress(UndecidedError):
            if (
                observation.smaller_side is not None
                and observation.larger_side is not None
                and observation.larger_side <= 0 < observation.smaller_side
            ):
                return f"No constant factor on {bound} makes it true, since that side is not always positive."
    largest = _find_largest_ratio(observations)
    if largest is None or largest.truth is not False or (ratio := largest.ratio) is None:
        return ""
    if ray := next(filter(_has_diverging_ratio, rays), None):
        last = _find_largest_ratio(ray)
        assert last is not None and last.ratio is not None
        location = ", ".join(f"{v.value} = {format_number(value)}" for v, value in last.values.items())
        growth = f"the ratio of the sides is {format_number(last.ratio)} at {location}, and still growing"
        return f"No constant factor on {bound} appears to work: {growth}.".replace("= ≈", "≈ ")
    prefix = f"On the {len(observations):,} cases tried"
    is_probed = (
        is_complete and has_constant_cost(statement) and any(len(ray) == len(_FAR_SCALES) for ray in rays)
    )
    # A larger factor makes a case with a negative bound worse, and a strict bound has no least factor.
    if (
        is_probed
        and statement.conclusion.op in ("<=", ">=")
        and not any(map(_has_negative_bound, observations))
    ):
        return f"{prefix}, the least factor on {bound} that works is {_format_ratio(ratio)}."
    return f"{prefix}, the ratio of the bounded side to {bound} reaches {_format_ratio(ratio)}."
