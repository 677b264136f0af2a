"""Exports a game in the PRISM language, so that PRISM or Storm can verify its value independently."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from demur.counterexamples.scenario import Source, load_scenario
from demur.internal.errors import InputError
from demur.internal.long_numbers import format_rational
from demur.learners.game import NO_TARGET
from demur.learners.protocol import AdversaryModel
from demur.properties.solver.finite_game import FiniteGame, get_injectable_points, iter_finite_games
from demur.properties.solver.limits import MAX_STATES
from demur.properties.solver.state_graph import StateGraph
from demur.properties.solver.worst_case import build_checked_graph

_MAX_INTEGER_LITERAL = 2**31 - 1


def prism_model(
    source: Source = None, objective: str = "total", *, max_states: int = MAX_STATES, **keys: Any
) -> str:
    """Return the scenario `source` as a PRISM MDP, whose first line is the query for `objective`.

    The state graph is not minimized, so the model also verifies the minimization. Raise `InputError` if the
    scenario has no target, and `SolverLimitError` if it exceeds `max_states` states.
    """
    scenario = load_scenario(source, **keys)
    if scenario.target is NO_TARGET:
        raise InputError(
            "a PRISM model is for one target. Give `target`, such as the one that `solve` reports."
        )
    [game] = iter_finite_games(scenario, objective, get_injectable_points(scenario))
    graph = build_checked_graph(game, max_states, lambda steps: None)
    peeking = scenario.adversary == AdversaryModel.PEEKING
    lines = [
        f"// Rmax=? [C<={game.horizon * (2 if peeking else 1)}]",
        f"// The value of that query is the worst-case expectation of: {objective}.",
        "// s is the learner's state. Points count from 0, in the order of the domain or distribution.",
        "mdp",
        "module game",
        f"  s : [0..{max(1, len(graph.successors) - 1)}] init 0;",
        *(_iter_peeking_commands if peeking else _iter_standard_commands)(graph, game),
        "endmodule",
        'rewards "loss"',
        "  [inject0] true : 0;",
        *_iter_rewards(graph, game, peeking),
        "endrewards",
    ]
    return "\n".join(lines) + "\n"


def _format_probability(probability: Fraction) -> str:
    """Return `probability` as an exact PRISM expression.

    An integer literal has 32 bits in PRISM and 64 in Storm, but both tools read a decimal literal of any
    length exactly in their exact modes. A denominator above `_MAX_INTEGER_LITERAL` and its numerator are
    therefore divided by a power of ten, which keeps them in the range of a double.
    """
    if probability.denominator <= _MAX_INTEGER_LITERAL:
        return str(probability)
    denominator = format_rational(probability.denominator)
    numerator = format_rational(probability.numerator).zfill(len(denominator))
    return f"{numerator[0]}.{numerator[1:]}/{denominator[0]}.{denominator[1:]}"


def _iter_standard_commands(graph: StateGraph, game: FiniteGame) -> Iterator[str]:
    for s, row in enumerate(graph.successors.tolist()):
        probabilities: dict[int, Fraction] = defaultdict(Fraction)
        for x in game.support:
            probabilities[row[x]] += game.weights[x]
        yield (
            f"  [nature] s={s} -> "
            + " + ".join(
                f"{_format_probability(p)}:(s'={successor})" for successor, p in probabilities.items()
            )
            + ";"
        )
        for x, successor in enumerate(row):
            yield f"  [inject{x}] s={s} -> (s'={successor});"


def _iter_peeking_commands(graph: StateGraph, game: FiniteGame) -> Iterator[str]:
    yield f"  d : [-1..{len(game.examples) - 1}] init -1; // A round is the draw d, then the choice."
    yield (
        "  [draw] d=-1 -> "
        + " + ".join(f"{_format_probability(game.weights[x])}:(d'={x})" for x in game.support)
        + ";"
    )
    for s, row in enumerate(graph.successors.tolist()):
        for x in game.support:
            yield f"  [nature] s={s} & d={x} -> (s'={row[x]}) & (d'=-1);"
        for x, successor in enumerate(row):
            yield f"  [inject{x}] s={s} & d>=0 -> (s'={successor}) & (d'=-1);"


def _iter_rewards(graph: StateGraph, game: FiniteGame, peeking: bool) -> Iterator[str]:
    on_injection, on_draw = game.get_loss_mask(injected=True), game.get_loss_mask(injected=False)
    for s, losses in enumerate(graph.losses.tolist()):
        yield from (f"  [inject{x}] s={s} : 1;" for x, loss in enumerate(losses) if on_injection[loss])
        loss_points = [x for x in game.support if on_draw[losses[x]]]
        if peeking:
            yield from (f"  [nature] s={s} & d={x} : 1;" for x in loss_points)
        elif loss_points:
            probability = sum((game.weights[x] for x in loss_points), Fraction(0))
            yield f"  [nature] s={s} : {_format_probability(probability)};"
