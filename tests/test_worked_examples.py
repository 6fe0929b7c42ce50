import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.typesetting import horizontal_overflow, overfull_boxes
from worked_examples import build

EXAMPLES = build.examples()
REBUILD = "The gallery is stale: run python worked_examples/build.py"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example_is_current(example, tmp_path):
    for suffix in build.KEPT:
        assert build.is_current(example.write(tmp_path, suffix)), REBUILD


@pytest.mark.parametrize("exam", build.exams(), ids=lambda exam: exam.source.stem)
def test_exam_is_current(exam, tmp_path):
    assert exam.is_current(exam.write(tmp_path, "markdown")), REBUILD


def test_index_is_current():
    assert (build.GALLERY / "README.md").read_text(encoding="utf-8") == build.index(), REBUILD
    assert not build.leftovers()


def test_only_the_discrepancy_may_differ(tmp_path):
    kept = (build.GALLERY / "anova.md").read_text(encoding="utf-8")
    fresh = tmp_path / "anova.md"
    elsewhere, count = re.subn(r"discrepancy of .*", "discrepancy of zero.", kept)
    fresh.write_text(elsewhere, encoding="utf-8")
    assert count == 1 and build.is_current(fresh)
    fresh.write_text(kept.replace("31", "32", 1), encoding="utf-8")
    assert not build.is_current(fresh)


def test_every_example_compiles_with_no_line_off_the_page(tmp_path):
    copies = [tmp_path / f"{example.name}.tex" for example in EXAMPLES]
    for copy in [*copies, *(tmp_path / image.name for image in build.GALLERY.glob("*.png"))]:
        copy.write_bytes((build.GALLERY / copy.name).read_bytes())
    with ThreadPoolExecutor(4) as pool:
        found = dict(zip(copies, pool.map(overfull_boxes, copies), strict=True))
    assert {copy.name: boxes for copy, boxes in found.items() if boxes} == {}


def test_every_example_fits_a_browser_window(tmp_path):
    """The bodies share one page, since starting Chromium costs more than laying them all out."""
    pages = [example.write(tmp_path, ".html").read_text(encoding="utf-8") for example in EXAMPLES]
    bodies = [re.search(r"<body[^>]*>(.*)</body>", page, re.DOTALL)[1] for page in pages]
    assert all("<math" in body and "<merror" not in body and "<script" not in body for body in bodies)
    together = tmp_path / "gallery.html"
    together.write_text(pages[0].replace(bodies[0], "".join(bodies)), encoding="utf-8")
    assert horizontal_overflow(together) == []
