"""Opens an untrusted PDF within limits. Each is checked before the work that it guards against."""

import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import pypdfium2 as pdfium

from numeric.errors import InputError

MAX_PAGES = 100
MAX_GLYPHS = 300_000
MAX_OBJECTS = 300_000
MAX_MEGABYTES, MAX_UNPACKED_MEGABYTES, MAX_PAGE_MEGABYTES = 50, 100, 30
"""Images are unpacked only as far as a picture of the page needs, and do not count as unpacked."""
_MOST_BYTES_A_GLYPH = 8
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_KIND = re.compile(rb"/Subtype\s*/(Image|Form)")
_SHOWN_TEXT = re.compile(rb"(?:\([^()]*+\)|<[0-9A-Fa-f\s]*+>)(?=\s*+[-.\d\s]*+(?:Tj|\]\s*TJ|[(<]))")
_CHUNK = 1 << 14
_INFLATES = "unpacks to more than the limit of {} MB"
_DAMAGED = "The PDF is damaged: export it again."
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


@contextmanager
def opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    """No script or form in the file is run. Any failure of pdfium's inside the block is one `InputError`."""
    _require(len(data) / 1e6, MAX_MEGABYTES, "is larger than the limit of {} MB")
    _require_small_streams(data)
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            _require(len(document), MAX_PAGES, f"has {len(document):,} pages, and the limit is {{}}")
            yield document
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in _LOCKED
        raise InputError(
            "The PDF needs a password: export it without one." if is_locked else _DAMAGED
        ) from None


@contextmanager
def opened_pages(data: bytes) -> Iterator[list[tuple[pdfium.PdfPage, pdfium.PdfTextPage]]]:
    """Each page with its text. All are counted before any is read, which takes far longer."""
    with opened(data) as document, ExitStack() as stack:
        pages, objects, glyphs = [], 0, 0
        for number in range(len(document)):
            page = stack.enter_context(closing(document[number]))
            objects += pdfium.raw.FPDFPage_CountObjects(page)
            _require(objects, MAX_OBJECTS, "has more than the limit of {} pieces of text and drawing")
            page.set_rotation(0)
            text = stack.enter_context(closing(page.get_textpage()))
            _require_few_glyphs(glyphs := glyphs + text.count_chars())
            pages.append((page, text))
        yield pages


def _require(count: float, limit: int, fault: str) -> None:
    if count > limit:
        raise InputError(f"The PDF {fault.format(f'{limit:,}')}.")


def _require_few_glyphs(count: float) -> None:
    _require(count, MAX_GLYPHS, "has more than the limit of {} characters")


def _require_small_streams(data: bytes) -> None:
    """pdfium sets no limit of its own. Streams packed in rarer ways are left to the limits of a worker."""
    total, end = 0.0, 0
    while found := _STREAM.search(data, end):
        kind = _KIND.search(data, max(end, data.rfind(b" obj", end, found.start())), found.start())
        is_image, is_figure = (bool(kind and kind[1] == x) for x in (b"Image", b"Form"))
        unpacker, end, content = zlib.decompressobj(), found.end(), bytearray()
        with suppress(zlib.error):
            while not (is_image or unpacker.eof) and end < len(data):
                content += unpacker.decompress(data[end : end + _CHUNK])
                end = min(end + _CHUNK, len(data)) - len(unpacker.unused_data)
                megabytes = len(content) / 1e6
                _require(total + megabytes, MAX_UNPACKED_MEGABYTES, _INFLATES)
                _require(
                    megabytes * (not is_figure), MAX_PAGE_MEGABYTES, f"has a page or font that {_INFLATES}"
                )
        total += len(content) / 1e6
        if len(content) > _MOST_BYTES_A_GLYPH * MAX_GLYPHS:
            shown = sum(x.end() - x.start() for x in _SHOWN_TEXT.finditer(content))
            _require_few_glyphs(shown / _MOST_BYTES_A_GLYPH)
