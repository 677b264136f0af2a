"""Generation of trial plans. Early trials are short and have a small α, to find simple faults quickly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, singledispatch
from random import Random

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import parse_rational
from demur.learners.catalog import LEARNERS, list_parameter_names
from demur.learners.classes import ConceptClass, Finite, Tree
from demur.learners.classes.base import EuclideanClass
from demur.learners.distributions import Distribution, Uniform, Weighted
from demur.learners.noise import ConstantNoise
from demur.properties.adversaries.program import encode_strategy
from demur.properties.generation.extremal_samples import has_extremal_construction
from demur.properties.generation.interpreter import create_point_sampler
from demur.properties.generation.program import GRIDS, Move, Program
from demur.properties.generation.program_strategies import FLOAT_GRIDS, Draw, draw_choices, draw_program
from demur.properties.guarantees.guarantee import ABSTENTIONS, ATTACKABLE, EXCESS, MISTAKES
from demur.properties.guarantees.registry import (
    find_guarantee,
    get_search_profile,
    has_constructor_parameter,
    to_reference_scenario,
)
from demur.properties.guard.config import GuardConfig
from demur.properties.guard.sequential_test import can_reject_bound
from demur.properties.search.budget import compute_critical_size

ALPHAS = tuple(
    map(parse_rational, (1, "3/2", 2, "5/2", 3, "1/2", 4, "9/2", 6, 8, "17/2", 9, 12, 16, "33/2", 20, 33))
)
VOTE_ALPHAS = tuple(
    map(parse_rational, (1, 2, "1/2", 0, "3/2", 3, 4, 5, 8, "19/2", 12, 16, 30, 64, 100, 300))
)
_MAX_FAN_WIDTH = 10_000
_LENGTHS = (8, 12, 16, 24, 32, 48, 64, 96, 128)
_SPANS = (3, 4, 8, 16, 32, 64, 1024)
_EARLY_TRIAL_COUNT = 100
"""Trials with a lower index use small extremal samples, since an attack replays a sample once per point."""
_RESERVED_ROUNDS = 4
"""The rounds of the horizon that are reserved for an attack's injection."""
_EXTENSION_PERIOD = 256
"""The period, in trials, at which a game is extended until its maximum loss exceeds its bound."""
_MAX_EXTENDED_LENGTH, _MAX_EXTENDED_HORIZON = 512, 300_000


@dataclass(frozen=True)
class TrialPlan:
    kind: str
    """`rounds` runs `program`, `extremal` attacks an extremal sample, and `games` simulates `game`."""
    game: Scenario
    program: Program
    length: int


