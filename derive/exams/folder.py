"""An exam's output folder. A run's files arrive all or nothing, and all that stay show the same exam."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from derive.exams.grading_sheet import marks_in
from derive.exams.manifest import MAIN_FILES, MANIFEST, Manifest, Run, read_manifest
from derive.render.files import digest, digest_of_file
from numeric.errors import InputError

_STAGE = ".derive-exam-"
"""Begins the name of a run's hidden folder: `new` gathers its files, and `old` takes those they replace."""
_STAGE_NAME = re.compile(re.escape(_STAGE) + r"[a-z0-9_]{8}")
_ADVICE = "Move it, or choose another folder with -o."
DATA_FILE = re.compile(r"version-\d+/.*(\.csv|-figures\.txt)")


@contextmanager
def open_folder(path: Path, format: str = "") -> Iterator["Folder"]:
    """Files are gathered out of sight, and take their places only if the `with` block ends well."""
    try:
        with ExitStack() as cleanup:
            cleanup.callback(_remove_if_empty, [x for x in (path, *path.parents) if not x.exists()])
            path.mkdir(parents=True, exist_ok=True)
            stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=path))
            cleanup.callback(_discard, stage)
            cleanup.enter_context(_lock(stage))
            for killed in [other for other in path.iterdir() if other != stage and _is_stage(other)]:
                with _lock(killed):
                    _undo(killed)
                shutil.rmtree(killed)
            folder = Folder(stage, format)
            yield folder
            folder.swap()
    except Timeout:
        raise InputError(f"Another run of derive exam is writing in '{path}'.") from None
    except OSError as error:
        raise InputError(f"Cannot write in '{path}': {error.strerror}.") from None


class Folder:
    def __init__(self, stage: Path, format: str) -> None:
        self.path, self._new, self._old = stage.parent, stage / "new", stage / "old"
        self.notes: list[str] = []
        """What the user must be told of other runs' files."""
        self.written: dict[str, str] = {}
        """The digest of each of this run's files."""
        self._format, self._earlier = format, read_manifest(self.path)
        self._editions: list[str] = []
        self._content = sha256()

    def add(self, name: str, content: str | bytes) -> None:
        data = content.encode() if isinstance(content, str) else content
        self.written[name] = digest(data)
        target, known = os.path.join(self.path, name), self._earlier.digests
        if os.path.lexists(target) and digest_of_file(target) not in (self.written[name], known.get(name)):
            cause = (
                "has been edited since it was written" if name in known else "was not written by derive exam"
            )
            raise InputError(f"'{Path(target)}' {cause}, so it is not overwritten. {_ADVICE}")
        with open(_with_parent(self._new, name), "wb") as file:
            file.write(data)

    def identify_version(self, content: str) -> None:
        """Record what the next version is made from, in any format.

        An edition covers every version so far, so a run agrees with one that made fewer versions.
        """
        self._content.update(content.encode())
        self._editions.append(self._content.hexdigest())

    def swap(self) -> None:
        manifest = self._next_manifest()
        stale = self._stale(manifest)
        self._note_strays(manifest)
        (self._new / MANIFEST).write_text(manifest.as_json(), encoding="utf-8")
        # The manifest arrives last, so while it is in `new` the swap is unfinished.
        arriving = [*self.written, MANIFEST]
        for name in (*stale, *arriving):
            if os.path.lexists(os.path.join(self.path, name)):
                _move(name, self.path, self._old)
        for name in arriving:
            _move(name, self._new, self.path)
        _remove_if_empty([(self.path / name).parent for name in stale])

    def _next_manifest(self) -> Manifest:
        runs = {}
        for format, run in self._earlier.runs.items():
            own = [name for name in run.files if name not in self.written and (self.path / name).exists()]
            if format == self._format or not own:
                continue
            if run.edition in self._editions:
                runs[format] = run
            elif run.edition is None and self._has_same_answers(run):
                runs[format] = run
                self.notes.append(
                    f"Kept the {format} files of an earlier release. Their data and answers agree with this "
                    f"run's, but their wording and tolerances may not. To renew them, use --format {format}."
                )
            else:
                self.notes.append(
                    f"Removed the {format} files, which did not match this run's exam, seed, data or "
                    f"versions. To write them again, use --format {format}."
                )
        digests = {name: self._earlier.digests[name] for run in runs.values() for name in run.files}
        runs[self._format] = Run(list(self.written), self._editions[-1] if self._editions else None)
        return Manifest(digests=digests | self.written, runs=runs)

    def _has_same_answers(self, run: Run) -> bool:
        before, now = marks_in(self.path), marks_in(self._new)
        data = filter(DATA_FILE.fullmatch, run.files)
        has_same_data = all(self._earlier.digests[name] == self.written.get(name) for name in data)
        return has_same_data and bool(before) and before == now[: len(before)]

    def _stale(self, manifest: Manifest) -> list[str]:
        dropped = (name for name in self._earlier.digests if name not in manifest.digests)
        stale = [name for name in dropped if (self.path / name).exists()]
        for name in stale:
            if digest_of_file(self.path / name) != self._earlier.digests[name]:
                raise InputError(
                    f"'{self.path / name}' has been edited, so it is not removed, but it would not match "
                    f"this run's files. {_ADVICE}"
                )
        return stale

    def _note_strays(self, manifest: Manifest) -> None:
        """A paper that no run wrote, such as a PDF compiled from `exam.tex`, is the user's to renew."""
        if any(run.edition in self._editions for run in self._earlier.runs.values()):
            return
        ours = manifest.digests | self._earlier.digests
        found = (*self.path.glob("*"), *self.path.glob("version-*/*"))
        papers = (path for path in found if re.sub(r"^key\.", "exam.", path.name) in MAIN_FILES)
        names = sorted({path.relative_to(self.path).as_posix() for path in papers} - set(ours))
        if names:
            listed = ", ".join(names[:4]) + ", ..." * (len(names) > 4)
            self.notes.append(f"These were not written by this run, and may not match it: {listed}")


