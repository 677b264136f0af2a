import os
import re
import shutil
import subprocess

import pytest

import demur

MARKUP = (
    "</title><script>alert(1)</script> <img src=x> "
    r'\input{/nope} $x^2$ 50% & #1 _a_ ~ }{ << 7*7 >> {{ 7*7 }} "q" --'
)

CLAIMS = f"""
from demur.language import *

MARKUP = {MARKUP!r}
odd = variable("<b>\\\\end{{document}}$%&lt;", INT)
i = variable("i", INT)

fixed = claim("harmonic/repaired", given=[T >= 1], then=total(i, 1, T, 1 / i) <= 1 + log(T))
claim("harmonic", given=[T >= 1], then=total(i, 1, T, 1 / i) <= 2 * log(T), repair=fixed, kind="theorem")
note = "αₜ ≼ ⌈ŷ⌉ 日本 Ж 😀 \\x00" + "w" * 200
claim("../" + MARKUP, given=[odd >= 0], then=odd <= 2, says=MARKUP, source=MARKUP, note=note)
wide = sqrt(sum(T * k for k in range(1, 40)))
claim("long", given=[T >= 1], then=sum((T + k) / (k + 1) for k in range(30)) <= log(wide))
claim("broken", then=1 / 0)
"""


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def find_program():
    """Return a function that returns the path of a program on `PATH`.

    If the program is missing, the function skips the test, or fails the test in CI.
    """

    def find_executable(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find_executable


@pytest.fixture(scope="session")
def compile_latex(find_program):
    """Return a function that compiles a LaTeX file and returns the text of the PDF.

    The function asserts that the log has no error and no overfull box.
    """

    def compile_document_to_text(path):
        command = [find_program("pdflatex"), "-no-shell-escape", "-interaction=nonstopmode", path.name]
        process = subprocess.run(command, cwd=path.parent, capture_output=True, check=False, timeout=300)
        log = path.with_suffix(".log").read_text("latin-1")
        assert re.findall(r"^(?:!|Overfull|Missing character).*\n.*", log, re.M) == []
        assert process.returncode == 0
        command = [find_program("pdftotext"), "-raw", path.with_suffix(".pdf"), "-"]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

    return compile_document_to_text


@pytest.fixture(scope="session")
def user_report(tmp_path_factory):
    """Return the report on the claims in `CLAIMS`.

    The claims have markup in every text field, and include a long formula and an error.
    """
    directory = tmp_path_factory.mktemp("user")
    (directory / "mine.py").write_text(CLAIMS, encoding="utf-8")
    options = {"fixtures": directory / "fixtures", "workers": 1, "trials": 20}
    return demur.write_report(directory / "out", directory / "mine.py", title=MARKUP, **options)


@pytest.fixture(scope="session")
def bundled_report(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bundled")
    prefixes = "thesis/remark-2.36", "thesis/lemma-2.31", "thesis/lemma-2.30"
    return demur.write_report(directory / "out", *prefixes, fixtures=directory / "fixtures", workers=1)
