"""Recording of counterexamples, and their replay on the current code without search or solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.discovery import Selector, get_claim, split_selector
from demur.claims.engine.evidence import TRIALS
from demur.claims.engine.learner_binding import (
    bind_learner,
    list_learner_free_premises,
    list_learner_variables,
)
from demur.claims.engine.validation import Validation, WitnessValidator
from demur.claims.engine.witness import build_search_plan, decode_witness
from demur.counterexamples import json_io
from demur.counterexamples.field_codecs import CUSTOM, expand_shorthand, prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.store import (
    BUNDLED_DIRECTORY,
    DEFAULT_FIXTURE_DIRECTORY,
    Counterexample,
    decode_counterexample,
    list_fixture_paths,
    save_counterexample,
)
from demur.internal.errors import InputError, UserCodeError
from demur.properties.falsifier.shrink_passes import shrink_witness
from demur.properties.falsifier.value_codec import encode_values
from demur.properties.falsifier.variable_order import Values
from demur.properties.guard.search import replay_guard_counterexample
from demur.properties.guard.witness import CLAIM_PREFIX
from demur.properties.solver.noisy.estimation import use_intervals
from demur.symbolic.syntax.terms import Term


@dataclass(frozen=True)
class ReplayResult:
    path: Path
    claim: str
    expect: str
    violates: bool
    detail: str
    undecided: bool = False
    """Whether the witness cannot be evaluated, or no longer tests the learner. `detail` has the reason."""

    @property
    def as_expected(self) -> bool:
        return not self.undecided and self.violates == (self.expect == "violates")


class ReplayError(InputError):
    """Raised if `replay` fails on at least one file. `result` contains the outcomes of the other files."""

    def __init__(self, message: str, result: list[ReplayResult]) -> None:
        super().__init__(message)
        self.result = result


def _describe_outcome(
    claim: Claim, values: Values, validation: Validation, required_premises: Sequence[Term] = ()
) -> tuple[str, bool]:
    """Return the reason why `values` do not refute `claim`, and whether the outcome is undecided.

    The reason is empty if `validation.refutes`. A false premise in `required_premises` counts as undecided.
    """
    if validation.refutes:
        return "", False
    if validation.means_refute:
        return f"the sample means violate the claim, but {validation.reason}", False
    if validation.reason:
        return f"no violation is confirmed: {validation.reason}", not validation.estimates
    statement, valuation = claim.refutation_target, build_search_plan(claim).create_valuation(values)
    with use_intervals(validation.estimates):
        for index, premise in enumerate([*required_premises, *statement.premises]):
            if (truth := valuation.decide_condition(premise)) is None:
                return f"the premise {premise} cannot be computed", True
            if not truth:
                return f"the premise {premise} is false", index < len(required_premises)
        holds = valuation.decide_condition(statement.conclusion)
    return f"the conclusion {statement.conclusion} {'holds' if holds else 'cannot be computed'}", not holds


def list_fixture_files(paths: Sequence[PathLike]) -> list[Path]:
    """Return the files in `paths`, with each directory replaced by the fixture files that it contains.

    Empty `paths` select the bundled fixtures and those in `DEFAULT_FIXTURE_DIRECTORY`. Raise `InputError` if
    `paths` is not empty but contains no file.
    """
    if not paths:
        return [*list_fixture_paths(BUNDLED_DIRECTORY), *list_fixture_paths(DEFAULT_FIXTURE_DIRECTORY)]
    files = [
        file for path in map(Path, paths) for file in (list_fixture_paths(path) if path.is_dir() else [path])
    ]
    if not files:
        raise InputError(
            f"{paths[0]}: the directory has no counterexample. Give a JSON file or a directory of them."
        )
    return files


def _accepts_override(data: dict[str, Any], keyword: str) -> bool:
    """Return whether the override `keyword` applies to the scenario `data`.

    `learner` and `concepts` apply only if `data` marks that field as custom.
    """
    key, name = ("class", "kind") if keyword == "concepts" else (keyword, "name")
    return bool(expand_shorthand(data.get(key), name).get(name) == CUSTOM) or keyword not in (
        "concepts",
        "learner",
    )


def _parse_witness(data: Any, path: PathLike, overrides: dict[str, Any]) -> Counterexample:
    is_scenario = isinstance(data, dict) and "class" in data
    applicable_overrides = {
        key: value for key, value in overrides.items() if is_scenario and _accepts_override(data, key)
    }
    return decode_counterexample(data, str(path), **applicable_overrides)


def _bind_user_learner(claim: Claim, witness: Counterexample, overrides: dict[str, Any]) -> Claim:
    """Return `claim` with `overrides["learner"]` substituted for the variable `L`.

    Return `claim` unchanged if it has no variable `L` or `witness` has a value for `L`. Otherwise raise
    `InputError` if `overrides` has no key "learner".
    """
    if all(v.value in (witness.values or {}) for v in list_learner_variables(claim)):
        return claim
    if "learner" not in overrides:
        raise InputError(
            f"{claim.id} leaves the learner open. Give --learner and --class, as for `demur guard --claims`."
        )
    settings = {key: value for key, value in overrides.items() if key != "learner"}
    return bind_learner(claim, overrides["learner"], settings, None if witness.scenario else witness.values)


def _replay_file(path: Path, claims: Sequence[Selector], overrides: dict[str, Any]) -> ReplayResult:
    witness = _parse_witness(json_io.read_json(path), path, overrides)
    with prefix_error_location(str(path)):
        if witness.claim.startswith(CLAIM_PREFIX):
            violation = replay_guard_counterexample(witness)
            return ReplayResult(
                path, witness.claim, witness.expect, bool(violation), violation.reason if violation else ""
            )
        if split_selector(witness.claim)[0]:
            raise InputError(
                "a file never names code to run. Write the id alone, and pass the file with --claims."
            )
        # A user's claim may have the id of a bundled one.
        is_bundled = path.resolve() == (BUNDLED_DIRECTORY / path.name).resolve()
        original_claim = get_claim(witness.claim, () if is_bundled else claims)
        claim = _bind_user_learner(original_claim, witness, overrides)
        values = decode_witness(claim, witness)
        validation = WitnessValidator(claim).validate_witness(values)
        # A false premise that does not mention the learner makes the witness pass for every learner.
        required_premises = (
            () if claim is original_claim else list_learner_free_premises(original_claim, claim)
        )
        detail, undecided = _describe_outcome(claim, values, validation, required_premises)
    violates = validation.refutes or validation.means_refute
    # A claim that guards a learner should hold, like a guarantee: its witness is a bug to be fixed.
    is_guard = claim is not original_claim and claim.expect != "refuted"
    return ReplayResult(
        path, witness.claim, "holds" if is_guard else witness.expect, violates, detail, undecided
    )


def replay(*paths: PathLike, claims: Sequence[Selector] = (), **overrides: Any) -> list[ReplayResult]:
    """Evaluate each counterexample in `paths` on the current code, and return the results.

    `claims`, `learner=` and `concepts=` supply the user's code. If some files cannot be replayed, raise
    `ReplayError` after replaying the others.
    """
    results, errors = [], []
    for path in list_fixture_files(paths):
        try:
            results.append(_replay_file(path, claims, overrides))
        except UserCodeError:
            raise
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise ReplayError("\n".join(dict.fromkeys(errors)), results)
    return results


def record(
    path: PathLike,
    claim: str | Claim,
    *,
    shrink: bool = False,
    claims: Sequence[Selector] = (),
    fixtures: PathLike = DEFAULT_FIXTURE_DIRECTORY,
    **overrides: Any,
) -> ReplayResult:
    """Save the values or scenario at `path` in `fixtures` if they refute `claim`, and return the result.

    If `claim` is not refuted, the result's `detail` states the reason. `shrink` minimizes the witness first.
    `claims`, `learner=` and `concepts=` supply the user's code, as in `replay`.
    """
    selected_claim = get_claim(claim, claims)
    data = json_io.read_json(path)
    witness = _parse_witness(
        {**data, "claim": selected_claim.id} if isinstance(data, dict) else data, path, overrides
    )
    with prefix_error_location(str(path)):
        selected_claim = _bind_user_learner(selected_claim, witness, overrides)
        values = decode_witness(selected_claim, witness)
    validator = WitnessValidator(selected_claim)
    reason, undecided = _describe_outcome(selected_claim, values, validator.validate_witness(values))
    if reason:
        return ReplayResult(Path(path), selected_claim.id, "violates", False, reason, undecided)
    search_plan = build_search_plan(selected_claim)
    if (
        shrink
        and validator.validate_witness(
            shrunk_values := shrink_witness(search_plan, values, TRIALS * 10)
        ).refutes
    ):
        values = shrunk_values
    fixture_path = save_counterexample(
        Counterexample(
            selected_claim.id, encode_values(search_plan, values), found_by="recorded from a file"
        ),
        fixtures,
    )
    return ReplayResult(fixture_path, selected_claim.id, "violates", True, "")
