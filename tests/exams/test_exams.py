"""Exams as an instructor uses them, with their answers confirmed by statsmodels."""

import csv
import json
import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import derive
from derive.cli import main
from derive.exams.exam_file import read_exam
from derive.exams.folder import open_folder
from derive.exams.marking import spread
from derive.exams.setter import Setter
from derive.notation.latex import latex
from derive.notation.plain import plain

SAMPLED = """
[[question]]
name = "trees"
model = "volume ~ diameter + height"
data = "trees"
sample = 12
[[question.part]]
topic = "test"
hypothesis = "b1 = b2"
points = 6
"""
SIMULATED = """
[[question]]
name = "line"
model = "y ~ x"
simulate = { truth = "b0=1, b1=2, sigma=1", rows = 6, predictors = { x = { from = 0, to = 9 } } }
[[question.part]]
topic = "coefficients"
hypothesis = ["b1 > 1", "b1 > 1.5", "b1 < 3"]
"""
SUMMARY = """
[[question]]
name = "cars"
model = "distance ~ speed"
data = "cars"
sample = 10
show = "summary"
[[question.part]]
topic = "anova"
choices = 4
ask = "f"
"""


@pytest.fixture
def run(tmp_path):
    def run(questions, top='title = "Quiz"', output="out", **options):
        (tmp_path / "quiz.toml").write_text(top + questions, encoding="utf-8")
        derive.exam(tmp_path / "quiz.toml", output=tmp_path / output, **{"format": "markdown"} | options)
        return tmp_path / output

    return run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def answers(folder, version, name):
    return json.loads((folder / f"version-{version}/answers.json").read_text(encoding="utf-8"))[name]


