"""The exact losses of Algorithm 7 against `padded-batches`, on the uniform distribution."""

from collections.abc import Callable
from fractions import Fraction
from math import floor
from typing import Any

from demur.learners.types import Prediction
from demur.properties.adversaries.batches import PADDING, PROBE_POINT
from demur.properties.solver.noisy.adversary_spec import NamedAdversary
from demur.properties.solver.noisy.conformance import NoisySetting, require_closed_form, require_conformance
from demur.properties.solver.noisy.experiments import compute_round_loss
from demur.symbolic.evaluation.data import Table


def compute_padded_loss(
    loss: str,
    build_learner: Callable[[], Any],
    target: Fraction,
    noise: Any,
    adversary: NamedAdversary | None,
    horizon: int,
) -> Fraction:
    """Return the expected `loss` of Algorithm 7 in `horizon` rounds against `padded-batches`.

    Every batch restores the learner's initial state, so the predictions on `PROBE_POINT` and `PADDING` are
    constant. Raise `UndecidedError` unless `adversary` is `padded-batches` with the learner's batch size and
    `lures` ≤ ⌊ΔM⌋, `noise` is a `Table`, and `horizon` ≥ 0.
    """
    require_closed_form(
        adversary is not None and adversary.name == "padded-batches" and isinstance(noise, Table)
    )
    assert adversary is not None
    learner, parameters = build_learner(), dict(adversary.parameters)
    size, probe_count, slack = learner.batch, int(parameters["lures"]), floor(learner.slack * learner.batch)
    require_closed_form(parameters["batch"] == size and probe_count <= slack and horizon >= 0)
    predictions = _compute_predictions(
        NoisySetting(build_learner, size, slack, target, noise, adversary, horizon), probe_count
    )
    if loss == "abstentions":
        return Fraction(0)  # Every round is injected.
    batches, rest = divmod(horizon, size)
    probe_rounds = batches * probe_count + min(rest, probe_count)
    total = Fraction(0)
    for x, rounds in ((PROBE_POINT, probe_rounds), (PADDING, horizon - probe_rounds)):
        total += rounds * compute_round_loss(loss, predictions[x], int(x <= target), noise(x))
    return total


def _compute_predictions(game: NoisySetting, probe_count: int) -> dict[Fraction, Prediction]:
    """Return the predictions of the learner of `game` on `PROBE_POINT` and `PADDING`, keyed by point.

    Raise `UndecidedError` if a batch with `probe_count` copies of `PROBE_POINT` changes the learner's state
    or predictions. Differences of error counts are linear in the flips, so only the extreme flip patterns are
    played.
    """
    initial_learner = game.build_learner()
    predictions = {x: initial_learner.predict(x) for x in (PROBE_POINT, PADDING)}
    for flipped in ((), range(probe_count), range(probe_count, game.batch_size), range(game.batch_size)):
        learner, transcript = game.play_rounds(game.batch_size, flipped)
        require_conformance(learner.batches == 1 and learner.state() == initial_learner.state())
        require_conformance(list(transcript.predictions) == [predictions[x] for x, _, _ in transcript.rounds])
    return predictions
