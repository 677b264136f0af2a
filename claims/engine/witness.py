"""Decoding of a stored witness into values for a claim's variables."""

from demur.claims.claim import Claim
from demur.counterexamples.store import Counterexample
from demur.properties.falsifier.value_codec import decode_values, extract_scenario_values
from demur.properties.falsifier.variable_order import Plan, Values, build_plan


def build_search_plan(claim: Claim) -> Plan:
    return build_plan(claim.refutation_target, claim.hints)


def decode_witness(claim: Claim, witness: Counterexample) -> Values:
    search_plan = build_search_plan(claim)
    from_scenario = extract_scenario_values(search_plan, witness.scenario) if witness.scenario else {}
    return decode_values(search_plan, {**from_scenario, **(witness.values or {})})
