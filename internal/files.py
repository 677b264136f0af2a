"""Atomic file output that replaces a file with different content only if `replace` is true."""

import contextlib
import errno
import os
import time
from collections.abc import Iterator
from pathlib import Path

from demur.internal.errors import InputError

_LOCK_TIMEOUT = 10.0
"""The seconds after which a lock file is considered stale. A writer holds the lock for one rename."""


class FileConflictError(InputError):
    """A file with different content exists at the requested path."""


def write_file(path: str | os.PathLike[str], content: str | bytes, *, replace: bool = False) -> Path:
    """Write `content` to `path` atomically, and return the path.

    Raise `FileConflictError` if `path` has different content and `replace` is false, and `InputError` if the
    file cannot be written.
    """
    path = Path(path)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    temporary_path = path.parent / f".demur-{os.urandom(8).hex()}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(temporary_path, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            (os.replace if replace else _publish_new_file)(temporary_path, path)
        except FileExistsError:
            if path.read_bytes() != data:
                raise FileConflictError(
                    f"{path}: a different file exists at this path. Remove it, or choose another name."
                ) from None
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Check the directory and its free space."
        ) from None
    return path


def check_output_paths(*paths: str | os.PathLike[str] | None, may_exist: bool = True) -> None:
    """Raise `InputError` if one of `paths` cannot be written, or exists and `may_exist` is false.

    Two entries that resolve to one path are also an error. Entries of `paths` that are None are ignored. Call
    this function before computing the content.
    """
    output_paths = [Path(path) for path in paths if path is not None]
    for index, path in enumerate(output_paths):
        directory = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
        if path.resolve() in map(Path.resolve, output_paths[:index]):
            raise InputError(f"{path}: two outputs have this path. Give each a different path.")
        if path.is_dir():
            raise InputError(f"{path}: cannot write it (it is a directory). Give the path of a file.")
        if not directory.is_dir():
            raise InputError(f"{path}: cannot write it ({directory} is not a directory).")
        if not os.access(directory, os.W_OK | os.X_OK):
            raise InputError(f"{path}: cannot write it (no write permission for {directory}).")
        if os.path.lexists(path) and not may_exist:
            raise FileConflictError(
                f"{path}: the file exists. Choose another name, or replace it with --force."
            )


def write_result_file(path: str | os.PathLike[str], content: str | bytes, *, replace: bool) -> None:
    """Write `content` to `path` with `write_file`, or to a fallback path on a conflict.

    If `path` has different content and `replace` is false, write to `path` with a random suffix added to its
    stem, and raise a `FileConflictError` that names this fallback path.
    """
    try:
        write_file(path, content, replace=replace)
    except FileConflictError:
        fallback_path = write_file(Path(path).with_stem(f"{Path(path).stem}-{os.urandom(4).hex()}"), content)
        raise FileConflictError(
            f"{path}: a different file exists at this path. The result is in {fallback_path}."
        ) from None


def _publish_new_file(source: Path, destination: Path) -> None:
    """Create `destination` atomically with the content of `source`.

    Raise `FileExistsError` if `destination` exists.
    """
    try:
        os.link(source, destination)
    except FileExistsError:
        raise
    except OSError:
        # FAT, SMB and FUSE refuse hard links, each with its own errno. A rename replaces its destination,
        # so a lock file keeps other writers from creating one after the test.
        with _hold_lock(destination.parent / ".demur.lock"):
            if os.path.lexists(destination):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST)) from None
            os.rename(source, destination)


@contextlib.contextmanager
def _hold_lock(lock_path: Path) -> Iterator[None]:
    """Hold an exclusive lock in the block by creating `lock_path`, which is atomic on every file system.

    A lock file that still exists after `_LOCK_TIMEOUT` seconds is treated as stale and deleted.
    """
    deadline = time.monotonic() + _LOCK_TIMEOUT
    while True:
        try:
            lock_path.touch(exist_ok=False)
            break
        except FileExistsError:
            time.sleep(0.005)
        if time.monotonic() > deadline:
            lock_path.unlink(missing_ok=True)
            deadline = time.monotonic() + _LOCK_TIMEOUT
    try:
        yield
    finally:
        lock_path.unlink(missing_ok=True)