def test_each_versions_key_is_that_of_its_own_data(run):
    out = run(SAMPLED, versions=3)
    files = [out / f"version-{version}/trees.csv" for version in (1, 2, 3)]
    assert len({file.read_text() for file in files}) == 3
    for version, file in enumerate(files, 1):
        (found,) = answers(out, version, "trees")
        fit = smf.ols("volume ~ diameter + height", pd.read_csv(file)).fit()
        assert (fit.nobs, found["f"]) == (12, approx(float(fit.f_test("diameter = height").fvalue)))
        assert (
            found == derive.solve("test", "volume ~ diameter + height", data=file, hypothesis="b1=b2").answers
        )
    rows = list(csv.DictReader((out / "grading.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["answer"]) for row in rows] == approx(
        [answers(out, v, "trees")[0]["f"] for v in (1, 2, 3)], rel=1e-5
    )


def test_a_summary_question_is_keyed_from_the_figures_that_it_shows(run):
    out = run(SUMMARY)
    given = (out / "version-1/cars-figures.txt").read_text().strip()
    figures = {name: float(value) for name, value in (pair.split("=") for pair in given.split(", "))}
    assert list(figures) == ["n", "sxx", "sxy", "syy"]
    regression = figures["sxy"] ** 2 / figures["sxx"]
    assert answers(out, 1, "cars")[0]["f"] == approx(
        8 * regression / (figures["syy"] - regression), rel=1e-12
    )
    paper = (out / "version-1/exam.md").read_text(encoding="utf-8")
    assert all(pair.split("=")[1] in paper for pair in given.split(", "))
    assert not (out / "version-1/cars.csv").exists()


def test_what_a_seed_gives_never_changes(run):
    """Released seeds are a promise. These rows may not be edited to make the test pass."""
    out = run(SIMULATED + SAMPLED, seed=7)
    assert (out / "version-1/line.csv").read_text().split() == [
        "x,y",
        "7.6,15.5",
        "0.4,1.4",
        "3.3,6.4",
        "1.3,3.5",
        "7.7,17.1",
        "4.6,10.7",
    ]
    assert list(pd.read_csv(out / "version-1/trees.csv").volume[:4]) == [10.3, 10.3, 16.4, 19.7]


def test_other_questions_and_versions_change_nothing(run):
    alone, among = (
        run(SIMULATED, versions=2, output="alone"),
        run(SAMPLED + SIMULATED, versions=3, output="among"),
    )
    for version in (1, 2):
        assert (alone / f"version-{version}/line.csv").read_text() == (
            among / f"version-{version}/line.csv"
        ).read_text()
        assert answers(alone, version, "line") == answers(among, version, "line")


def test_another_process_writes_the_same_bytes(run, tmp_path):
    here = run(SIMULATED + SUMMARY)
    command = [sys.executable, "-m", "derive", "exam", "quiz.toml", "--format", "markdown", "-o", "there"]
    subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | {"PYTHONHASHSEED": "12345"})
    assert contents(tmp_path / "there") == contents(here)


def test_a_degenerate_draw_is_redrawn(run, tmp_path):
    (tmp_path / "flat.csv").write_text("x,y\n" + "".join(f"{int(at > 6)},{at * at % 7}\n" for at in range(9)))
    question = (
        '\n[[question]]\nname="q"\nmodel="y ~ x"\ndata="flat.csv"\nsample=3\n[[question.part]]\ntopic="anova"'
    )
    out = run(question, versions=6)
    assert all(pd.read_csv(file).x.nunique() == 2 for file in out.glob("*/q.csv"))


def test_simulation_follows_the_true_model(run):
    out = run(SIMULATED.replace("rows = 6", "rows = 3000, decimals = 3"))
    fit = smf.ols("y ~ x", pd.read_csv(out / "version-1/line.csv")).fit()
    assert [*fit.params, fit.scale] == approx([1, 2, 1], abs=0.12)


def test_the_students_copy_holds_nothing_of_the_key(run):
    conceptual = '[[question.part]]\ntext = "Why?"\nanswer = "Zebras."\nexplanation = "Stripes."'
    out = run(SAMPLED + conceptual)
    paper, key = ((out / f"version-1/{name}.md").read_text(encoding="utf-8") for name in ("exam", "key"))
    found = answers(out, 1, "trees")[0]
    for secret in (
        f"{found['f']:.2f}",
        f"{found['sse_reduced']:.2f}",
        "Zebras",
        "Stripes",
        "X_{i1} + X_{i2}",
    ):
        assert secret in key
        assert secret not in paper
    assert "author's answer" in key.replace("\\", "")


def test_later_parts_refer_back_and_brief_keys_have_no_steps(run):
    twice = SAMPLED + '[[question.part]]\ntopic = "test"\nhypothesis = "b2 = 0"'
    key = (run(twice) / "version-1/key.md").read_text(encoding="utf-8")
    assert "from part (a)" in key
    brief = (run(twice, brief=True) / "version-1/key.md").read_text(encoding="utf-8")
    assert brief.count("boxed") == 2
    assert "Step" not in brief


@pytest.mark.parametrize("points", ["6", "0.5", "2.25", "0"])
def test_points_add_up(points):
    shares = spread(Fraction(points), [3, 0, 7, 1])
    assert (sum(shares), shares[1]) == (Fraction(points), 0)


@pytest.mark.parametrize(
    "question",
    [
        SUMMARY,
        SUMMARY.replace('"anova"', '"predict"\nat = "speed=15"').replace('"f"', '"prediction_interval"'),
        SAMPLED + "choices = 4",
    ],
)
def test_one_choice_is_right_and_the_others_differ_from_it(tmp_path, question):
    (tmp_path / "quiz.toml").write_text('title = "Quiz"' + question)
    (part,) = Setter(read_exam(tmp_path / "quiz.toml").questions[0], 1).version(1).parts
    texts = [latex(choice.content[0]).replace(r" \times 10^", "e") for choice in part.choices]
    printed = [list(map(float, re.findall(r"-?[0-9.]+(?:e-?[0-9]+)?", re.sub("[{}]", "", x)))) for x in texts]
    matches = [values == approx([asked.value for asked in part.asked], rel=5e-3) for values in printed]
    assert matches == [choice.is_right for choice in part.choices]
    assert (sum(matches), len({tuple(values) for values in printed})) == (1, 4)
    assert all("slip" in choice.explanation[0] for choice in part.choices if not choice.is_right)


def test_symbolic_choices_are_different_formulas(tmp_path):
    question = '\n[[question]]\nname="q"\nmodel="y ~ x"\n[[question.part]]\ntopic="predict"\nchoices=3'
    (tmp_path / "quiz.toml").write_text('title = "Quiz"' + question)
    (part,) = Setter(read_exam(tmp_path / "quiz.toml").questions[0], 1).version(1).parts
    assert [plain(choice.content[0]) for choice in part.choices if choice.is_right] == [
        "σ²[1 + 1/n + (Xₕ − X̄)²/S_xx]"
    ]
    assert len({choice.content for choice in part.choices}) == 3


def test_a_rerun_removes_stale_versions_and_nothing_else(run):
    out = run(SIMULATED, versions=3)
    (out / "version-3/notes.txt").write_text("mine")
    run(SIMULATED, versions=1, format="latex")
    assert sorted(contents(out)) == sorted(
        [".derive-exam.json", "grading.csv", str(Path("version-3/notes.txt"))]
        + [str(Path("version-1", name)) for name in ("answers.json", "exam.tex", "key.tex", "line.csv")]
    )


def test_a_failed_or_interrupted_run_leaves_the_earlier_output(run, monkeypatch):
    out = run(SIMULATED, versions=2)
    before = contents(out)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(SIMULATED, versions=2, seed=2, progress=interrupt)
    with pytest.raises(derive.InputError, match="b7"):
        run(SIMULATED.replace("b1 >", "b7 >").replace("b1 <", "b7 <"))
    assert contents(out) == before

    real, moves = os.replace, []

    def failing(source, target):
        moves.append(source)
        if len(moves) == 5:
            raise OSError(28, "No space left on device")
        return real(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(derive.InputError, match="No space"), open_folder(out) as folder:
        folder.add("grading.csv", "new")
    assert contents(out) == before


def test_an_edited_file_is_never_overwritten(run):
    paper = run(SIMULATED) / "version-1/exam.md"
    paper.write_text("my edits")
    with pytest.raises(derive.InputError, match="edited"):
        run(SIMULATED, seed=2)
    assert paper.read_text() == "my edits"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("hypothesis", "hypotesis", ["'trees'", "part 1", "hypotesis", "'hypothesis'"]),
        ("sample", "sampel", ["'trees'", "sampel", "'sample'"]),
        ('"test"', '"tests"', ["'trees'", "topic", "'test'"]),
        ("sample = 12", "sample = 99", ["'trees'", "sample", "31"]),
        ("height", "hieght", ["'trees'", "hieght", "'height'"]),
        ("points = 6", 'points = "six"', ["part 1", "points", "number"]),
        ("points = 6", 'ask = "ff"', ["part 1", "no answer 'ff'", "'f'"]),
        ("[[question.part]]", "[question.part]", ["'trees'", "[[question.part]]"]),
        ("points = 6", "text = '$\\input{x}$'", ["part 1", "input"]),
        ("points = 6", 'text = "$\\beta$"', ["part 1", "single quotes"]),
        ("sample = 12", "sample = ", ["quiz.toml", "line 6"]),
    ],
)
def test_a_mistake_names_its_place(run, tmp_path, old, new, words):
    with pytest.raises(derive.InputError) as caught:
        run(SAMPLED.replace(old, new))
    assert all(word in str(caught.value) for word in words), caught.value
    assert not (tmp_path / "out").exists()


