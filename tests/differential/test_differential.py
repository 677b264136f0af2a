"""Compares the evaluator, the kernel and the search with naive semantics, on generated statements.

Statement i depends only on the seed i. For a long run, set DEMUR_FUZZ_SECONDS (for each test) and
DEMUR_FUZZ_SEED (the first seed).
"""

import itertools
import os
import re
import time
from collections import Counter
from contextlib import suppress
from random import Random

from differential.naive_semantics import TooLargeError, decode_value, generate_data
from differential.statement_generator import VARIABLE_SORTS, StatementGenerator, generate_statement

import demur
from demur import language
from demur.learners.classes import Finite
from demur.learners.distributions import Weighted
from demur.symbolic import kernel
from demur.symbolic.evaluation.evaluator import Valuation

DEFAULT_DOMAIN_SIZE = 4
MODEL_COUNT = 20
DEFAULT_DATA = {name: generate_data(Random(0), sort, [0], 1) for name, sort in VARIABLE_SORTS.items()}


def iter_seeds(default_count):
    first = int(os.environ.get("DEMUR_FUZZ_SEED", 0))
    if "DEMUR_FUZZ_SECONDS" not in os.environ:
        return range(first, first + default_count)
    end = time.monotonic() + float(os.environ["DEMUR_FUZZ_SECONDS"])
    return itertools.takewhile(lambda seed: time.monotonic() < end, itertools.count(first))


def convert_data(data, sort):
    """Convert `data`, in the format of a stored counterexample, to demur's value of `sort`."""
    match sort:
        case ("Pair" | "List", *_):
            return tuple(tuple(part) if isinstance(part, list) else part for part in data)
        case ("Distribution", _):
            return Weighted(data["points"], data["weights"])
        case ("Class", _) if "concepts" in data:
            return Finite(tuple(data["concepts"]))
        case ("Concept" | "Class", _):
            return language.Table(tuple(map(tuple, data["table"])), data["default"])
    return data


def list_names(*expressions):
    return sorted({v.value for expression in expressions for v in expression.term.free})


def generate_model(rng, names):
    points = list(range(rng.randint(1, 3)))
    return {name: generate_data(rng, VARIABLE_SORTS[name], points, 2, True) for name in names}, len(points)


def evaluate_statement_naively(premises, conclusion, data, domain_size):
    """Return whether `premises` imply `conclusion` on `data`, using `DEFAULT_DATA` for absent variables."""
    env = {name: decode_value(value, VARIABLE_SORTS[name]) for name, value in (DEFAULT_DATA | data).items()}
    env["domain"] = list(range(domain_size))
    return not all(premise.evaluate(env) for premise in premises) or bool(conclusion.evaluate(env))


def list_possible_truth_values(premises, conclusion, data, domain_size):
    """Return whether `premises` imply `conclusion` on `data`, as a list with one entry per domain size.

    The sizes are `domain_size` and, if the statement calls `get_successor`, `domain_size` + 4.
    """
    leaves_domain = any("get_successor" in str(expression.term) for expression in (*premises, conclusion))
    sizes = [domain_size, domain_size + 4][: 1 + leaves_domain]
    return [evaluate_statement_naively(premises, conclusion, data, size) for size in sizes]


def test_the_evaluator_agrees_with_naive_semantics():
    counts = Counter()
    for seed in iter_seeds(600):
        rng = Random(seed)
        premises, conclusion = generate_statement(rng)
        formula = language.implies(language.all_of(*(p.term for p in premises)), conclusion.term)
        for by_definition in (False, False, True):
            data, size = generate_model(rng, list_names(*premises, conclusion))
            values = {v: convert_data(data[v.value], VARIABLE_SORTS[v.value]) for v in formula.free}
            truth = Valuation(values, tuple(range(size)), by_definition).decide_condition(formula)
            with suppress(TooLargeError):
                expected = list_possible_truth_values(premises, conclusion, data, size)
                assert truth is None or truth in expected, f"seed {seed}: {formula} on {data}"
                counts[truth] += 1
    print(counts)
    assert min(counts[True], counts[False]) > counts.total() / 10


def test_the_kernel_computes_only_true_formulas():
    counts = Counter()
    for seed in iter_seeds(400):
        rng = Random(seed)
        formula = StatementGenerator(rng, "").generate_generic_call(2)
        for claimed in (True, False):
            step = kernel.compute("generated", formula.term if claimed else ~formula.term)
            is_accepted = kernel.find_step_error(step) is None
            counts[is_accepted] += 1
            for size in (1, 2) if is_accepted else ():
                with suppress(TooLargeError):
                    assert evaluate_statement_naively([], formula, {}, size) == claimed, (
                        f"seed {seed}: {step}"
                    )
    print(counts)
    assert counts[True] > counts.total() / 10


