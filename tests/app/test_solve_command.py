import json
import math
import re
from collections import defaultdict
from fractions import Fraction

import pytest
from click.testing import CliRunner

from demur.cli import cli

GAME_FLAGS = [
    "--parents",
    "-1,0,0,1",
    "--learner",
    "leave-one-out",
    "--alpha",
    "1",
    "--horizon",
    "6",
    "--distribution",
    "1/2,1/4,1/4,0",
]


def invoke_cli(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_saved_adversary_runs_and_has_the_solved_value(tmp_path):
    saved = tmp_path / "worst.json"
    result = json.loads(invoke_cli("solve", *GAME_FLAGS, "--save", saved, "--json").stdout)
    assert re.fullmatch(r"\d+/\d+", result["value"])
    assert json.loads(invoke_cli("solve", saved, "--given", "--json").stdout)["value"] == result["value"]
    assert len(json.loads(invoke_cli("run", saved, "--json").stdout)["predictions"]) == 6
    assert (
        invoke_cli(
            "solve", *GAME_FLAGS, "--adversary", "peeking", "--objective", "abstentions", "--save", saved
        ).exit_code
        == 2
    )
    assert "inject" in invoke_cli("solve", saved, "--policy").stdout


def parse_probability(expression):
    """Evaluate `expression`, a literal or a quotient, and assert that each literal fits its PRISM type."""
    numerator, _, denominator = expression.partition("/")
    for literal in (numerator, denominator or "1"):
        assert math.isfinite(float(literal)) if "." in literal else int(literal) < 2**31
    return Fraction(numerator) / Fraction(denominator or 1)


def evaluate_prism_model(model):
    """Parse the PRISM `model`, in the subset that the export uses, and solve its query by value iteration."""
    steps = int(re.match(r"// Rmax=\? \[C<=(\d+)\]", model)[1])
    commands, rewards = model.split("rewards", 1)

    def evaluate_guard(guard, state):
        return eval(
            re.sub(r"(?<![<>])=", "==", guard).replace("&", "and").replace("true", "True"), dict(state)
        )

    states = [
        (("s", s), ("d", d)) for s in range(int(re.search(r"0\.\.(\d+)", model)[1]) + 1) for d in range(-1, 4)
    ]
    choices = defaultdict(list)
    for state in states:
        action_rewards = {
            a: parse_probability(r)
            for a, g, r in re.findall(r"\[(\w+)\] (.*) : (.*);", rewards)
            if evaluate_guard(g, state)
        }
        for action, guard, branches in re.findall(r"\[(\w+)\] (.*) -> (.*);", commands):
            if evaluate_guard(guard, state):
                outcomes = []
                for branch in branches.split(" + "):
                    probability, _, updates = branch.rpartition(":")
                    changed = {name: int(value) for name, value in re.findall(r"(\w)'=(-?\d+)", updates)}
                    outcomes.append(
                        (parse_probability(probability or "1"), tuple((dict(state) | changed).items()))
                    )
                choices[state].append((action_rewards.get(action, 0), outcomes))
    values = dict.fromkeys(states, 0)
    for _ in range(steps):
        values = {
            s: max(
                r + sum(p * values[next_state] for p, next_state in successors)
                for r, successors in choices[s]
            )
            for s in states
        }
    return values[states[0]]


@pytest.mark.parametrize("model", ["standard", "peeking"])
@pytest.mark.parametrize("objective", ["abstentions", "total"])
def test_the_prism_model_has_the_same_value(model, objective, tmp_path):
    path = tmp_path / "game.prism"
    result = invoke_cli(
        "solve", *GAME_FLAGS, "--adversary", model, "--objective", objective, "--prism", path, "--json"
    )
    assert evaluate_prism_model(path.read_text()) == Fraction(json.loads(result.stdout)["value"]) > 0


@pytest.mark.parametrize("model", ["standard", "peeking"])
@pytest.mark.parametrize(
    "weight", ["0.3333333333", f"1/{2**31}", f"1/{3**50}", f"{3**700 // 2}/{3**700}"], ids=len
)
def test_long_weights_export_an_exact_prism_model(model, weight, tmp_path):
    path, weights = tmp_path / "game.prism", f"{weight},{1 - Fraction(weight)},0,0"
    result = invoke_cli("solve", *GAME_FLAGS[:-1], weights, "--adversary", model, "--prism", path, "--json")
    assert evaluate_prism_model(path.read_text()) == Fraction(json.loads(result.stdout)["value"]) > 0
