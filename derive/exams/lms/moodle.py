"""Moodle XML: a category for each question, whose versions are the variants that a quiz draws from.

All the parts that Moodle can mark make one cloze question, so one draw gives them the same data.
A cloze question cannot hold an essay, so each essay has a category of its own.
"""

from base64 import b64encode
from collections.abc import Sequence
from fractions import Fraction
from html import escape
from math import lcm
from xml.etree.ElementTree import Element

from derive.document import Paragraph, Strong
from derive.exams import keys
from derive.exams.documents import prompt
from derive.exams.lms.blanks import PRECISION, Blank, Number, as_marked, blanks_of, decimal, solution, title
from derive.exams.lms.pages import Page
from derive.exams.lms.trees import add, written
from derive.exams.markup import blocks_of
from derive.exams.paper import LETTERS, SetPart, Version, in_points
from derive.exams.spec import Exam

_FOLDER = "@@PLUGINFILE@@"
_LONGEST_NAME = 150
"""Moodle keeps 255 characters, and the name's escapes, version and points need some."""


def files(exam: Exam, versions: Sequence[Version]) -> dict[str, str | bytes]:
    quiz = Element("quiz")
    if exam.instructions:
        _category(quiz, exam.title[:_LONGEST_NAME])
        text = Page(versions[0].notation, _FOLDER)
        text.add(blocks_of(exam.instructions))
        _question(quiz, "description", "Instructions", text, Fraction(0))
    for number, variants in enumerate(zip(*(x.questions for x in versions), strict=True), 1):
        places = range(len(variants[0].parts))
        marked = [at for at in places if all(blanks_of(variant.parts[at]) for variant in variants)]
        for group in sorted(filter(None, [marked, *([at] for at in places if at not in marked)])):
            parts = [variants[0].parts[at] for at in group]
            name = title(number, variants[0].name[:_LONGEST_NAME], parts)
            points = sum((part.points for part in parts), Fraction(0))
            _category(quiz, exam.title[:_LONGEST_NAME], f"{name} ({in_points(points)})")
            for version, variant in zip(versions, variants, strict=True):
                text, feedback = Page(version.notation, _FOLDER), Page(version.notation, _FOLDER)
                text.introduce(variant)
                write, kind = (_cloze, "cloze") if group == marked else (_essay, "essay")
                write([variant.parts[at] for at in group], text, feedback)
                question = _question(quiz, kind, f"{name}, version {version.number}", text, points)
                _page(question, "generalfeedback", feedback)
                if kind == "essay":
                    _answer_box(question, feedback)
                add(question, "tags/tag/text", f"version-{version.number}")
    return {"moodle.xml": written(quiz)}


def _category(quiz: Element, *names: str) -> None:
    """A slash in a name is doubled, and a space, which Moodle trims, keeps it from the separator."""
    doubled = (escape(name, quote=False).replace("/", "//") for name in names)
    padded = (" " * name.startswith("/") + name + " " * name.endswith("/") for name in doubled)
    add(add(quiz, "question", type="category"), "category/text", "/".join(["$course$", *padded]))


def _question(quiz: Element, kind: str, name: str, text: Page, points: Fraction) -> Element:
    question = add(quiz, "question", type=kind)
    add(question, "name/text", escape(name, quote=False))  # Moodle strips what looks like a tag
    _page(question, "questiontext", text)
    add(question, "defaultgrade", decimal(points))
    return question


def _page(question: Element, tag: str, page: Page) -> None:
    element = add(question, tag, format="html")
    add(element, "text", page.html)
    for name, content in page.files.items():
        add(element, "file", b64encode(content).decode(), name=name, path="/", encoding="base64")


def _cloze(parts: Sequence[SetPart], text: Page, feedback: Page) -> None:
    blanks = [blanks_of(part) for part in parts]
    shares = [part.points / len(own) for part, own in zip(parts, blanks, strict=True)]
    scale = lcm(*(share.denominator for share in shares))  # a field's weight is a whole number
    seen: keys.Seen = {}
    for part, own, share in zip(parts, blanks, shares, strict=True):
        text.add(prompt(as_marked(part)))
        # A brace would end a field, so the choices stand outside it, and it offers their letters.
        text.add(
            Paragraph((Strong(f"{letter}."), " ", *choice.content))
            for letter, choice in zip(LETTERS, part.choices, strict=False)
        )
        text.html += "".join(f"<p>{text.prose((x.label,))}: {_field(x, int(share * scale))}</p>" for x in own)
        feedback.add([Paragraph((Strong(f"({part.letter})"),))] if part.letter else [])
        feedback.add(solution(part, seen, is_essay=False))
    if any(isinstance(blank, Number) for own in blanks for blank in own):
        text.add([PRECISION])


def _field(blank: Blank, weight: int) -> str:
    if isinstance(blank, Number):
        return f"{{{weight}:NUMERICAL:={decimal(blank.value)}:{decimal(blank.tolerance)}}}"
    options = "~".join("=" * (option == blank.right) + option for option in blank.options)
    return f"{{{weight}:MULTICHOICE:{options}}}"


def _essay(parts: Sequence[SetPart], text: Page, feedback: Page) -> None:
    (part,) = parts
    text.add(prompt(part))
    feedback.add(solution(part, {}, is_essay=True))


def _answer_box(question: Element, key: Page) -> None:
    """A photograph of handwritten work may stand for typed text."""
    add(question, "responseformat", "editor")
    add(question, "responserequired", "0")
    add(question, "attachments", "3")
    _page(question, "graderinfo", key)
