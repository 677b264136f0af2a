"""Tests that the kernel accepts SymPy's correct closed forms and rejects incorrect ones."""

import subprocess
import sys
from fractions import Fraction

import pytest

from demur.claims.claim import claim
from demur.claims.engine.check import check
from demur.symbolic import kernel
from demur.symbolic.automation import closed_forms
from demur.symbolic.automation.auto import find_automatic_proof
from demur.symbolic.automation.closed_forms import NoClosedFormError, closed_form, prove_proposal
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.operators import log, power, total
from demur.symbolic.syntax.sorts import INT, REAL, TermError
from demur.symbolic.syntax.terms import implies, variable, variables

i, j, m, n, count = variables("i j m n count", INT)
x = variable("x", REAL)
FALLING = total(i, 1, n, (n - i + 1) / n**2)
"""A sum whose summand depends on its upper limit, so direct induction on `n` fails."""


def is_valid_proof(step):
    return not any(map(kernel.find_step_error, kernel.iter_steps(step)))


@pytest.mark.parametrize(
    "summed",
    [
        total(i, 1, n, i**3),
        total(i, m, n, i * i),
        total(i, 0, n - 1, power(x, i)),
        total(i, 1, n, i * power(Fraction(1, 2), i)),
        total(i, 1, n, 1 / (i * (i + 1))),
        FALLING,
    ],
    ids=str,
)
def test_a_proposal_is_proved_and_has_the_value_of_the_sum(summed):
    step = closed_form(summed)
    assert is_valid_proof(step)
    premises, equation = step.formula.arguments
    values = Valuation({m: 2, n: 7, x: Fraction(5, 3)})
    assert equation.arguments[0] is summed
    assert values.evaluate(premises & equation) is True


@pytest.mark.parametrize(
    "wrong",
    [
        count * (count - 1) / 2,
        count * (count + 1) / 2 + 1,
        count * (count + 1) / 2 + count * (count - 1) * (count - 2),
    ],
    ids=["wrong step", "wrong start", "right up to 2"],
)
def test_a_wrong_proposal_is_rejected(wrong):
    assert is_valid_proof(prove_proposal(total(i, 1, n, i), count, count * (count + 1) / 2))
    assert not is_valid_proof(prove_proposal(total(i, 1, n, i), count, wrong))


def test_incorrect_proposal_produces_no_automatic_proof(monkeypatch):
    monkeypatch.setattr(closed_forms, "propose_closed_form", lambda summed, count: 0 * x)
    assert find_automatic_proof("false", implies(n >= 1, FALLING == 0)) is None


def test_a_claim_about_a_sum_is_proved_automatically(tmp_path):
    (result,) = check(claim("falling", given=[n >= 1], then=FALLING <= 1), fixtures=tmp_path, workers=1)
    assert (result.verdict, result.trusts) == ("proved", ())


@pytest.mark.parametrize(
    "summed",
    [
        total(i, 1, n, 1 / i),
        total(i, 1, n, log(i)),
        total(i, 1, n, total(j, 1, i, j)),
        total(i, 1, n, 1 / (i - i)),
        total(i, 1, n, (i + x) ** 64),
        total(i, 1, n, 1 / ((i + x) * (i + m) * (i * i + n))),
        total(i, 1, n, 1 / (i * (i + 10**6))),
        total(i, 10**9, n, power(3, i)),
    ],
    ids=str,
)
def test_unsupported_sums_raise_no_closed_form_error(summed):
    with pytest.raises(NoClosedFormError):
        closed_form(summed)


def test_only_a_sum_has_a_closed_form():
    with pytest.raises(TermError, match="not a sum"):
        closed_form(n + 1)


def test_a_variable_name_is_not_parsed_as_code():
    named = variable("1/0 + E", REAL)
    step = closed_form(total(i, 1, n, named * i))
    assert named in step.formula.free
    assert is_valid_proof(step)


def test_sympy_is_imported_lazily():
    code = "import sys, demur.language, demur.symbolic.automation.auto; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_bundled_claims_load_without_sympy():
    setup = "import sys; from demur.claims.engine.discovery import collect_claims"
    code = f"{setup}; collect_claims([]); print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
