"""Tests of `demur report` and of the files that it writes, overwrites and deletes."""

import json

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.report import output_directory
from demur.report.output_directory import MANIFEST_FILE, write_report_files

FIRST_REPORT = {"index.html": b"1", "figures/a.svg": b"a", "figures/b.svg": b"b"}
SECOND_REPORT = {"index.html": b"2", "figures/c.svg": b"c"}


def read_files(path):
    return {
        p.relative_to(path).as_posix(): p.read_bytes()
        for p in path.rglob("*")
        if p.is_file() and p.name != MANIFEST_FILE
    }


def test_new_report_replaces_only_previous_report_files(tmp_path):
    write_report_files(tmp_path, FIRST_REPORT)
    user_files = {"notes.txt": b"mine", "figures/b.svg": b"edited", "figures/mine.svg": b"mine"}
    for name, content in user_files.items():
        (tmp_path / name).write_bytes(content)
    write_report_files(tmp_path, SECOND_REPORT)
    assert read_files(tmp_path) == SECOND_REPORT | user_files


@pytest.mark.parametrize("name", ["index.html", "figures/c.svg", MANIFEST_FILE])
def test_a_conflicting_file_prevents_all_writes(tmp_path, name):
    write_report_files(tmp_path, FIRST_REPORT)
    (tmp_path / name).write_bytes(b"mine")
    before = read_files(tmp_path)
    with pytest.raises(demur.InputError, match=name):
        write_report_files(tmp_path, SECOND_REPORT)
    assert read_files(tmp_path) == before
    assert (tmp_path / name).read_bytes() == b"mine"


def test_an_interrupted_report_can_be_written_again(tmp_path, monkeypatch):
    def interrupt_figure_write(path, *arguments, write=output_directory.write_file, **options):
        if path.name == "c.svg":
            raise KeyboardInterrupt
        write(path, *arguments, **options)

    write_report_files(tmp_path, FIRST_REPORT)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output_directory, "write_file", interrupt_figure_write)
        write_report_files(tmp_path, SECOND_REPORT)
    write_report_files(tmp_path, {"index.html": b"3"})
    assert read_files(tmp_path) == {"index.html": b"3"}


@pytest.fixture
def run_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli, ["report", *arguments])


def test_report_command_writes_the_listed_files(run_report, tmp_path):
    result = run_report("out", "thesis/equation-2.1", "--title", "For Ada", "--json", "--workers", "1")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["claims"][0]["verdict"]) == (0, "proved")
    assert {f"out/{name}" for name in read_files(tmp_path / "out")} == {
        data["page"],
        data["latex"],
        data["text"],
        *data["figures"],
    }
    assert (tmp_path / data["text"]).read_text(encoding="utf-8").startswith("For Ada\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py"], "the first argument is the output directory"),
        (["thesis/lemma-2.33"], "the first argument is the output directory"),
        (["index.html"], "not a directory"),
        (["."], "demur did not write this"),
        (["out", "thesis/lemma-9"], "no claim's id starts with"),
    ],
)
def test_invalid_input_is_rejected_without_writing_files(run_report, tmp_path, arguments, message):
    (tmp_path / "index.html").write_bytes(b"mine")
    result = run_report(*arguments)
    assert (result.exit_code, read_files(tmp_path)) == (2, {"index.html": b"mine"})
    assert message in result.stderr
