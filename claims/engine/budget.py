"""The CPU time budget of one claim, which includes Z3's time and is shared by all phases of its check."""

from collections.abc import Callable, Iterable

from demur.internal.cpu_limit import call_with_cpu_limit, get_cpu_deadline
from demur.internal.deadline import SearchTimeoutError

DEFAULT_SECONDS = 30.0

SEARCH = "the search"
TWIN_SEARCH = "the search of its twin"
WITNESS_CHECK = "the evaluation of a witness"
AUTOMATIC_PROOF = "the automatic proof attempt"
PROOF_CHECK = "the check of the proof"


class Budget:
    """A budget of `seconds` of CPU time from its creation. `timeouts` names the phases that timed out."""

    def __init__(self, seconds: float, timeouts: Iterable[str] = ()) -> None:
        self._deadline = get_cpu_deadline().limit_duration(seconds)
        self.timeouts = tuple(timeouts)

    @property
    def remaining_seconds(self) -> float:
        """The remaining CPU time of the budget or, within `run_phase`, of the current phase."""
        return min(self._deadline.remaining_seconds, get_cpu_deadline().remaining_seconds)

    def record_timeout(self, phase: str) -> None:
        if phase not in self.timeouts:
            self.timeouts += (phase,)

    def run_phase[T](self, phase: str, function: Callable[[], T], fraction: float = 1) -> T | None:
        """Return `function()`, or None if the call exceeds `fraction` of the remaining CPU time.

        On a timeout, `phase` is added to `timeouts`.
        """
        try:
            return call_with_cpu_limit(function, fraction * self.remaining_seconds)
        except SearchTimeoutError:
            self.record_timeout(phase)
            return None
