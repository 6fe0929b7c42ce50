"""Canvas QTI packages. An item takes one answer, so each is complete with its introduction and data.

Canvas draws each group's item on its own. `canvas.zip` is one quiz of such groups, and
`canvas-by-version.zip` has a quiz for each version, which keeps one data set throughout.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from hashlib import sha256
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from derive.document import Paragraph, Strong, Tex
from derive.exams.documents import prompt
from derive.exams.lms.blanks import (
    PRECISION,
    Blank,
    Number,
    Pick,
    as_marked,
    blanks_of,
    decimal,
    solution,
    title,
)
from derive.exams.lms.pages import Page
from derive.exams.lms.qti import Item, add_item
from derive.exams.lms.trees import add, written
from derive.exams.markup import blocks_of
from derive.exams.paper import SetPart, SetQuestion, Version
from derive.exams.spec import Exam
from numeric.errors import InputError

_FOLDER = "files"
_LONGEST_TEXT = 16_000
"""The importer drops a text of over 16,384 characters, and its own links take some."""
_FINEST_TOLERANCE = Decimal("0.0001")
"""Canvas can round to four decimals."""
_OWN_DATA = "<p><small>Use the figures shown here. Other questions may show different ones.</small></p>"


class _Group(NamedTuple):
    title: str
    points: Fraction
    items: list[Item]


def files(exam: Exam, versions: Sequence[Version]) -> dict[str, str | bytes]:
    instructions = Page(versions[0].notation, _FOLDER)
    instructions.add(
        [*([Paragraph((exam.subtitle,))] if exam.subtitle else []), *blocks_of(exam.instructions)]
    )
    by_version: list[list[_Group]] = [[] for _ in versions]
    drawn: list[_Group] = []
    for number, variants in enumerate(zip(*(x.questions for x in versions), strict=True), 1):
        differs = len({(x.csv, x.given) for x in variants}) > 1
        for at, part in enumerate(variants[0].parts):
            name = title(number, variants[0].name, [part])
            each = [
                list(_items(name, x, x.parts[at], version))
                for version, x in zip(versions, variants, strict=True)
            ]
            for groups, items in zip(by_version, each, strict=True):
                groups += _groups(name, part.points, [items])
            warned = [[replace(x, text=_OWN_DATA * differs + x.text) for x in items] for items in each]
            drawn += _groups(name, part.points, warned)
    packages: dict[str, str | bytes] = {"canvas.zip": _package({exam.title: drawn}, instructions.html)}
    if len(versions) > 1:
        quizzes = {
            f"{exam.title}, version {x.number}": own for x, own in zip(versions, by_version, strict=True)
        }
        packages["canvas-by-version.zip"] = _package(quizzes, instructions.html)
    return packages


def _groups(name: str, points: Fraction, each: Sequence[Sequence[Item]]) -> list[_Group]:
    """If versions ask for different numbers of values, the further ones join the groups that all have."""
    count = min(map(len, each))
    return [
        _Group(name, points / count, [item for items in each for item in items[at::count]])
        for at in range(count)
    ]


def _items(name: str, question: SetQuestion, part: SetPart, version: Version) -> Iterator[Item]:
    blanks: Sequence[Blank | None] = blanks_of(part)
    opening, feedback = Page(version.notation, _FOLDER), Page(version.notation, _FOLDER)
    opening.introduce(question)
    opening.add(prompt(replace(as_marked(part), letter="")))
    feedback.add(solution(part, {}, is_essay=not blanks))
    for blank in blanks or [None]:
        text, options = replace(opening), []
        if isinstance(blank, Number):
            power = _power(blank)
            scaled = (", multiplied by ", Tex(f"10^{{{power}}}")) if power else ()
            text.add([Paragraph(("Enter only this: ", Strong(blank.label), *scaled, ".")), PRECISION])
            blank = Number(blank.label, blank.value.scaleb(power), blank.tolerance.scaleb(power))
        elif isinstance(blank, Pick) and part.choices:
            # The feedback names the choices by letter.
            options = [
                text.prose((f"{x}. ", *y.content)) for x, y in zip(blank.options, part.choices, strict=True)
            ]
        elif isinstance(blank, Pick):
            text.add([Paragraph(("Choose only this: ", Strong(blank.label), "."))])
            options = list(blank.options)
        if len(text.html) > _LONGEST_TEXT:
            raise InputError(
                f"question '{question.name}': Canvas takes at most {_LONGEST_TEXT:,} characters of HTML in a "
                f"question, and this has {len(text.html):,}. Shorten its text, or show fewer rows."
            )
        # Students see an item's title, so it does not tell them who has the same version.
        yield Item(name, text.html, feedback.html, blank, tuple(options), text.files | feedback.files)


def _power(number: Number) -> int:
    """In steps of three, to tell little of the answer's size."""
    if not number.tolerance or number.tolerance >= _FINEST_TOLERANCE:
        return 0
    return -3 * ((number.tolerance.adjusted() - _FINEST_TOLERANCE.adjusted()) // 3)


def _ident(*parts: object) -> str:
    return "g" + sha256(ascii(parts).encode()).hexdigest()[:32]


def _assessment(name: str, ident: str, groups: Sequence[_Group]) -> str:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    whole = add(add(root, "assessment", ident=ident, title=name), "section", ident="root_section")
    for at, group in enumerate(groups):
        section = whole
        if len(group.items) > 1:
            section = add(whole, "section", ident=_ident(ident, at), title=group.title)
            selection = add(section, "selection_ordering/selection")
            add(selection, "selection_number", "1")
            add(selection, "selection_extension/points_per_item", decimal(group.points))
        for place, item in enumerate(group.items):
            add_item(section, item, _ident(ident, at, place), group.points)
    return written(root)


def _settings(name: str, ident: str, instructions: str, points: Fraction) -> str:
    """Results are hidden, or the first student to finish would have the key."""
    root = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    settings = {
        "title": name,
        "description": instructions,
        "shuffle_answers": "false",
        "hide_results": "always",
        "quiz_type": "assignment",
        "points_possible": decimal(points),
        "allowed_attempts": "1",
        "available": "false",
    }
    for tag, value in settings.items():
        add(root, tag, value)
    return written(root)


def _package(quizzes: dict[str, list[_Group]], instructions: str) -> bytes:
    manifest = Element(
        "manifest", identifier=_ident(*quizzes), xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    )
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources = add(manifest, "resources")
    contents: dict[str, str | bytes] = {}

    def resource(ident: str, kind: str, path: str, content: str | bytes) -> Element:
        contents[path] = content
        element = add(resources, "resource", identifier=ident, type=kind, href=path)
        add(element, "file", href=path)
        return element

    attached: dict[str, bytes] = {}
    for name, groups in quizzes.items():
        # An import overwrites whatever has the same identifier, so another exam must get other ones.
        ident = _ident(name, [(item.text, item.options) for group in groups for item in group.items])
        quiz = resource(ident, "imsqti_xmlv1p2", f"{ident}/{ident}.xml", _assessment(name, ident, groups))
        add(quiz, "dependency", identifierref=_ident(ident))
        settings = _settings(name, ident, instructions, sum((group.points for group in groups), Fraction(0)))
        kind = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
        resource(_ident(ident), kind, f"{ident}/assessment_meta.xml", settings)
        attached |= {
            key: value for group in groups for item in group.items for key, value in item.files.items()
        }
    for name, content in attached.items():
        resource(_ident(name), "webcontent", f"{_FOLDER}/{name}", content)
    return _zipped({"imsmanifest.xml": written(manifest), **contents})


def _zipped(contents: dict[str, str | bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path, content in contents.items():
            entry = ZipInfo(path)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # as on Unix, wherever it is made
            archive.writestr(entry, content, ZIP_DEFLATED)
    return buffer.getvalue()
