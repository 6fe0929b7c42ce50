"""Replaces an earlier run's files with a new run's, all or nothing, and touches no other file."""

import hashlib
import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from types import TracebackType

from numeric.errors import InputError

MANIFEST = ".derive-exam.json"
"""The files that the last run wrote, each with its digest."""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    """Files are gathered out of sight, and take their places only if the `with` block ends well."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: dict[str, str] = {}
        self._made = [folder for folder in (path, *path.parents) if not folder.exists()]

    def __enter__(self) -> "Folder":
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._stage = Path(tempfile.mkdtemp(prefix=".derive-exam-", dir=self.path))
        except OSError as error:
            raise InputError(f"Cannot write in '{self.path}': {error.strerror}.") from None
        return self

    def add(self, name: str, content: str | bytes) -> None:
        data = content.encode() if isinstance(content, str) else content
        target = self.path / name
        if (
            os.path.lexists(target)
            and not self._is_ours(name)
            and not (target.is_file() and target.read_bytes() == data)
        ):
            cause = (
                "has been edited since it was written"
                if name in self._earlier()
                else "was not written by derive exam"
            )
            raise InputError(
                f"'{target}' {cause}, so it is not overwritten. Move it, or choose another folder with -o."
            )
        (self._stage / "new" / name).parent.mkdir(parents=True, exist_ok=True)
        (self._stage / "new" / name).write_bytes(data)
        self._written[name] = _digest(data)

    @property
    def files(self) -> list[Path]:
        return [self.path / name for name in self._written]

    def _earlier(self) -> dict[str, str]:
        if not hasattr(self, "_manifest"):
            self._manifest: dict[str, str] = {}
            with suppress(OSError, ValueError, AttributeError):
                listed = json.loads((self.path / MANIFEST).read_bytes()).items()
                inside = ((PurePosixPath(name), digest) for name, digest in listed)
                self._manifest = {
                    str(name): digest
                    for name, digest in inside
                    if not name.is_absolute() and ".." not in name.parts
                }
        return self._manifest

    def _is_ours(self, name: str) -> bool:
        target = self.path / name
        return target.is_file() and self._earlier().get(name) == _digest(target.read_bytes())

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self._swap()
        except OSError as failure:
            error = failure
        finally:
            shutil.rmtree(self._stage, ignore_errors=True)
            _remove_if_empty(self._made)
        if isinstance(error, OSError):
            raise InputError(f"Cannot write in '{self.path}': {error.strerror}.") from None

    def _swap(self) -> None:
        new, old = self._stage / "new", self._stage / "old"
        (new / MANIFEST).write_text(json.dumps(self._written, indent=1), encoding="utf-8")
        stale = [name for name in self._earlier() if name not in self._written and self._is_ours(name)]
        arriving = [*self._written, MANIFEST]
        moves = [
            (self.path / name, old / name) for name in (*stale, *arriving) if (self.path / name).exists()
        ]
        moves += [(new / name, self.path / name) for name in arriving]
        done = 0
        try:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                done += 1
                source.replace(target)
        except BaseException:
            for source, target in reversed(moves[:done]):
                if not source.exists():
                    target.replace(source)
            raise
        finally:
            _remove_if_empty([(self.path / name).parent for name in (*stale, *arriving) if "/" in name])


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in dict.fromkeys(folders):
        with suppress(OSError):
            folder.rmdir()
