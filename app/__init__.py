"""Check proofs about, attack, and guard learners that abstain under clean-label injections."""

lazy from demur.claims.claim import claim
lazy from demur.claims.engine.check import check
lazy from demur.claims.engine.explain import show
lazy from demur.claims.engine.guard_claims import guard_claims
lazy from demur.claims.engine.pytest_cases import claim_cases, fixture_cases
lazy from demur.claims.engine.replay import record, replay
lazy from demur.counterexamples.scenario import Scenario, load_scenario, write_scenario
lazy from demur.internal.errors import InputError, UserCodeError
lazy from demur.learners.noise import MassartNoise
lazy from demur.learners.types import ABSTAIN
lazy from demur.properties.adversaries.simulation import run
lazy from demur.properties.attack.search import attack
lazy from demur.properties.generation.program_strategies import programs
lazy from demur.properties.guard.pytest_cases import guard_cases
lazy from demur.properties.guard.search import guard, record_snapshot
lazy from demur.properties.guard.state_machine import guard_machine
lazy from demur.properties.solver.lower_bound import RandomAdversary, optimal_loss, tree_adversary
lazy from demur.properties.solver.policy_evaluation import expected_loss, with_adversary
lazy from demur.properties.solver.prism import prism_model
lazy from demur.properties.solver.worst_case import solve
lazy from demur.properties.sweep.simulate import sweep
lazy from demur.report.build import write_report
lazy from demur.report.sweep import sweep_csv, sweep_plot

__all__ = [
    "ABSTAIN",
    "InputError",
    "MassartNoise",
    "RandomAdversary",
    "Scenario",
    "UserCodeError",
    "attack",
    "check",
    "claim",
    "claim_cases",
    "expected_loss",
    "fixture_cases",
    "guard",
    "guard_cases",
    "guard_claims",
    "guard_machine",
    "load_scenario",
    "optimal_loss",
    "prism_model",
    "programs",
    "record",
    "record_snapshot",
    "replay",
    "run",
    "show",
    "solve",
    "sweep",
    "sweep_csv",
    "sweep_plot",
    "tree_adversary",
    "with_adversary",
    "write_report",
    "write_scenario",
]
