"""A class from download to gradebook, for each site."""

import os
import re
import zipfile
from pathlib import Path

import pypdfium2 as pdfium
import pytest

import derive
from derive.cli import main
from derive.grading import assessing
from derive.render import html
from tests.grading.classes import (
    BLUFF,
    FIRST,
    SECOND,
    SLIPPED,
    feedback,
    graded,
    homework,
    picture,
    reviews,
    rows_of,
    write,
    zipped,
)

TEXT_BOX = f"<p>Problem 1</p><p>{FIRST}</p><p>Problem 2</p><p>{SLIPPED}</p>"
MARKS = {
    "1": ["4", "6", "10"],
    "2": ["4", "5", "9"],
    "3": ["4", "5", "9"],
    "4": ["", "", ""],
    "5": ["4", "", ""],
    "6": ["", "", ""],
}
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),"Homework, 2 (71)",Current Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,5.00,10.00,(read only)\r
"A, Stüdent",1,007,student01,S,4.50,{},90.00\r
"B, Student",2,008,student02,S,EX,{},\r
"B, Student",3,009,student03,S,,{},\r
"D, Student",4,010,student04,S,,{},\r
"E, Student",5,011,student05,S,,,\r
=F,6,012,student06,S,,,\r
"Student, Test",99,,abc,S,,,\r
"""
MOODLE = """\ufeffID;"Vollständiger Name";Status;Bewertung;Bestwertung;"Zuletzt geändert (Bewertung)"
Teilnehmer/in1;"Stüdent A";Abgegeben;{};25,00;-
Teilnehmer/in2;"Student B";"Abgegeben - 2 Stunden zu spät";{};25,00;-
Teilnehmer/in3;"Student C";Abgegeben;{};25,00;-
Teilnehmer/in4;"Student D";Abgegeben;;25,00;-
Teilnehmer/in5;"Student E";Abgegeben;;25,00;-
Teilnehmer/in6;"Student F";"Keine Abgabe";;25,00;-
"""
COMMAND = ["grade", "download.zip", "--problems", "set.toml", "--gradebook", "export.csv", "-o", "marked"]


def run(files, export):
    write({"download.zip": zipped(files), "export.csv": export}, ".")
    assert main(COMMAND) == 0
    assert {x["id"]: [x["1"], x["2"], x["total"]] for x in rows_of("marked/marks.csv")} == MARKS
    review = reviews()
    assert review["1"] == review["2"] == "" and "photo" in review["4"] and "nothing was handed" in review["6"]
    assert review["5"] == "Problem 2: the goal is only stated."


def test_canvas(capsys):
    files = {
        "astüdent_1_101_hw_2_final.md": homework(),
        "bstudent_LATE_2_102_b.md": f"Student B\n\n# Problem 1\n\n{FIRST}",
        "bstudent_LATE_2_103_a.md": f"# Problem 2\n\n{SLIPPED}",
        "bstudent_3_text.html": f"<h1>Exercise 2: Student B</h1>{TEXT_BOX}",
        "dstudent_4_104_IMG_1.JPG": picture(),
        "estudent_5_105_hw.md": homework(second=BLUFF),
    }
    run(files, CANVAS.format("", "", "", ""))
    assert Path("marked/gradebook.csv").read_bytes() == CANVAS.format(10, 9, 9, "").encode()
    assert "'=F" in [row["student"] for row in rows_of("marked/marks.csv")]
    # Canvas reads the first two numbers between underscores: the student's, and that of a file of theirs.
    numbers = [[x for x in name.split("_") if x.isdigit()] for name in feedback()]
    assert numbers == [["1", "101"], ["2", "102"], ["3"], ["4", "104"], ["5", "105"]]
    told = capsys.readouterr().err
    assert "'Homework, 2 (71)'" in told and "Late, with nothing taken off for it: B, Student." in told

    write({"mine.csv": "id,problem,mark,comment\n4,1,3.5,Say <why>.\n4,2,0,\n"}, ".")
    assert main([*COMMAND, "--decisions", "mine.csv"]) == 0
    assert Path("marked/gradebook.csv").read_bytes() == CANVAS.format(10, 9, 9, 3.5).encode()
    pages = feedback()
    own = pages.pop("dstudent_4_104_feedback.html")
    assert "3.5 of 4" in own and "Say &lt;why&gt;." in own and "D, Student" in own
    assert not any("D, Student" in page or "&lt;why" in page or "IMG_1" in page for page in pages.values())
    assert "Line 5 of a.md is wrong" in pages["bstudent_LATE_2_102_feedback.html"]
    assert not re.search(r"a\.md|\d{7}", pages["bstudent_3_feedback.html"].partition("</style>")[2])


def test_moodle(capsys):
    files = {
        "Stüdent A_1_assignsubmission_file_/hw.md": homework(),
        "Student B_2_assignsubmission_file/q1.md": FIRST,
        "Student B_2_assignsubmission_file/late/Problem_2.md": SLIPPED,
        "Student C_3_assignsubmission_onlinetext/onlinetext.html": TEXT_BOX,
        "Student D_4_assignsubmission_file_photo.png": picture("png"),
        "Student E_5_assignsubmission_file/work.zip": zipped({"hw/hw.md": homework(second=BLUFF), "a.R": ""}),
    }
    run(files, MOODLE.format("", "", ""))
    assert Path("marked/gradebook.csv").read_bytes() == MOODLE.format("25", "22,5", "22,5").encode()
    assert "multiplied by 25/10" in capsys.readouterr().err
    assert sorted(feedback()) == [
        "Student B_2_assignsubmission_file/feedback.html",
        "Student C_3_assignsubmission_onlinetext/feedback.html",
        "Student D_4_assignsubmission_file_feedback.html",
        "Student E_5_assignsubmission_file/feedback.html",
        "Stüdent A_1_assignsubmission_file_/feedback.html",
    ]


def test_a_plain_folder_is_matched_to_the_gradebook_by_login_or_name():
    write({"student01.md": homework(), "student_d/hw.md": homework(), "Student B.md": homework()})
    write({"export.csv": CANVAS.format("", "", "", "")})
    result = derive.grade("class", "set.toml", gradebook="class/export.csv", output="class/marked")
    assert Path("class/marked/gradebook.csv").read_bytes() == CANVAS.format(10, "", "", 10).encode()
    assert "The gradebook has no one row for Student B." in result.notes
    assert len(derive.grade("class", "set.toml", gradebook="class/export.csv").students) == 7


def test_a_student_whose_check_dies_or_stalls_costs_no_other_theirs(monkeypatch):
    def judge(sections, tasks, real=assessing.judge):
        text = "".join(passage.text for section in sections for passage in section.passages)
        return os._exit(1) if "fatal" in text else real(sections, tasks)

    monkeypatch.setattr(assessing, "judge", judge)
    write({"a.md": homework(first="<b>fatal"), "b.md": homework()})
    shown = []
    assert graded(progress=lambda *counts: shown.append(counts)) == {"a": [None, None], "b": [4, 6]}
    assert shown == [(1, 2), (2, 2)] and "the checker stopped" in reviews()["a"]
    assert "&lt;b&gt;fatal" in Path("marked/review.html").read_text("utf-8")


def test_only_its_own_files_are_replaced():
    write({"student01.jpg": picture()})
    write({"export.csv": CANVAS.format("", "", "", ""), "marked/marks.csv": "mine"}, ".")
    with pytest.raises(derive.InputError, match="not on record"):
        graded()
    assert Path("marked/marks.csv").read_text() == "mine" and not Path("marked/review.html").exists()
    Path("marked/marks.csv").unlink()
    graded(gradebook="export.csv")
    with pytest.raises(derive.InputError, match="would overwrite"):
        graded(gradebook="marked/gradebook.csv")
    graded()
    assert not Path("marked/gradebook.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.zip"], "no zip or folder"),
        (["set.toml"], "is not a zip"),
        (["empty.zip"], "holds no files"),
        (["class", "--gradebook", "set.toml"], "neither Canvas's export"),
        (["class", "--gradebook", "empty.zip"], "not a CSV file"),
        (["class", "--gradebook", "export.csv"], "anonymous"),
        (["class", "--gradebook", "moodle.csv"], "from Canvas, but the gradebook is from Moodle"),
        (["class", "--column", "Quiz"], "needs --gradebook"),
        (["class", "--decisions", "export.csv"], "no column 'mark'"),
        (["class", "--format", "pfd"], "Did you mean 'pdf'"),
        (["class", "--jobs", "0"], "at least 1"),
        (["class", "-o", "class"], "the download itself"),
        (["class", "-o", "set.toml"], "Cannot write to the folder"),
    ],
)
def test_bad_input_is_one_error_and_leaves_nothing(arguments, words, capsys):
    write({"LATE_anon_Ab3xZ_17_hw.md": homework()})
    write({"empty.zip": zipped({}), "export.csv": CANVAS.format(*[""] * 4), "moodle.csv": MOODLE}, ".")
    before = sorted(Path().rglob("*"))
    assert main(["grade", "--problems", "set.toml", "-o", "new/marked", *arguments]) == 2
    error = capsys.readouterr().err
    assert words in error and error.count("\n") == 1 and sorted(Path().rglob("*")) == before


def test_a_close_call_in_a_pdf_costs_nothing_beside_another_file():
    pdf = pytest.importorskip("typst").compile(b"= Problem 1\nSo $2 + 3 = 5$ $1/2$ of the time.")
    write({"a/1.pdf": pdf, "a/2.md": f"# 2\n\n{SECOND}"})
    graded()
    assert "a doubtful step on line 2 of page 1 of 1.pdf" in reviews()["a"]


def test_a_pdf_counts_unless_its_source_is_there():
    typst = pytest.importorskip("typst")
    source = """= Problem 1
