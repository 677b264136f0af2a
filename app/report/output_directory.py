"""Writes a report to a directory. Only unmodified files of an earlier report are overwritten or deleted."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from demur.internal.files import FileConflictError, write_file

MANIFEST_FILE = ".demur-report"
_MANIFEST_ENTRY = re.compile(r"([0-9a-f]{64})  ((?:figures/)?[\w-][\w.-]*)")


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _create_conflict_error(path: Path) -> FileConflictError:
    return FileConflictError(
        f"{path}: demur did not write this, or it has been edited since. "
        "Move it, or choose another directory."
    )


def _read_manifest(output_directory: Path) -> set[tuple[str, str]]:
    """Return the (digest, name) entries of the manifest in `output_directory`, or an empty set if absent.

    Raise `FileConflictError` if the manifest is malformed.
    """
    if not (manifest_path := output_directory / MANIFEST_FILE).exists():
        return set()
    entries = [
        _MANIFEST_ENTRY.fullmatch(line) for line in manifest_path.read_text("utf-8", "replace").splitlines()
    ]
    if not all(entries):
        raise _create_conflict_error(manifest_path)
    return {(entry[1], entry[2]) for entry in entries if entry}


def _write_manifest(output_directory: Path, entries: set[tuple[str, str]]) -> None:
    write_file(
        output_directory / MANIFEST_FILE,
        "".join(f"{digest}  {name}\n" for digest, name in sorted(entries)),
        replace=True,
    )


def _matches_manifest(path: Path, name: str, manifest_entries: set[tuple[str, str]]) -> bool:
    """Return whether `path` is a regular non-symlink file with (digest, `name`) in `manifest_entries`."""
    return (
        path.is_file()
        and not path.is_symlink()
        and (_compute_digest(path.read_bytes()), name) in manifest_entries
    )


def check_conflicts(
    output_directory: Path, names: Iterable[str], extra_entries: Iterable[tuple[str, str]] = ()
) -> None:
    """Raise `FileConflictError` if a file of `names` exists in `output_directory` and may not be overwritten.

    A file may be overwritten if it matches an entry of the manifest or of `extra_entries`. Also raise
    `FileConflictError` if `output_directory` or its figures/ entry is not a directory.
    """
    for path in (output_directory, output_directory / "figures"):
        if path.exists() and not path.is_dir():
            raise FileConflictError(f"{path}: this is a file, not a directory. Choose another name.")
    manifest_entries = {*_read_manifest(output_directory), *extra_entries}
    for name in names:
        if ((path := output_directory / name).exists() or path.is_symlink()) and not _matches_manifest(
            path, name, manifest_entries
        ):
            raise _create_conflict_error(path)


def write_report_files(output_directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` into `output_directory`, and delete the unmodified, obsolete files of earlier reports.

    `files` maps relative paths to contents. Raise `FileConflictError` before any write if `check_conflicts`
    fails. An interrupted call can be repeated.
    """
    new_entries = {(_compute_digest(content), name) for name, content in files.items()}
    check_conflicts(output_directory, files, extra_entries=new_entries)
    old_entries = _read_manifest(output_directory)
    _write_manifest(output_directory, old_entries | new_entries)
    for name, content in files.items():
        if not _matches_manifest(path := output_directory / name, name, new_entries):
            write_file(path, content, replace=path.exists())
    for name in {name for _, name in old_entries} - files.keys():
        if _matches_manifest(output_directory / name, name, old_entries):
            (output_directory / name).unlink()
    _write_manifest(output_directory, new_entries)