def test_a_later_format_is_refused(run):
    with pytest.raises(derive.InputError, match="format 1"):
        run(SAMPLED, top='format = 2\ntitle = "Quiz"')


def test_a_template_frames_the_latex(run, tmp_path):
    (tmp_path / "frame.tex").write_text("% Our frame\n{{packages}}\n{{title}}\n{{body}}")
    out = run(SIMULATED, top='title = "R&D"\ntemplate = "frame.tex"', format="latex")
    paper = (out / "version-1/exam.tex").read_text(encoding="utf-8")
    assert paper.startswith("% Our frame")
    assert r"R\&D" in paper


def test_the_starter_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["exam", "--new", "midterm.toml"]) == 0
    assert main(["exam", "midterm.toml", "--format", "html", "-o", "out"]) == 0
    assert (tmp_path / "out/version-1/key.html").exists()
    assert main(["exam", "--new", "midterm.toml"]) == 2


def test_answers_are_labelled_by_the_parameters_that_they_belong_to(run):
    short = SAMPLED.replace('"test"', '"omitted-variable"').replace(
        'hypothesis = "b1 = b2"', 'omit = "diameter"'
    )
    rows = csv.DictReader((run(short) / "grading.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["asked"].rpartition(", ")[2] for row in rows] == ["intercept", "height"]


@pytest.mark.parametrize(
    ("part", "stated"),
    [
        ('topic = "test"\nhypothesis = "b1 = 0"\nask = "critical_value"\nalpha = 0.1', r"\alpha = 0.1"),
        ('topic = "coefficients"\nhypothesis = "b1 != 0"\nask = "interval"\nchoices = 3', r"\alpha = 0.05"),
        ('topic = "tree"\nholdout = 0.25', "3 leaves"),
        ('topic = "validate"\nholdout = 0.25', "hold out cases "),
        ('topic = "stepwise"', "above 0.15"),
    ],
)
def test_a_question_states_all_that_its_answer_depends_on(run, part, stated):
    question = SAMPLED.partition("topic =")[0]
    assert stated in (run(question + part) / "version-1/exam.md").read_text(encoding="utf-8")
