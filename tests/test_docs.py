"""Tests that the manual's examples give the documented output and exit status, and that its links exist."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = ("app", "claims", "counterexamples", "internal", "learners", "properties", "symbolic")
BLOCK = re.compile(r"(?:`(?P<file>[\w.-]+\.json)`:\n+)?^```(?P<kind>\w+)\n(?P<text>.*?)^```", re.M | re.S)
REPOSITORY_PATH = re.compile(rf"(?<![\w/.-])(?:{'|'.join(LAYERS)}|benchmarks|docs|examples|tests)/[\w./-]*")
DEMUR = [sys.executable, "-c", "from demur.cli import main; main()"]

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_command(command, directory):
    process = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8", check=False)
    assert "Traceback" not in process.stderr, process.stderr
    return process


def run_session(text, directory):
    """Run each `$ ` command of the console session `text` in `directory`, and check its status and output.

    The exit status must be 0, or N if the command ends in `# exit status N`. The output must contain each
    line that follows the command, where `...` matches any text.
    """
    for command_line, *expected_lines in (
        entry.splitlines() for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.M)[1:]
    ):
        command, _, expected_status = command_line.partition("# exit status ")
        program, *arguments = shlex.split(command)
        executable = DEMUR if program == "demur" else [sys.executable, "-m", program]
        process = run_command([*executable, *arguments], directory)
        output = process.stdout + process.stderr
        assert process.returncode == int(expected_status or 0), f"{command_line}\n{output}"
        for line in expected_lines:
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert re.search(pattern, " ".join(output.split())), f"{command}\nshould print: {line}\n{output}"


def copy_package(package_directory):
    """Copy the directories in `LAYERS` into `package_directory`, in the layout of the installed package."""
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, package_directory / ("" if layer == "app" else layer))


@for_each_page
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    package_directory = tmp_path / "site" / "demur"
    script_blocks = []
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        header = re.match(r"# ([\w./-]+\.py)\n", block["text"])
        if name := block["file"] or (header and header[1]):
            path = tmp_path / name
            if name.partition("/")[0] in LAYERS:
                # A recipe adds a source file, so the later commands run on a copy of the package.
                if not package_directory.exists():
                    copy_package(package_directory)
                    monkeypatch.setenv("PYTHONPATH", str(package_directory.parent), prepend=os.pathsep)
                path = package_directory / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(block["text"], encoding="utf-8")
        elif block["kind"] == "python":
            script_blocks.append(block["text"])
        elif block["kind"] == "console":
            run_session(block["text"], tmp_path)
    if script_blocks:
        (tmp_path / "page.py").write_text("\n".join(script_blocks), encoding="utf-8")
        process = run_command([sys.executable, "page.py"], tmp_path)
        assert process.returncode == 0, process.stderr


@for_each_page
def test_links_and_repository_paths_exist(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    code_span = re.compile(r"`[^`]*`")
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", code_span.sub("", prose))
    paths = [page.parent / link for link in links]
    paths += [ROOT / path for span in code_span.findall(prose) for path in REPOSITORY_PATH.findall(span)]
    assert [path for path in paths if not path.exists()] == []
