"""Writing a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from numeric.errors import InputError


def write_file(path: str | Path, content: str | bytes) -> None:
    """Text is written as UTF-8. A failure leaves any earlier file as it was."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f".derive-{os.urandom(6).hex()}.tmp"
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe must be written to, not replaced.
            Path(path).write_bytes(data)
            return
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write '{path}': {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
