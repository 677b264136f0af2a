"""Tests of the behaviour that all commands share, run mainly through `demur run`."""

import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import demur
from demur.cli import COMMANDS, cli

DEMUR_COMMAND = [sys.executable, "-c", "from demur.cli import main; main()"]
TREE_SCENARIO = {
    "class": {"kind": "tree", "parents": [-1, 0, 0]},
    "learner": {"name": "leave-one-out", "alpha": 1},
}
THRESHOLD_FLAGS = ["--class", "thresholds", "--rounds", "[[0.5, 1], [0.25, 1]]"]


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke_cli(*arguments, **files):
    for name, text in files.items():
        with open(name.replace("_", "."), "w") as file:
            file.write(text if isinstance(text, str) else json.dumps(text))
    return CliRunner().invoke(cli, arguments)


def build_learner_source(body):
    return f"class Mine:\n def update(self, x, y): pass\n def predict(self, x):\n  {body}\n"


def test_flags_define_a_scenario_without_a_file():
    flags = ["--parents", "-1,0,0", "--learner", "leave-one-out", "--alpha", "1", "--target", "1"]
    result = invoke_cli("run", *flags, "--rounds", '[{"x": 2}, {"x": 1}]', "--json")
    assert json.loads(result.stdout) == {
        "predictions": [None, 0],
        "mistakes": 1,
        "abstentions": 1,
        "total": 2,
    }


def test_bit_string_flag_preserves_leading_zeros():
    flags = [
        "--concepts",
        "000,010",
        "--target",
        "010",
        "--learner",
        "disagreement",
        "--rounds",
        '[{"x": 1}]',
    ]
    assert invoke_cli("run", *flags, "--save", "a.json").exit_code == 0
    assert demur.load_scenario("a.json").rounds[0].y == 1


def test_a_random_game_is_determined_by_the_seed_and_replays_when_saved():
    flags = [
        "--class",
        "thresholds",
        "--learner",
        "noisy-batches",
        "--batch",
        "9",
        "--noise",
        "0.1",
        "--target",
        "1/3",
    ]
    flags += ["--distribution", "uniform", "--horizon", "200", "--json", "--seed"]
    first = invoke_cli("run", *flags, "1", "--save", "a.json").stdout
    assert json.loads(first)["flips"] > 0
    assert first == invoke_cli("run", *flags, "1").stdout == invoke_cli("run", "a.json", "--json").stdout
    assert first != invoke_cli("run", *flags, "2").stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"class": "thresholds",\n "target": 1/3}', "a.json, line 2, column 13: malformed JSON at '/3}'"),
        ('{"class": "thresholds",}', "Remove the comma"),
        ('{"horizon": 1, "horizon": 2}', "'horizon' appears twice"),
        ('{"horizon": NaN}', "line 1, column 13: 'NaN' is not a number"),
        ("", "the input is empty"),
        ("[]", "not an object"),
        ({**TREE_SCENARIO, "horizen": 3}, "unknown key 'horizen'. Did you mean 'horizon'?"),
        ({**TREE_SCENARIO, "learner": {"name": "leave-one-out", "alpah": 1}}, "Did you mean 'alpha'?"),
        (
            {**TREE_SCENARIO, "rounds": [{"x": 0, "y": 1, "inject": True}]},
            "round 1: unknown key 'inject'. Did you mean",
        ),
        ({**TREE_SCENARIO, "rounds": [{"x": 0, "y": 1, "injected": "false"}]}, "true or false"),
        ({**TREE_SCENARIO, "rounds": [[0, 1], [3, 1]]}, "a.json, round 2: "),
        ({**TREE_SCENARIO, "rounds": [[0, 2]]}, "the label is 2"),
        ({**TREE_SCENARIO, "rounds": [{"x": 0}]}, "no target"),
        ({**TREE_SCENARIO, "rounds": [[0, 0]], "target": 1}, "round 1: the target labels 0 as 1"),
        ({**TREE_SCENARIO, "rounds": [[0, 1]] * 2, "horizon": 1}, "Increase the horizon"),
        (
            {**TREE_SCENARIO, "distribution": {"weights": [0.5, 0.25, 0.2]}},
            "a.json, distribution: the weights sum to 19/20",
        ),
        (
            {"class": "halfplanes", "rounds": [[[0, 0], 1], [[9, 9], 0], [[4, 2], 1], [[2, 1], 0]]},
            "a.json, round 4: no concept of class halfplanes labels (2, 1) as 0, given rounds 1 and 3.",
        ),
        ({"format": 2, "a new key": 1}, "format 2, and this demur reads format 1. Upgrade"),
        ({**TREE_SCENARIO, "distribution": "uniform", "horizon": 10**9}, "Lower the horizon"),
        (TREE_SCENARIO, "nothing to play"),
    ],
)
def test_invalid_input_prints_message_and_exits_with_status_2(content, message):
    result = invoke_cli("run", "a.json", "--json", a_json=content)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and "Traceback" not in result.stderr


