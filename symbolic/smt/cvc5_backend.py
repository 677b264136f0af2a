"""Runs cvc5 on an exported obligation, to cross-check Z3. Requires the `cvc5` extra."""

import cvc5

_RESOURCE_LIMIT = "rlimit-per"
_ATTEMPTS: tuple[dict[str, str], ...] = (
    {_RESOURCE_LIMIT: "30000"},
    {_RESOURCE_LIMIT: "100000", "enum-inst": "true"},
    {_RESOURCE_LIMIT: "100000", "nl-cov": "true", "nl-ext": "none"},
    {_RESOURCE_LIMIT: "300000", "mbqi": "true"},
    {_RESOURCE_LIMIT: "300000", "nl-ext-tplanes": "true", "enum-inst-interleave": "true"},
)
TIMEOUT_MILLISECONDS = 10_000


def _run_attempt(script: str, options: dict[str, str]) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in {**options, "tlimit-per": str(TIMEOUT_MILLISECONDS)}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        # Skip `set-info`: cvc5 aborts if its answer differs from `:status`, but the caller needs that answer.
        if command.getCommandName() != "set-info":
            output += command.invoke(solver, parser.getSymbolManager())
    return output.strip()


def check_satisfiability(script: str) -> str:
    """Return `sat` or `unsat` from the first option set that decides `script`, or else `unknown`."""
    answers = (_run_attempt(script, options) for options in _ATTEMPTS)
    return next((answer for answer in answers if answer in ("sat", "unsat")), "unknown")