def draw_trial_plan(config: GuardConfig, index: int, draw: Draw) -> TrialPlan:
    profile = get_search_profile(config.like)
    counts_votes = profile.counts_votes
    lengths = _list_game_lengths(config, compute_critical_size(config.learner.parameters, counts_votes))
    lengths = lengths[: 2 + index] if config.max_rounds is None else [min(config.max_rounds, lengths[-1])]
    # Short games are cheaper, so they get a higher weight.
    weighted_lengths = [length for length in lengths for _ in range(round((lengths[-1] / length) ** 0.6))]
    length, size, horizon_factor = draw_choices(draw, weighted_lengths, (2, 2, 1, 3), (1, 1, 8))
    concepts = config.base_scenario.concepts
    if profile.is_noisy:
        return _draw_noisy_plan(config, index, draw, length)
    is_extended = (
        profile.extends_games and MISTAKES in config.guarantees and _can_extend_trial(config, index, 3)
    )
    if is_extended:
        length, horizon_factor = _find_length_above_mistake_bound(config, length), 1
    is_extremal = ATTACKABLE in config.guarantees and index % 4 == 1 and has_extremal_construction(concepts)
    max_rounds = length // (6 if is_extremal and index < _EARLY_TRIAL_COUNT else 2)
    [alpha] = draw_choices(
        draw, _list_reachable_alphas(counts_votes, max_rounds if config.max_rounds is None else length)
    )
    horizon = config.base_scenario.horizon or (length + _RESERVED_ROUNDS) * horizon_factor
    game = config.build_scenario(concepts, horizon, {"alpha": alpha, "size": size}, None)
    critical_size = compute_critical_size(game.resolve_learner().parameters, counts_votes)
    if index % 8 == 2:
        # With an unreachable α, a correct guess cannot mask a discarded forced label.
        game = config.build_scenario(
            concepts, horizon, {"alpha": Fraction(length ** (1 + counts_votes)), "size": size}, None
        )
    program = _draw_trial_program(config, draw, length, critical_size)
    if is_extended:
        # With a seed divisible by 8, the game continues after every label is forced.
        program = replace(program, loop=(*program.loop, Move("anywhere")), seed=8 * program.seed)
    rng = Random(program.seed)
    if config.generates_classes:
        class_size = length
        if profile.needs_small_classes and index % 4 == 1:
            # A fan has the most attackable points that a small class allows.
            class_size, program = 3, replace(program, opening=(Move("fan", length, looks=1),))
        game = replace(
            game, concepts=_generate_concept_class(game.concepts, program, class_size, critical_size, rng)
        )
    if game.distribution is None and (
        profile.uses_draws or has_constructor_parameter(config.learner, "distribution")
    ):
        game = replace(game, distribution=_generate_distribution(config, game.concepts, program, rng))
    if ABSTENTIONS in config.guarantees and index % 8 == 7:
        return _build_simulation_plan(
            config,
            replace(game, horizon=config.base_scenario.horizon or 40 * game.concepts.vc_dimension),
            program,
        )
    if is_extremal:
        return TrialPlan(
            "extremal", game, program, config.max_rounds or config.base_scenario.horizon or 4 * length
        )
    return TrialPlan("rounds", game, program, length)


def _can_extend_trial(config: GuardConfig, index: int, offset: int) -> bool:
    """Return whether `index` % `_EXTENSION_PERIOD` is `offset` and `config` has no horizon or round limit."""
    return (
        index % _EXTENSION_PERIOD == offset
        and config.base_scenario.horizon is None
        and config.max_rounds is None
    )


def _find_length_above_mistake_bound(config: GuardConfig, length: int) -> int:
    """Return the smallest game length of at least `length` that exceeds the mistake bound of `config.like`.

    Return `length` if there is no mistake bound, or if no length below `_MAX_EXTENDED_LENGTH` exceeds it.
    """
    assert config.like is not None
    for extended in range(length, _MAX_EXTENDED_LENGTH):
        game = config.build_scenario(config.base_scenario.concepts, extended + _RESERVED_ROUNDS, {}, None)
        guarantee = find_guarantee(reference := to_reference_scenario(game, config.like), MISTAKES)
        if guarantee is None or extended > guarantee.compute_prefix_bound(reference, extended):
            return extended
    return length


@singledispatch
def _get_mistake_moves(concepts: ConceptClass) -> tuple[str, ...]:
    """Return the kinds of move that tend to cause a mistake on `concepts`, repeated by weight."""
    return ("chain",) * 4 + ("open",)


@_get_mistake_moves.register
def _get_euclidean_mistake_moves(concepts: EuclideanClass) -> tuple[str, ...]:
    return ("edge",) * 6 + ("chain", "fan", "open")


