"""Text formatting of a game's scenario and transcript."""

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import format_short_repr
from demur.learners.game import Transcript
from demur.learners.protocol import Loss, compute_loss
from demur.text.formatting import format_table, pluralize

_LOSS_NAMES = {Loss.NONE: "", Loss.MISTAKE: "mistake", Loss.ABSTENTION: "abstention"}
MAX_LISTED_ROUNDS = 40


def describe_scenario(scenario: Scenario) -> str:
    """Return one line with the learner of `scenario`, its resolved parameters and the concept class."""
    learner = scenario.resolve_learner()
    settings = ", ".join(
        f"{name} = {format_short_repr(value)}"
        for name, value in learner.parameters.items()
        if value is not None
    )
    return f"{learner.name}{f' ({settings})' if settings else ''} on {scenario.concepts.name}"


def format_round_table(transcript: Transcript, show_all: bool, hint: str = "; --all shows them") -> list[str]:
    """Return the lines of a table with one row per round of `transcript`.

    Unless `show_all`, at most `MAX_LISTED_ROUNDS` rounds are listed, and a line that ends in `hint` replaces
    the omitted middle rounds.
    """
    round_count, half = len(transcript.rounds), MAX_LISTED_ROUNDS // 2
    is_truncated = round_count > MAX_LISTED_ROUNDS and not show_all
    rows = [("round", "from", "point", "prediction", "label", "loss")]
    for i in [*range(half), *range(round_count - half, round_count)] if is_truncated else range(round_count):
        (x, y, injected), prediction = transcript.rounds[i], transcript.predictions[i]
        loss = _LOSS_NAMES[compute_loss(prediction, y, injected)]
        prediction_text = "abstain" if prediction is None else str(prediction)
        rows.append(
            (
                str(i + 1),
                "adversary" if injected else "nature",
                format_short_repr(x),
                prediction_text,
                str(y),
                loss,
            )
        )
    lines = format_table(rows)
    if is_truncated:
        lines.insert(half + 1, f"... {pluralize(round_count - 2 * half, 'more round')}{hint}")
    return lines
