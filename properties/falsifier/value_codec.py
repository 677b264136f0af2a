"""Encodes and decodes variable values as JSON data.

The sort selects the format; the class validates points.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from demur.counterexamples import field_codecs
from demur.counterexamples.json_io import to_json_value
from demur.counterexamples.rounds import decode_label
from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_rational
from demur.learners.classes import ConceptClass
from demur.learners.classes.base import parse_list
from demur.learners.distributions import Uniform, Weighted
from demur.learners.game import NO_TARGET
from demur.properties.adversaries.policy import Policy
from demur.properties.falsifier.derived_values import (
    compute_worst_adversary,
    decode_policy,
    encode_policy,
    find_best_attack,
)
from demur.properties.falsifier.variable_order import Plan, Values
from demur.properties.solver.noisy.adversary_spec import NamedAdversary, decode_named_adversary
from demur.symbolic.evaluation.conformance import conform_value
from demur.symbolic.evaluation.data import Table, is_class, is_concept, unwrap_option, wrap_option
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, Sort
from demur.symbolic.theories.game import D


def encode_values(plan: Plan, values: Values) -> dict[str, Any]:
    concepts = plan.get_concepts(values)
    # A value that an equation defines may be irrational, and is recomputed when it is decoded.
    stored_variables = [
        s.variable for s in plan.slots if s.equals is None or isinstance(values[s.variable], int | Fraction)
    ]
    return {v.value: to_json_value(_encode_value(values[v], v.sort, concepts)) for v in stored_variables}


def _encode_value(value: Any, sort: Sort, concepts: ConceptClass | None) -> Any:
    if isinstance(value, ConceptClass):
        return field_codecs.encode_class(value)
    if isinstance(value, Concept):
        return value.concepts.freeze_target(value.target)
    if isinstance(value, Table):
        keys, result = _get_key_sort(sort), sort.arguments[-1]
        entries = [
            [_encode_value(k, keys, concepts), _encode_value(v, result, concepts)] for k, v in value.entries
        ]
        return {"table": entries, "default": _encode_value(value.default, result, concepts)}
    if isinstance(value, Policy):
        return encode_policy(value)
    if isinstance(value, NamedAdversary):
        return value.strategy
    if isinstance(value, Uniform):
        return "uniform"
    if isinstance(value, Weighted):
        points = [_encode_value(x, sort.arguments[0], concepts) for x in value.points]
        return {"points": points, "weights": value.weights}
    if sort == BOOL:
        return int(value)
    if sort.has_constructor("List"):
        return [_encode_value(entry, sort.arguments[0], concepts) for entry in value]
    if sort.has_constructor("Pair") or sort.has_constructor("Tuple"):
        return [
            _encode_value(part, inner, concepts) for part, inner in zip(value, sort.arguments, strict=True)
        ]
    if sort.has_constructor("Option") and value is not None:
        content = _encode_value(unwrap_option(value), sort.arguments[0], concepts)
        return {"some": content} if sort.arguments[0].has_constructor("Option") else content
    if sort.has_constructor("Function"):
        raise InputError(
            f"the function {format_short_repr(value)} cannot be serialized. "
            "The hint must give a Table or a Concept."
        )
    return value


def _get_key_sort(sort: Sort) -> Sort:
    return sort.arguments[0] if len(sort.arguments) == 2 else Sort("Tuple", sort.arguments[:-1])


def decode_values(plan: Plan, data: Mapping[str, Any]) -> Values:
    """Return the values of the variables of `plan`, decoded from the JSON `data`.

    A variable that an equation defines, an attack or an adversary may be omitted, and is then computed. Raise
    `InputError` if a value is invalid.
    """
    optional = [
        slot.variable.value
        for slot in plan.slots
        if slot.equals is not None or slot.attack is not None or slot.losses
    ]
    names = [slot.variable.value for slot in plan.slots]
    with field_codecs.prefix_error_location("values"):
        field_codecs.check_keys(data, names, [name for name in names if name not in optional])
    values: Values = {}
    for slot in plan.slots:
        v = slot.variable
        with field_codecs.prefix_error_location(f"the value of {v.value}"):
            try:
                if v.value in data:
                    concepts = None if v.sort in (INT, REAL) else plan.get_concepts(values)
                    values[v] = _check_sort(
                        _decode_value(data[v.value], v.sort, plan.point, concepts), v.sort
                    )
                elif slot.equals is not None:
                    values[v] = plan.create_valuation(dict(values)).evaluate(slot.equals)
                elif slot.attack is not None:
                    values[v] = find_best_attack(plan, slot.attack, values)
                elif slot.losses:
                    values[v] = compute_worst_adversary(plan, slot.losses, values)
            except UndecidedError as reason:
                raise InputError(f"it cannot be computed: {reason}.") from None
    return values


def _check_sort(value: Any, sort: Sort) -> Any:
    try:
        return conform_value(value, sort)
    except ValueError:
        raise InputError(f"{format_short_repr(value)} is not a value of sort {sort}.") from None


def _decode_value(raw: Any, sort: Sort, point: Sort | None, concepts: ConceptClass | None) -> Any:
    def decode_part(data: Any, inner: Sort) -> Any:
        return _decode_value(data, inner, point, concepts)

    if concepts is not None and (sort.generic or (sort == point and sort not in (INT, REAL))):
        return concepts.point(raw)
    if sort == REAL:
        return parse_rational(raw)
    if sort == BOOL:
        return decode_label(raw)
    if sort == INT or sort.generic:
        if (number := parse_rational(raw)).denominator != 1:
            raise InputError(f"{format_short_repr(raw)} is not an integer.")
        return number.numerator
    if sort.has_constructor("List"):
        return tuple(decode_part(entry, sort.arguments[0]) for entry in parse_list(raw, "a list"))
    if sort.has_constructor("Pair") or sort.has_constructor("Tuple"):
        size = len(sort.arguments)
        return tuple(map(decode_part, parse_list(raw, f"a list of {size} values", size), sort.arguments))
    if sort.has_constructor("Option"):
        if raw is None:
            return None
        if sort.arguments[0].has_constructor("Option"):
            field_codecs.check_keys(raw, ("some",), ("some",))
            raw = raw["some"]
        return wrap_option(decode_part(raw, sort.arguments[0]))
    if is_class(sort) and not (isinstance(raw, Mapping) and "table" in raw):
        return field_codecs.decode_class(raw)
    if sort.has_constructor("Distribution"):
        if raw == "uniform":
            return field_codecs.decode_distribution(raw, concepts) if concepts else Uniform()
        field_codecs.check_keys(raw, ("points", "weights"), ("points", "weights"))
        return Weighted(decode_part(raw["points"], Sort("List", sort.arguments)), raw["weights"])
    if is_concept(sort) and concepts is not None and not isinstance(raw, Mapping):
        return Concept(concepts, concepts.parse_target(raw))
    if isinstance(raw, Mapping) and "name" in raw:
        return decode_policy(raw, concepts) if raw["name"] == "policy" else decode_named_adversary(raw)
    field_codecs.check_keys(raw, ("table", "default"), ("table", "default"))
    rows = Sort("List", (Sort("Pair", (_get_key_sort(sort), sort.arguments[-1])),))
    return Table(decode_part(raw["table"], rows), decode_part(raw["default"], sort.arguments[-1]))


def extract_scenario_values(plan: Plan, scenario: Scenario) -> dict[str, Any]:
    """Return the JSON data in `scenario` for F, target, f, D, T, H, S, x, y and the learner's parameters."""
    names = {slot.variable.value for slot in plan.slots}
    rounds = [[x, y] for x, y, _ in scenario.rounds]
    data: dict[str, Any] = {
        "F": field_codecs.encode_class(scenario.concepts),
        "f": {"table": [], "default": 0},
    }
    if {"H", "x"} <= names and rounds:
        data["x"], data["y"] = rounds.pop()
    data |= {"H": rounds, "S": [x for x, _ in rounds]}
    has_target = scenario.target is not NO_TARGET
    if "target" in names:
        data["target"] = (
            scenario.target if has_target else scenario.concepts.fit_target([r[:2] for r in scenario.rounds])
        )
    if scenario.distribution is not None:
        data["D"] = _encode_value(scenario.distribution, D.sort, scenario.concepts)
    if scenario.horizon is not None and not any(
        s.variable.value == "T" and s.equals is not None for s in plan.slots
    ):
        data["T"] = scenario.horizon
    if scenario.strategy is not None:
        data["adversary"] = data["peeker"] = scenario.strategy
    if scenario.learner is not None:
        parameters = scenario.learner.parameters
        data |= {"f" if name == "reference" else name: value for name, value in parameters.items()}
    return {name: to_json_value(value) for name, value in data.items() if name in names}
