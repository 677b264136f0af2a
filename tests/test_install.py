"""Tests that an installed demur works outside the checkout, even next to a user's learners.py."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE_DIRECTORIES = ["app", "claims", "counterexamples", "internal", "learners", "properties", "symbolic"]


def run_command(*command, cwd, **environment):
    process = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8", check=False
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def build_wheel(source):
    run_command(sys.executable, "-m", "build", "--wheel", cwd=source)
    return str(next((source / "dist").glob("*.whl")))


def create_git_repository(source):
    run_command("git", "init", "-q", cwd=source)
    run_command("git", "add", ".", cwd=source)
    run_command(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "All", cwd=source
    )
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("create_requirement", [build_wheel, create_git_repository])
def test_installed_package_checks_and_replays(create_requirement, tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for directory in PACKAGE_DIRECTORIES:
        shutil.copytree(ROOT / directory, source / directory, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    run_command(
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--target",
        site,
        create_requirement(source),
        cwd=tmp_path,
    )
    home.mkdir()
    (home / "learners.py").write_text("raise SystemExit('demur imported the wrong learners')")
    options = {"cwd": home, "PYTHONPATH": os.pathsep.join([str(home), str(site)])}

    assert str(site) in run_command(
        sys.executable, "-c", "import demur.learners as own; print(own.__file__)", **options
    )
    program = [sys.executable, site / "bin" / "demur"]
    assert "2 proved" in run_command(
        *program, "check", "thesis/equation-2.1", "thesis/equation-2.2", **options
    )
    bundled = next((site / "demur/counterexamples/fixtures").glob("thesis-lemma-2.33-*"))
    assert "1 counterexample replayed, 0 changed" in run_command(*program, "replay", bundled, **options)
    assert [path.name for path in home.iterdir()] == ["learners.py"]
