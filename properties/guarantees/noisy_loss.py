"""Expected losses under label noise, and the failure probabilities of an update of Algorithm 6."""

from collections.abc import Sequence
from typing import Any

from demur.properties.solver.noisy import evaluation
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.evaluation.data import Table
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import Quantity, define
from demur.symbolic.syntax.sorts import INT, REAL, option_of
from demur.symbolic.syntax.terms import (
    Term,
    empty,
    function,
    if_,
    implies,
    indicator,
    nothing,
    some,
    variable,
)
from demur.symbolic.theories.learning import ABSTAIN, SAMPLE, H, L, T, target, wrong, x, y
from demur.symbolic.theories.noise import update_failures
from demur.symbolic.theories.noise.game import ANY, Game, drawn, eta, massart, n, standard
from demur.symbolic.theories.noise.noisy_thirds import M, survivors, updates
from demur.symbolic.theories.noise.update_failures import (
    ON_THE_LINE,
    a_star,
    build_distant_survivor_event,
    build_expected_count,
    build_window_indicator,
    i,
    removes_target,
    stalls,
)
from demur.symbolic.theories.noise.version_space import LINE_SAMPLE, NO_ROUNDS, D, Delta, disputed
from demur.symbolic.theories.noise.version_space import x as point

excess = indicator(wrong(L, H, x, y)) - indicator(target(x) != y)
"""The learner's mistake indicator minus the target's in a round (H, x, y), also if the learner abstains."""
abstention = indicator(drawn & (L(H, x) == ABSTAIN))
departure = indicator(wrong(L, H, x, target(x)))
"""The indicator that the learner predicts the opposite of the target's label, regardless of the noise."""


def _define_expected_loss(name: str, description: str, loss: Term) -> Quantity:
    parameters = [L, *ANY.values.values(), T]
    body = ANY.build_expectation(ANY.build_gain(loss), T, empty(SAMPLE))

    def compute_loss(*values: Any) -> Any:
        return evaluation.compute_expected_loss(description, body, dict(zip(parameters, values, strict=True)))

    return define(
        name,
        parameters,
        body,
        python=compute_loss,
        text=f"E[{description} of {{L}} in {{T}} rounds "
        "| {target}, {D}, flip rate {noise}, {peeker}]",
        latex=r"\mathbb{{E}}_{{{target}, {D}, {noise}, {peeker}}}"
        rf"[\text{{{{{description}}}}}_{{{{{{T}}}}}}({{L}})]",
    )


excess_mistakes = _define_expected_loss("excess_mistakes", "excess mistakes", excess)
noisy_abstentions = _define_expected_loss("noisy_abstentions", "abstentions", abstention)
expected_departures = _define_expected_loss("expected_departures", "departures", departure)

constant = define("constant", [eta], function(point, eta), python=lambda eta: Table((), eta), text="{eta}")
"""Random classification noise on the line."""
constant_is_massart = prove(
    "constant noise is Massart noise",
    implies(eta >= 0, massart(constant(eta), eta)),
    unfold=[massart, constant],
)

distance = variable("distance", REAL)


def _define_update_probability(
    name: str, event: Term, description: str, latex: str, extra_parameters: Sequence[Term] = ()
) -> Quantity:
    return define(
        name,
        [a_star, D, update_failures.noise, update_failures.peeker, M, Delta, i, T, *extra_parameters],
        build_expected_count(ON_THE_LINE, i, i, event),
        python=lambda *values: evaluation.compute_update_probability(name, *values),
        text=f"P[update {{i}} of noisy-thirds(M={{M}}, Δ={{Delta}}) {description} "
        "| 1{{· ≤ {a_star}}}, {D}, flip rate {noise}, {peeker}, {T} rounds]",
        latex=rf"P_{{{{{{a_star}}, {{D}}, {{noise}}, {{peeker}}, {{T}}}}}}[{latex}]",
    )


removal_chance = _define_update_probability(
    "removal_chance", removes_target, "removes the target", r"f^* \in F_{{{i}-1}} \setminus F_{{{i}}}"
)
stall_chance = _define_update_probability(
    "stall_chance",
    stalls,
    "starts with the target and keeps over 2/3 of ρ₁",
    r"f^* \in F_{{{i}-1}},\ \rho_1(F_{{{i}}}) > \tfrac23 \rho_1(F_{{{i}-1}})",
)
survival_chance = _define_update_probability(
    "survival_chance",
    build_distant_survivor_event(distance),
    "starts with the target and keeps a threshold that differs from it on over {distance} points",
    r"f^* \in F_{{{i}-1}},\ \exists f \in F_{{{i}}}: |D_M^f| > {distance}",
    [distance],
)

_NO_POINT = nothing(option_of(REAL))
_history, _count = variable("H", LINE_SAMPLE), variable("k", INT)
nature = define(
    "nature",
    [],
    function(_history, _NO_POINT),
    python=lambda: create_named_adversary("nature"),
    text="nature alone",
)()
opening = define(
    "opening",
    [point, _count],
    function(_history, if_(length(_history) < _count, some(point), _NO_POINT)),
    python=lambda x, k: create_named_adversary("opening", point=x, count=k),
    text="{k} injections of {x}, then nature",
)
GAME_WITHOUT_INJECTIONS = Game(ON_THE_LINE.target, D, update_failures.noise, standard(nature))

waiting_chance = define(
    "waiting_chance",
    [a_star, D, update_failures.noise, M, Delta, _history, n],
    GAME_WITHOUT_INJECTIONS.build_expectation(
        GAME_WITHOUT_INJECTIONS.build_gain(0), n, _history, indicator(updates(_history) == i)
    ).where(i=updates(_history)),
    python=evaluation.compute_waiting_probability,
    text="P[no update of noisy-thirds(M={M}, Δ={Delta}) in {n} draws from {D} after {H} "
    "| 1{{· ≤ {a_star}}}, flip rate {noise}]",
    latex=r"P_{{{a_star}, {D}, {noise}}}[\text{{no update in }} {n} \text{{ draws after }} {H}]",
)

batch_abstention = build_window_indicator(i, i, drawn & disputed(survivors(_history), point))
batch_abstentions = define(
    "batch_abstentions",
    [a_star, D, update_failures.noise, update_failures.peeker, M, Delta, i, T],
    ON_THE_LINE.build_expectation(ON_THE_LINE.build_gain(batch_abstention), T, NO_ROUNDS),
    python=evaluation.compute_batch_abstentions,
    text="E[abstentions of noisy-thirds(M={M}, Δ={Delta}) during batch {i} "
    "| 1{{· ≤ {a_star}}}, {D}, flip rate {noise}, {peeker}, {T} rounds]",
    latex=r"\mathbb{{E}}_{{{a_star}, {D}, {noise}, {peeker}, {T}}}[\text{{abstentions during batch }} {i}]",
)