def _lock(stage: Path) -> BaseFileLock:
    """Held while a run lives. A killed run's workers take a moment to end."""
    return FileLock(stage / "lock", timeout=1)


def _is_stage(path: Path) -> bool:
    is_named = bool(_STAGE_NAME.fullmatch(path.name)) and path.is_dir() and not path.is_symlink()
    return is_named and set(os.listdir(path)) <= {"new", "old", "lock"}


def _discard(stage: Path) -> None:
    """If the swap cannot be undone now, the stage stays, and the next run undoes it."""
    _undo(stage)
    shutil.rmtree(stage, ignore_errors=True)


def _undo(stage: Path) -> None:
    """Put back what an unfinished swap moved. It is safe to repeat, if it is itself cut short."""
    folder, new, old = stage.parent, stage / "new", stage / "old"
    planned, settled = read_manifest(new), read_manifest(folder).digests
    if not planned.runs:
        return
    *_, run = planned.runs.values()
    # Whatever the folder's own manifest vouches for stays, as does a file that has been edited since.
    for name in run.files:
        has_arrived = not (new / name).exists() and digest_of_file(folder / name) == planned.digests[name]
        if has_arrived and settled.get(name) != planned.digests[name]:
            _move(name, folder, new)
    for name in [path.relative_to(old).as_posix() for path in old.rglob("*") if not path.is_dir()]:
        belongs = not settled or settled.get(name) == digest_of_file(old / name)
        if belongs and not os.path.lexists(folder / name):
            _move(name, old, folder)
    (new / MANIFEST).unlink()
    _remove_if_empty([(folder / name).parent for name in run.files])


def _move(name: str, source: Path, target: Path) -> None:
    os.replace(os.path.join(source, name), _with_parent(target, name))


def _with_parent(folder: Path, name: str) -> str:
    """As text, since a `Path` costs more than the system call that it is for."""
    if not os.path.isdir(parent := os.path.dirname(path := os.path.join(folder, name))):
        os.makedirs(parent)
    return path


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in dict.fromkeys(folders):
        with suppress(OSError):
            folder.rmdir()
