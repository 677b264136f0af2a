"""Records which of the user's files a block of code reads."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import stat
import sys
from collections.abc import Iterator
from typing import Any

from demur.internal.user_code import is_user_file

type FileVersion = tuple[str, str | None]
"""A path and the digest of the file's content, or None if it cannot be read."""

_RECORDINGS: list[dict[str, bool]] = []
"""For each active recording: whether each opened path was first opened for reading."""
_MIN_CACHED_SIZE = 2**20


@contextlib.contextmanager
def record_file_reads() -> Iterator[set[FileVersion]]:
    """Yield a set that is filled on exit with the files that Python code read or tried to read in the block.

    The set omits the files of Python, demur and libraries, and files that the block created.
    """
    _install_audit_hook()
    versions: set[FileVersion] = set()
    _RECORDINGS.append({})
    try:
        yield versions
    finally:
        opened = _RECORDINGS.pop()
    for path in {_get_source_path(path) for path, is_read in opened.items() if is_read}:
        if is_user_file(path) and not path.startswith(("/dev/", "/proc/", "/sys/")):
            versions.add((path, hash_file(path)))


def hash_file(path: str) -> str | None:
    """Return the SHA-256 hex digest of the file at `path`, or None if it is unreadable or not regular."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size < _MIN_CACHED_SIZE:
            return _hash_content(path)
        return _hash_large_file(os.path.abspath(path), status.st_size, status.st_ctime_ns, status.st_ino)
    except OSError, ValueError:
        return None


def _hash_content(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def _hash_large_file(path: str, *version: int) -> str:
    return _hash_content(path)


def _get_source_path(path: str) -> str:
    """Return the source path for `path` if it is a cached `.pyc` file, and otherwise `path` unchanged."""
    with contextlib.suppress(ValueError):
        return importlib.util.source_from_cache(path)
    return path


@functools.cache
def _install_audit_hook() -> None:
    """Install `_handle_audit_event` as an audit hook, once per process.

    Installation is deferred to the first recording, because a hook is permanent and slows the interpreter.
    """
    sys.addaudithook(_handle_audit_event)


def _handle_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if _RECORDINGS and event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
        flags = arguments[2] if event == "open" else os.O_RDWR
        is_read = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        _RECORDINGS[-1].setdefault(os.path.abspath(os.fsdecode(arguments[0])), is_read)
