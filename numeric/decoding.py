"""Bytes to text, for every file that a user hands in."""


def decode(data: bytes) -> str | None:
    """The text with "\\n" for every line end, or None when the bytes are not text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # The library's own ranking can put Windows-1252 above valid UTF-8, and so garble a minus sign.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return None if match is None or "\0" in str(match) else tidy(str(match))


def tidy(text: str) -> str:
    """The text without the invisible marks and the line ends that editors differ in."""
    text = text.strip("\ufeff\x1a").replace("\u200b", "").replace("\r\r\n", "\n")
    return text.replace("\r\n", "\n").replace("\r", "\n")