def test_unknown_command_error_includes_suggestion():
    result = invoke_cli("runn")
    assert result.exit_code == 2 and "Did you mean 'run'" in result.stderr


def test_json_flag_redirects_user_output_to_stderr():
    source = "print('loading')\n" + build_learner_source("print(x); return x[0] > 0.3")
    result = invoke_cli(
        "run", *THRESHOLD_FLAGS, "--learner", "mine.py:Mine", "--points", "float", "--json", mine_py=source
    )
    assert json.loads(result.stdout)["predictions"] == [1, 0]
    assert "[0.25]" in result.stderr


def test_user_code_error_reports_round_and_source_line():
    result = invoke_cli(
        "run", *THRESHOLD_FLAGS, "--learner", "mine.py:Mine", mine_py=build_learner_source("1 / (4 * x - 1)")
    )
    assert result.exit_code == 2
    assert "round 2: mine.py, line 4: Mine.predict raised ZeroDivisionError" in result.stderr


def test_a_saved_scenario_with_a_user_class_requires_the_class_flag():
    source = "class One:\n def consistent(self, s): return sum(y for _, y in s) < 2\n"
    source += " def candidates(self, h): return [0, 1]"
    flags = ["--class", "mine.py:One", "--json"]
    first = invoke_cli(
        "run",
        *flags,
        "--learner",
        "disagreement",
        "--rounds",
        "[[0, 1], [1, 0]]",
        "--save",
        "a.json",
        mine_py=source,
    )
    assert json.loads(first.stdout)["predictions"] == [None, 0]
    assert invoke_cli("run", "a.json", *flags).stdout == first.stdout
    assert "--class FILE.py:NAME" in invoke_cli("run", "a.json").stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    result = invoke_cli(name, "--help")
    assert result.exit_code == 0 and "--json" in result.stdout


@pytest.mark.parametrize("name", ["run", "attack", "guard", "solve", "sweep", "record", "replay"])
def test_help_mentions_both_forms_of_code_reference(name):
    assert "FILE.py:NAME or package.module:NAME" in " ".join(invoke_cli(name, "--help").stdout.split())


def test_every_public_name_exists():
    assert all(hasattr(demur, name) for name in demur.__all__)


@pytest.mark.parametrize("arguments", [["--help"], ["run", *THRESHOLD_FLAGS, "--learner", "leave-one-out"]])
def test_help_and_a_small_run_import_no_large_dependency(arguments):
    process = subprocess.run(
        [DEMUR_COMMAND[0], "-X", "importtime", *DEMUR_COMMAND[1:], *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {
        "numpy",
        "z3",
        "sympy",
        "hypothesis",
        "flint",
        "matplotlib",
        "loky",
        "tqdm",
        "pytest",
    }


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_exits_with_130_and_no_traceback(tmp_path, number):
    (tmp_path / "mine.py").write_text(
        build_learner_source(f"import os; os.kill(os.getpid(), {number}); input()")
    )
    process = subprocess.run(
        [*DEMUR_COMMAND, "run", *THRESHOLD_FLAGS, "--learner", "mine.py:Mine"], capture_output=True, text=True
    )
    assert (process.returncode, process.stderr) == (130, "demur: interrupted\n")


def test_a_closed_pipe_exits_with_141_and_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run(
        [*DEMUR_COMMAND, "run", *THRESHOLD_FLAGS, "--learner", "disagreement"],
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert (process.returncode, process.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_disk_full_error_on_stdout_is_reported():
    with open("/dev/full", "w") as full_device:
        process = subprocess.run(
            [*DEMUR_COMMAND, "run", *THRESHOLD_FLAGS, "--learner", "disagreement"],
            stdout=full_device,
            stderr=subprocess.PIPE,
        )
    assert (process.returncode, process.stderr) == (2, b"demur: No space left on device\n")
