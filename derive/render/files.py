"""Writing files whole or not at all, and the digests that tell whether one has changed since."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from numeric.errors import InputError


def write_file(path: str | Path, content: str | bytes) -> None:
    write_files({Path(path): content})


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Text is written as UTF-8. No earlier file is replaced until every new one is complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            if is_stream(path):
                path.write_bytes(data)
                continue
            drafts[path] = Path(os.path.realpath(path)).parent / f".derive-{os.urandom(6).hex()}.tmp"
            drafts[path].write_bytes(data)
            if path.exists():
                shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(os.path.realpath(path))
    except OSError as error:
        raise InputError(f"Cannot write '{path}': {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def digest(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest_of_file(path: Path | str) -> str:
    """Empty for anything but a file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return digest(file.read())
    return ""


def is_stream(path: Path) -> bool:
    """A device or a pipe must be written to, not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)
