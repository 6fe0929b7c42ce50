"""Bytes to text, for every file that a user hands in."""

import string
from pathlib import Path

from numeric.errors import InputError

_MOST_TYPED_BYTES = 1_000_000
_PLAIN = string.printable.encode()
"""A file of these alone needs no guess at its encoding."""


def read_small(path: Path, what: str, most_bytes: int) -> bytes:
    """`what` names the file's kind in a refusal."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"The {what} '{path}' cannot be read: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise InputError(f"The {what} '{path}' is larger than the limit of {most_bytes:,} bytes.")
    return content


def read_typed(path: Path, what: str) -> str:
    """A small file that an instructor types."""
    content = read_small(path, what, _MOST_TYPED_BYTES)
    if (source := decode(content)) is None:
        raise InputError(f"The {what} '{path}' is not a text file.")
    return source


def decode(data: bytes) -> str | None:
    """The text with "\\n" for every line end, or None when the bytes are not text."""
    if not data.translate(None, _PLAIN):
        return tidy(data.decode())
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # The library's own ranking can put Windows-1252 above valid UTF-8, and so garble a minus sign.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return None if match is None or "\0" in str(match) else tidy(str(match))


def tidy(text: str) -> str:
    """The text without the invisible marks and the line ends that editors differ in."""
    text = text.strip("\ufeff\x1a").replace("\u200b", "").replace("\r\r\n", "\n")
    return text.replace("\r\n", "\n").replace("\r", "\n")
