"""A document inside an author's own LaTeX file."""

import re
from pathlib import Path

from derive.document import Document
from derive.notation.style import KUTNER, Notation
from derive.render.fragment import NARROWEST, PACKAGES, Writer
from derive.render.pictures import Beside
from numeric.errors import InputError


def files_from_template(
    template: str, document: Document, path: Path, notation: Notation = KUTNER
) -> dict[Path, str | bytes]:
    """The template's text with {{body}}, {{title}} and {{packages}} filled in, after the images it needs."""
    if "{{body}}" not in template:
        raise InputError("The template has no {{body}} to say where the document goes.")
    images = Beside(path)
    writer = Writer(notation, NARROWEST, images.link)
    parts = {
        "body": writer.body(document) + "\n",
        "title": writer.prose(document.title),
        "packages": PACKAGES,
    }
    # One pass, so that a marker in what is filled in stays text.
    filled = re.sub(r"\{\{(body|title|packages)\}\}", lambda found: parts[found[1]], template)
    return {**images.files, path: filled}
