"""A solver subprocess that reads scripts from its standard input, and a pool of idle subprocesses."""

import atexit
import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from queue import SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread

lazy import psutil

from demur.internal.cpu_limit import running_child_seconds


class SolverProcess:
    """A running `command`, whose pipes are served by threads so that no read or write blocks the caller."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], lifetime_seconds: float) -> None:
        self.expiry_time = time.monotonic() + lifetime_seconds
        """The `time.monotonic` value at which `command` may end by its own timeout."""
        self.popen = Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True, errors="replace", env=env
        )
        self.inputs: SimpleQueue[str | None] = SimpleQueue()
        """The text to write to standard input. None closes it."""
        self.output_lines: SimpleQueue[str | None] = SimpleQueue()
        """The lines of standard output, followed by None at its end."""
        self.error_output: SimpleQueue[str] = SimpleQueue()
        """The whole standard error, once it has ended."""
        self.cpu_seconds = 0.0
        for target in (self._write_inputs, self._read_output, self._read_errors):
            Thread(target=target, daemon=True).start()

    def _write_inputs(self) -> None:
        assert self.popen.stdin
        with suppress(OSError), self.popen.stdin as stdin:  # The exit status reports a broken pipe.
            for text in iter(self.inputs.get, None):
                stdin.write(text)
                stdin.flush()

    def _read_output(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as stdout:
            for line in stdout:
                self.output_lines.put(line)
        self.output_lines.put(None)

    def _read_errors(self) -> None:
        assert self.popen.stderr
        with self.popen.stderr as stderr:
            self.error_output.put(stderr.read())

    def update_cpu_time(self) -> None:
        """Update `cpu_seconds`, which `get_cpu_time` includes until the process is terminated."""
        with suppress(psutil.NoSuchProcess):
            self.cpu_seconds = sum(psutil.Process(self.popen.pid).cpu_times()[:2])
            running_child_seconds[self.popen.pid] = self.cpu_seconds

    def wait_for_exit(self) -> int:
        """Wait for the process to exit, and return its exit status."""
        running_child_seconds.pop(self.popen.pid, None)
        return self.popen.wait()

    def terminate(self) -> None:
        self.inputs.put(None)
        self.popen.kill()
        self.wait_for_exit()


_idle_processes: defaultdict[tuple[str, ...], list[SolverProcess]] = defaultdict(list)


def acquire_process(key: tuple[str, ...], min_seconds: float) -> SolverProcess | None:
    """Remove from the pool and return an idle process for `key` that expires in more than `min_seconds`.

    Return None if the pool has no such process. Terminate each examined process that expires earlier.
    """
    with suppress(IndexError):
        while process := _idle_processes[key].pop():
            if process.expiry_time - time.monotonic() > min_seconds and process.popen.poll() is None:
                return process
            process.terminate()
    return None


def release_process(key: tuple[str, ...], process: SolverProcess) -> None:
    _idle_processes[key].append(process)


@atexit.register
def terminate_idle_processes() -> None:
    """Terminate all idle solver processes.

    If the parent process is killed before this call, the solver processes exit at the end of their standard
    input.
    """
    while _idle_processes:
        for process in _idle_processes.popitem()[1]:
            process.terminate()


def _reset_after_fork() -> None:
    _idle_processes.clear()
    running_child_seconds.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