def _draw_trial_program(config: GuardConfig, draw: Draw, length: int, critical_size: int) -> Program:
    """Draw a program of `length` rounds for `config`, whose learner predicts after `critical_size` points.

    A `length` below 40 adds the shape `mix`. A larger `length` increases the weight of `delayed-cycle` and of
    wide integer lattices, on which arithmetic is faster.
    """
    profile = get_search_profile(config.like)
    favors_negatives = profile.favors_negatives and config.learner.parameters.get("reference") is None
    return draw_program(
        draw,
        length,
        critical_size,
        shapes=(
            "delayed-cycle",
            "cycle",
            "free",
            *(("mix", "mix") if length < 40 else ("delayed-cycle", "delayed-cycle")),
        ),
        mistake_kinds=_get_mistake_moves(config.base_scenario.concepts),
        evidence_labels=(0,) * 15 + (1,) if favors_negatives else (0, 1),
        looks=(1, 1, 2),
        spans=[span for span in _SPANS if 8 * span >= min(length, 128)],
        grids=("whole",) * max(1, min(length, 128) // 3) + (FLOAT_GRIDS if config.takes_floats else GRIDS),
        nature=profile.uses_draws,
    )


@cache
def _list_reachable_alphas(counts_votes: bool, max_rounds: int) -> list[Fraction]:
    """Return the values of α whose critical size is at most `max_rounds`.

    The values come from `VOTE_ALPHAS` if `counts_votes`, and otherwise from `ALPHAS`. The first four entries
    of that tuple are always prepended, which increases their sampling weight.
    """
    alphas = VOTE_ALPHAS if counts_votes else ALPHAS
    return [
        *alphas[:4],
        *(alpha for alpha in alphas if compute_critical_size({"alpha": alpha}, counts_votes) <= max_rounds),
    ]


def _list_game_lengths(config: GuardConfig, critical_size: int) -> list[int]:
    """Return the game lengths for `config` and `critical_size` in increasing order.

    The maximum is the horizon, or else depends on `critical_size` and the reference learner's search profile.
    """
    parameters = {**config.learner.parameters, **dict.fromkeys(config.varied_parameters)}
    default_length = get_search_profile(config.like).get_game_length(
        config.base_scenario.concepts, parameters
    )
    max_length = config.base_scenario.horizon or max(
        default_length, min((6 if default_length > 28 else 2) * critical_size, 4096)
    )
    doublings = [256 << k for k in range((max_length // 256).bit_length())]
    shorter = [length for length in (*_LENGTHS, *doublings) if length < max_length]
    return [*shorter[:1], *(length for length in shorter[1:] if length > critical_size), max_length]


def _draw_noisy_plan(config: GuardConfig, index: int, draw: Draw, length: int) -> TrialPlan:
    simulates = index % 8 == 7 and bool(config.guarantees.keys() & {EXCESS, ABSTENTIONS})
    twentieths, simulation_horizon, batch, eighths, sixteenths, name = draw_choices(
        draw,
        (0, 1, 2, 4),
        (500, 2000, 8000),
        (1, 2, 3, 4, 8, 9),
        (0, 1, 2, 4),
        range(17),
        ("nature", "middle-third"),
    )
    is_extended = simulates and _can_extend_trial(config, index, 7)
    # The horizon that a bound needs grows with η.
    eta = config.learner.parameters.get(
        "eta", Fraction(min(twentieths, 1) if is_extended else twentieths, 20)
    )
    horizon = config.base_scenario.horizon or (simulation_horizon if simulates else 8 * length)

    def create_game(horizon: int) -> Scenario:
        parameters = {"eta": eta, "batch": batch, "slack": Fraction(eighths, 8)}
        if simulates:
            parameters = {"eta": eta, **get_search_profile(config.like).get_tuned_parameters(eta, horizon)}
        game = config.build_scenario(config.base_scenario.concepts, horizon, parameters, Uniform())
        return replace(game, noise=ConstantNoise(eta), target=Fraction(sixteenths, 16))

    if is_extended:
        bound_names = config.guarantees.keys() & {EXCESS, ABSTENTIONS}
        doublings = (
            horizon << exponent for exponent in range((_MAX_EXTENDED_HORIZON // horizon).bit_length())
        )
        sufficient = (
            extended
            for extended in doublings
            if all(can_reject_bound(name, config.like, create_game(extended)) for name in bound_names)
        )
        horizon = next(sufficient, horizon)
    game = create_game(horizon)
    has_batches = config.like is not None and "batch" in list_parameter_names(LEARNERS[config.like])
    length = horizon if has_batches and "batch" not in config.varied_parameters else length
    program = draw_program(draw, length, 1, looks=(1, 2), nature=True)
    if not simulates:
        return TrialPlan("rounds", game, program, length)
    if name == "middle-third" and has_batches and not config.takes_floats:
        game = replace(game, target=Fraction(0), strategy={"name": name})
    return TrialPlan("games", replace(game, seed=program.seed), program, horizon)


def _build_simulation_plan(config: GuardConfig, game: Scenario, program: Program) -> TrialPlan:
    strategy = encode_strategy(program) if program.seed % 2 else {"name": "nature"}
    assert game.horizon is not None
    return TrialPlan("games", replace(game, strategy=strategy, seed=program.seed), program, game.horizon)


def _generate_distribution(
    config: GuardConfig, concepts: ConceptClass, program: Program, rng: Random
) -> Distribution:
    sampler = create_point_sampler(concepts, program)
    for _ in range(rng.choice((3, 5, 8))):
        if config.allows_point(x := sampler.draw_any_point()):
            sampler.add_example(x, sampler.get_forced_label(x) or 0)
    points = tuple(dict(sampler.history)) or (concepts.candidates([])[0],)
    weights = [rng.choice((1, 1, 2, 9)) for _ in points]
    return Weighted(points, tuple(Fraction(weight, sum(weights)) for weight in weights))


def _generate_concept_class(
    placeholder: ConceptClass, program: Program, length: int, critical_size: int, rng: Random
) -> ConceptClass:
    burst_size = max((move.count for move in program.opening if move.label == 0), default=0)
    if isinstance(placeholder, Tree):
        return Tree(_generate_forest(2 * length, critical_size, burst_size, rng))
    tree = Tree(_generate_forest(min(length, 40), critical_size, min(burst_size, 20), rng))
    # A node with one child is a twin of that child if no concept ends at the node.
    ends = [node for node in tree.domain if rng.random() < 0.8] if rng.random() < 0.5 else tree.domain
    return Finite(tuple("".join(str(tree.label(end, x)) for x in tree.domain) for end in (None, *ends)))


def _generate_forest(size: int, critical_size: int, burst_size: int, rng: Random) -> tuple[int, ...]:
    """Return the parent array of a random forest with at least `size` nodes.

    The forest consists of chains and of fans, whose widths usually exceed `critical_size`. If `burst_size` >
    `critical_size`, the forest starts with more than `burst_size` roots with probability 3/4.
    """
    parents = (
        [-1] * (burst_size + rng.randint(1, 3)) if burst_size > critical_size and rng.random() < 0.75 else []
    )
    widths: Sequence[int] = rng.choice(
        ([critical_size + 1], [critical_size + 2], [1, 2, 3], [2, critical_size + 1, size // 3])
    )
    chain_probability, random_parent_probability = rng.choice((0, 0, 0.3, 0.7)), rng.choice((0, 0, 0.3, 1))
    while len(parents) < size:
        base = (
            rng.randrange(-1, len(parents)) if rng.random() < random_parent_probability else len(parents) - 1
        )
        if rng.random() < chain_probability:
            parents += [base, *range(len(parents), len(parents) + rng.choice((0, 1, 2, size // 4)))]
        else:
            parents += [base] * max(1, min(rng.choice(widths), _MAX_FAN_WIDTH))
    if rng.random() < 0.7:
        return tuple(parents)
    permutation = rng.sample(range(len(parents)), len(parents))
    renamed = dict(zip(permutation, ([*permutation, -1][parent] for parent in parents), strict=True))
    return tuple(renamed[node] for node in range(len(parents)))
