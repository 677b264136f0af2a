"""Tests that the kernel accepts the library lemmas that no bundled claim uses."""

import importlib
import pkgutil

from demur.claims.engine.discovery import collect_claims
from demur.symbolic import kernel, theories


def test_lemmas_that_no_bundled_claim_uses_are_valid():
    names = [module.name for module in pkgutil.walk_packages(theories.__path__, f"{theories.__name__}.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    audited = set(
        kernel.iter_steps(*(entry.claim.proof for entry in collect_claims()[0] if entry.claim.proof))
    )
    unused_steps = [
        step
        for step in kernel.iter_steps(*(v for v in values if isinstance(v, kernel.Step)))
        if step not in audited
    ]
    assert unused_steps
    assert [step.name for step in unused_steps if step.rule == "open" or kernel.find_step_error(step)] == []
