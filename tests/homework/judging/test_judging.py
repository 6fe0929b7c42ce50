"""Each submission in submissions.txt gets the verdicts written beside its lines."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import derive
from derive.homework.judging import equalities
from numeric.expression.tree import Num


class Submission(NamedTuple):
    name: str
    options: dict
    lines: list
    verdicts: list

    def checked(self):
        settings = {key: value for key, value in self.options.items() if key not in ("slip", "outcome")}
        model = settings.pop("model", "y ~ x")
        return derive.check(text="\n".join(self.lines), model=None if model == "none" else model, **settings)


def submissions():
    for entry in Path(__file__).with_name("submissions.txt").read_text("utf-8").split("\n== ")[1:]:
        heading, *rows = entry.splitlines()
        name, *options = heading.split(" | ")
        lines, _, verdicts = zip(*(row.partition(" ## ") for row in rows), strict=True)
        yield Submission(name, dict(x.split("=", 1) for x in options), list(lines), list(verdicts))


def letters(report, count):
    return [
        "".join("?" if x.verdict == "doubtful" else x.verdict[0] for x in report.steps if x.line == at + 1)
        for at in range(count)
    ]


@pytest.mark.parametrize("submission", list(submissions()), ids=lambda submission: submission.name)
def test_verdicts(submission):
    report = submission.checked()
    assert letters(report, len(submission.lines)) == submission.verdicts
    if slip := submission.options.get("slip"):
        first = next(step for step in report.steps if step.verdict == "wrong")
        assert first.slip == slip and first.correction is not None
    if outcome := submission.options.get("outcome"):
        assert report.verdict == outcome


def test_a_failure_in_one_link_costs_only_that_link(monkeypatch):
    real = equalities.judged

    def failing(bench, link, slip_line):
        return 1 / 0 if link.line == 2 else real(bench, link, slip_line)

    monkeypatch.setattr(equalities, "judged", failing)
    report = derive.check(text="sum(e_i) = 0\nsum(x_i*e_i) = 0\nsum(y_i) = ybar")
    assert letters(report, 3) == ["p", "u", "w"]


def test_a_counterexample_can_be_redone_by_hand():
    (step,) = derive.check(text="b0 = ybar + b1*xbar").steps
    example = step.counterexample
    values = {
        x.left.name.lower() + x.left.label: [
            int(item.value) for item in x.right.walk() if isinstance(item, Num)
        ]
        for x in example.values
    }
    slope, intercept = np.polyfit(values["x"], values["y"], 1)
    assert max(values["x"] + values["y"]) < 10 and values["n"] == [3]
    right = np.mean(values["y"]) + slope * np.mean(values["x"])
    assert [example.left.value, example.right.value] == pytest.approx([intercept, right])


def test_a_carried_step_names_the_first_slip():
    report = derive.check(
        text="b0 = ybar\nyhat_i = ybar + b1*x_i\nsum(yhat_i) = n*ybar + b1*sum(x_i)", model="y ~ x"
    )
    assert letters(report, 3) == ["w", "c", "c"]
    assert "line 1." in "".join(report.steps[2].message)


def test_a_leap_is_named_by_its_line():
    work = "SSTO = sum((y_i - ybar)^2)\n= SSR + SSE"
    (goal,) = derive.check(text=work, goal="SSTO = SSR + SSE").goals
    assert (goal.state, goal.line) == ("leap", 2)


def test_what_was_taken_as_given_is_reported():
    report = derive.check(text="The predictor is centered.\nb0 = ybar")
    assert report.verdict == "correct"
    assert "Taken as given: the predictor is centered." in report.render()


def test_a_verdict_does_not_depend_on_the_files_before():
    texts = [x for x in submissions() if "data" not in x.options][::12]
    forwards = [letters(x.checked(), len(x.lines)) for x in texts]
    assert [letters(x.checked(), len(x.lines)) for x in reversed(texts)] == forwards[::-1]


def test_hints_give_nothing_away():
    page = derive.check(text="b0 = ybar + b1*xbar", hints=True).render("markdown")
    assert "Line 1 is wrong" in page and "a sign" in page
    assert "corrected" not in page and "left side" not in page


def test_python_has_a_time_limit(monkeypatch):
    def endless(*arguments):
        while True:
            pass

    monkeypatch.setattr(equalities, "judged", endless)
    report = derive.check(text="b0 = ybar - b1*xbar", timeout=0.2)
    assert report.verdict == "undecided" and "time limit of 0.2 s" in report.failure


def test_feedback_keeps_the_students_letters_and_marks_a_slip_in_colour():
    report = derive.check(text=r"$\hat\beta_0 = \bar y + \hat\beta_1 \bar x$", suffix=".md")
    assert r"\hat{\beta}_0 &= \bar{y} - \hat{\beta}_1 \bar{x}" in report.render("markdown")
    assert re.search(r"<h\d [^>]*color[^>]*>Line 1 is wrong", report.render("html"))


@pytest.mark.parametrize("sign", [r"\in", r"\propto", r"\sim", r"\ne", r"\equiv", r"\leftarrow", r"\approx"])
@pytest.mark.parametrize("format", ["html", "latex", "text"])
def test_every_relation_can_be_shown(sign, format):
    assert "1 step" in derive.check(text=rf"$q + w {sign} z + v$", suffix=".md").render(format)


def test_an_example_for_plain_algebra_is_in_its_own_letters():
    (step,) = derive.check(text="$(u + v)(u - v) = u^2 + v^2$", suffix=".md").steps
    values = {x.left.name: float(x.right.value) for x in step.counterexample.values}
    assert values.keys() == {"u", "v"}
    assert values["v"] != 0
