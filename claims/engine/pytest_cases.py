"""Parametrized pytest cases, one per claim or stored counterexample."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pytest

from demur.claims.claim import Claim
from demur.claims.engine.check import check
from demur.claims.engine.discovery import Selector, collect_claims
from demur.claims.engine.replay import list_fixture_files, replay
from demur.counterexamples.json_io import PathLike


def _assert_expected_verdict(claim: Claim, options: dict[str, Any]) -> None:
    result = check(claim, **options)[0]
    if not result.as_expected:
        evidence = result.reason or (result.witness.values if result.witness else "")
        pytest.fail(f"{claim.id} is {result.verdict}: {evidence}", pytrace=False)


def claim_cases(*selectors: Selector, **options: Any) -> list[Any]:
    """Return one `pytest.param` for each claim that `selectors` select, and one for each collection error.

    Each parameter is a function that fails the test on an unexpected verdict or a collection error. `options`
    are passed to `check`.
    """
    entries, collection_errors = collect_claims(selectors)
    return [
        *(
            pytest.param(partial(_assert_expected_verdict, entry.claim, options), id=entry.claim.id)
            for entry in entries
        ),
        *(
            pytest.param(partial(pytest.fail, error.message, pytrace=False), id=error.id)
            for error in collection_errors
        ),
    ]


def _assert_expected_replay(path: PathLike, options: dict[str, Any]) -> None:
    [result] = replay(path, **options)
    if not result.as_expected:
        pytest.fail(f"{path}: {result.detail or f'it violates {result.claim} again'}", pytrace=False)


def fixture_cases(*paths: PathLike, claims: Sequence[Selector] = (), **overrides: Any) -> list[Any]:
    """Return one `pytest.param` for each counterexample file in `paths`.

    Each parameter is a function that replays the file and asserts the expected outcome. `claims` and
    `overrides` are passed to `replay`.
    """
    options = {"claims": claims, **overrides}
    return [
        pytest.param(partial(_assert_expected_replay, path, options), id=path.stem)
        for path in list_fixture_files(paths)
    ]