def generate_model_in_scope(rng, names, scope):
    """Return random (data, domain size) for the variables `names`, within the `scope` of a verdict.

    `scope` is the text of a `bounded` verdict. Return None if a range in `scope` starts at a fraction.
    """

    def find_number(pattern, default):
        return int(match[1]) if (match := re.search(pattern, scope)) else default

    if class_size := find_number(r"classes on up to (\d+)", 0):
        domain_size = point_count = rng.randint(1, class_size)
    else:
        domain_size, point_count = DEFAULT_DOMAIN_SIZE, find_number(r"points among (\d+)", 1)
    data = {}
    for name in names:
        size = find_number(rf"\b{name} (?:within|of length up to|with weights [a-z ]+) (\d+)", 1)
        is_unrestricted = VARIABLE_SORTS[name][0] == "Concept" and f"any {name}" in scope
        points = list(range(domain_size if is_unrestricted else point_count))
        data[name] = generate_data(rng, VARIABLE_SORTS[name], points, size, "non-empty" not in scope)
        if start := find_number(rf"\b{name} (?:within \d+ of|in steps [^;]* from) (-?\d+)\b(?!/)", 0):
            data[name] += start
    return None if re.search(r"from -?\d+/", scope) else (data, domain_size)


def complete_witness(rng, data, names, premises, domain_size):
    """Return `data` with the variables that it omits because an equation in `premises` determines them.

    Raise `TooLargeError` if no random values of those variables satisfy `premises`.
    """
    omitted_names = [name for name in names if name not in data]
    if not omitted_names:
        return data
    contradiction, points = premises[0]._replace(evaluate=lambda env: False), list(range(domain_size))
    for _ in range(500):
        completed = data | {
            name: generate_data(rng, VARIABLE_SORTS[name], points, 2) for name in omitted_names
        }
        if not evaluate_statement_naively(premises, contradiction, completed, domain_size):
            return completed
    raise TooLargeError


def check_result(rng, result, premises, conclusion):
    """Assert that the verdict of `result` is consistent with the naive semantics of the statement.

    The statement is that `premises` imply `conclusion`. `rng` generates the models on which the verdict is
    tested.
    """
    names = list_names(*premises, conclusion)
    assert result.verdict != "error", result.reason
    if result.verdict == "refuted":
        data = result.witness.values
        rows = next((data[name]["concepts"] for name in "FG" if "concepts" in data.get(name, ())), None)
        size = len(rows[0]) if rows else DEFAULT_DOMAIN_SIZE
        size = max([size, *(data[name] + 1 for name in "xz" if name in data)])
        data = complete_witness(rng, data, names, premises, size)
        assert False in list_possible_truth_values(premises, conclusion, data, size), data
    elif result.verdict in ("proved", "unsatisfiable") and result.witness is None:
        claimed = (
            conclusion if result.verdict == "proved" else conclusion._replace(evaluate=lambda env: False)
        )
        for data, size in (generate_model(rng, names) for _ in range(MODEL_COUNT)):
            assert evaluate_statement_naively(premises, claimed, data, size), data
    elif result.verdict == "bounded":
        scope = result.searched.exhausted
        for model in filter(None, (generate_model_in_scope(rng, names, scope) for _ in range(MODEL_COUNT))):
            assert True in list_possible_truth_values(premises, conclusion, *model), (scope, model)


def test_each_verdict_agrees_with_naive_semantics(tmp_path):
    counts = Counter()
    for seed in iter_seeds(60):
        rng = Random(seed)
        premises, conclusion = generate_statement(rng)
        expect = "bounded" if seed % 3 == 0 else None  # It skips the automatic proof.
        given = [premise.term for premise in premises]
        claim = language.claim(f"seed-{seed}", given=given, then=conclusion.term, expect=expect)
        try:
            [result] = demur.check(claim, fixtures=tmp_path / str(seed), trials=10)
            with suppress(TooLargeError):
                check_result(rng, result, premises, conclusion)
                counts[result.verdict] += 1
        except Exception as error:
            error.add_note(f"seed {seed}: {claim.statement.formula}")
            raise
    print(counts)
    assert all(counts[verdict] for verdict in ("proved", "refuted", "bounded"))