$ sum (X_i - overline(X)) = sum X_i + n overline(X) = n overline(X) - n overline(X) = 0 $"""
    pdf = typst.compile(source.encode())
    both = {"b/hw.pdf": pdf, "b/hw.md": homework(), "c/Homework 2.pdf": pdf, "c/main.md": homework()}
    write({"a.pdf": pdf, **both, "d.pdf": picture("pdf"), "e/1.pdf": pdf, "e/2.md": f"# 2\n\n{SECOND}"})
    assert graded() == {"a": [3, None], "b": [4, 6], "c": [4, 6], "d": [None, None], "e": [3, 6]}
    assert "d.pdf is a scan" in reviews()["d"]
    page = Path("marked/review.html").read_text("utf-8")
    assert "data:image/png" in page and "data:image/jpeg" in page


def test_a_formula_that_cannot_be_typeset_costs_no_mark(monkeypatch):
    monkeypatch.setattr(html, "_display", lambda *_: {}["in"])
    write({"a.md": homework(second=SLIPPED)})
    result = derive.grade("class", "set.toml", output="marked")
    assert result.students[0].total == 9 and "5 of 6" in feedback()["a.feedback.html"]
    assert "could not be typeset" in result.notes[0]


def test_feedback_as_pdf():
    write({"a.md": homework(second=SLIPPED)})
    write({"mine.csv": "id,problem,mark,comment\na,2,,#panic() costs $1"}, ".")
    graded(format="pdf", decisions="mine.csv", hints=True)
    with zipfile.ZipFile("marked/feedback.zip") as archive:
        pages = pdfium.PdfDocument(archive.read("a.feedback.pdf"))
    text = "".join(page.get_textpage().get_text_range() for page in pages)
    assert "5 of 6" in text and "#panic() costs $1" in text and "is wrong" in text and "corrected" not in text


def test_the_marker_is_told_of_a_mistyped_goal_and_of_marks_that_are_not_read(capsys):
    Path("set.toml").write_text(Path("set.toml").read_text().replace("X) = 0", "X) = 1"))
    write({"class/a.md": homework(), "class/b.md": homework(), "marked/decisions.xlsx": b"PK"}, ".")
    command = ["grade", "class", "--problems", "set.toml", "-o", "marked", "--jobs", "1"]
    assert main(command) == 0
    told = capsys.readouterr().err
    assert re.findall(r"Nobody reaches the goal of problem (\d)", told) == ["1"]
    assert "decisions.xlsx was not read" in told
    Path("marked/marks.csv").write_text("edited")
    assert main(command) == 2 and "give them in review.html" in capsys.readouterr().err
