"""PDFs as submissions: places, crops, scans and limits."""

import json
import pickle
import random
import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image, ImageOps

import derive
from derive.homework.places import Place
from derive.homework.sources import pdf
from derive.homework.sources.scans import NeedsPerson
from numeric.errors import InputError
from tests.printing import by_hand, by_typst

HOMEWORK = """
#set page(numbering: "1")
= Problem 1
The deviations sum to zero:
$ sum (x_i - macron(x)) = 0 $
#pagebreak()
= Problem 2
$ S_(x x) &= sum (x_i - macron(x))^2 \\
          &= sum x_i^2 + n macron(x)^2 \\
          &= n macron(x)^2 + sum x_i^2 $
"""
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q "


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    path = tmp_path_factory.mktemp("class") / "ann.pdf"
    path.write_bytes(by_typst(HOMEWORK))
    return path


@pytest.fixture(scope="module")
def report(homework):
    return derive.check(homework, model="y ~ x")


def test_a_slip_is_reported_by_page_and_line(report):
    (wrong,) = [x for x in json.loads(report.render("json"))[0]["steps"] if x["verdict"] == "wrong"]
    assert (wrong["problem"], wrong["page"], wrong["line"]) == ("2", 2, 3)
    assert "ann.pdf: page 2, line 3: wrong" in report.render()


def test_a_place_survives_the_way_back_from_a_worker():
    place = pickle.loads(pickle.dumps(Place(40, 2, 14, (1, 2, 3, 4))))
    assert (place, place.name, place.box, f"line {place}") == (
        40,
        "page 2, line 14",
        (1, 2, 3, 4),
        "line 14 of page 2",
    )


def test_a_crop_holds_both_sides_of_its_step_and_little_else(report):
    (wrong,) = [step for step in report.steps if step.verdict == "wrong"]
    image = Image.open(BytesIO(report.crops[wrong.line].content)).convert("L")
    inked = [
        row.getextrema()[0] < 128
        for row in (image.crop((0, y, image.width, y + 1)) for y in range(image.height))
    ]
    assert sum(below and not above for above, below in zip([False, *inked], inked, strict=False)) == 2
    left, top, right, bottom = ImageOps.invert(image).getbbox()
    assert 0 < min(left, top, image.width - right, image.height - bottom) < 15


def test_feedback_shows_the_crop_where_it_can_hold_a_picture(report, tmp_path):
    assert "data:image/png;base64," in report.render("html")
    assert "As it stands" not in report.render("latex")
    report.save(tmp_path / "feedback.pdf")
    assert b"/Image" in (tmp_path / "feedback.pdf").read_bytes()


def test_in_a_folder_the_source_counts_and_not_its_pdf(homework, tmp_path):
    for name in ("ann.pdf", "bob.pdf"):
        (tmp_path / name).write_bytes(homework.read_bytes())
    (tmp_path / "ann.tex").write_text("$1 + 1 = 2$")
    reports = derive.check_all(tmp_path, jobs=1)
    assert [(x.file[-7:], x.verdict) for x in reports] == [("ann.tex", "correct"), ("bob.pdf", "incorrect")]


@pytest.mark.parametrize(
    "content",
    [
        PICTURE,
        PICTURE + "BT /F 9 Tf 400 20 Td (Scanned with a phone) Tj ET",
        PICTURE + "BT 3 Tr /F 12 Tf 72 700 Td " + "(1 + 1 = 3) Tj 0 -14 Td " * 40 + "ET",
        "72 700 m 80 720 90 690 99 710 c S",
    ],
    ids=["scan", "stamped", "with hidden guesses", "pen strokes"],
)
def test_a_scan_needs_a_person(content):
    with pytest.raises(NeedsPerson, match="needs a person"):
        pdf.read(by_hand(content))


def test_page_images_are_small_whatever_the_page():
    pictures = pdf.page_images(by_hand(PICTURE, pages=3, size=(7000, 14000)), most=2, pixels=400)
    assert [Image.open(BytesIO(x.content)).size for x in pictures] == [(200, 400)] * 2


def test_a_scanned_page_among_typed_ones_leaves_the_file_undecided(tmp_path):
    photo = 'image(bytes((128,)), format: (encoding: "luma8", width: 1, height: 1), width: 19cm)'
    (tmp_path / "a.pdf").write_bytes(by_typst(f"So $1 + 1 = 2$. #page(margin: 1cm, {photo})"))
    report = derive.check(tmp_path / "a.pdf")
    assert [(x.line.page, x.verdict) for x in report.steps] == [(1, "proved"), (2, "unreadable")]


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
MUCH_TEXT = "BT /F 1.5 Tf 9 780 Td " + f"({'word ' * 150}) Tj 0 -1.6 Td " * 480 + "ET"


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "damaged"),
        (b"%PDF-1.4 and no more", "damaged"),
        (by_hand("", trailer=LOCK), "needs a password"),
        (by_hand("", pages=101), "101 pages"),
        (by_hand(MUCH_TEXT), "300,000 characters"),
        (by_hand("0 0 1 1 re f " * 3001, pages=100), "300,000 pieces"),
        (by_hand(b"(a long string of text) Tj " * 110_000), "300,000 characters"),
        (by_hand(b" " * 31_000_000), "unpacks to more than the limit of 30 MB"),
        (by_hand(b" " * 26_000_000) * 4, "unpacks to more than the limit of 100 MB"),
    ],
    ids=[
        "empty",
        "cut off",
        "locked",
        "pages",
        "characters",
        "drawings",
        "strings",
        "one stream",
        "all streams",
    ],
)
def test_a_bad_file_gets_one_clear_error(data, says):
    with pytest.raises(InputError, match=says) as error:
        pdf.read(data)
    assert not isinstance(error.value, NeedsPerson)


def test_glyphs_and_rules_scattered_at_random_raise_nothing():
    chance = random.Random(15)
    for _ in range(60):
        content = ""
        for _ in range(60):
            x, y, size = chance.uniform(100, 160), chance.uniform(600, 640), chance.choice([5, 7, 10, 10, 24])
            text = chance.choice([r"\(", r"\)", *"[]{}|^~=.,-x2", "min", "the", r"\303", r"\305"])
            content += f"BT /F {size} Tf {x:.1f} {y:.1f} Td ({text}) Tj ET "
            content += f"{x:.1f} {y - 2:.1f} {size} 0.4 re f " * (chance.random() < 0.2)
        assert pdf.read(by_hand(content, font=chance.choice(["CMMI10", "Times-Italic", "KaTeX_Main"])))


def test_pdfium_is_loaded_only_for_a_pdf():
    script = "import sys, derive.homework.sources; sys.exit('pypdfium2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
