"""Parts that have `prove` or `find`."""

import re

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from derive import InputError
from derive.questions.answering import Answerer
from tests.exams.written_files import CARS, answers, marks, papers, part, rows

BARE = '[[question]]\nname = "q"\n'
VARIANCE = part('find = "Var(b1)"', 'truth = "sigma=15"', "points = 4")


def test_the_paper_states_the_premises_and_the_key_marks_the_derivation(written):
    out = written(BARE + part('find = "Var(b1)"', 'assume = "Var(eps_i) = sigma^2*x_i^2"', "points = 3"))
    paper, key = papers(out)
    assert "yᵢ = β₀ + β₁xᵢ + εᵢ is fitted by least squares. Suppose that Var(εᵢ) = σ²xᵢ²." in paper
    assert "Cov(εᵢ, εⱼ) = 0 for i ≠ j. Find Var(b₁)." in paper
    assert "x̄" in key and "x̄" not in paper
    assert sum(marks(key)) == 3 and len(marks(key)) > 1
    assert [row["asked"] for row in rows(out)] == ["derivation"]


def test_a_part_quotes_an_earlier_one_and_shared_definitions_are_stated_once(written):
    claims = ("sum(k_i) = 0", "sum(k_i*x_i) = 1", "E(sum(k_i*y_i)) = beta1")
    question = BARE + 'let = "k_i = (x_i - xbar)/Sxx"' + "".join(part(f'prove = "{x}"') for x in claims)
    paper, key = papers(written(question))
    assert paper.count("Let kᵢ") == 1 and "from parts (a) and (b)" in key


def test_it_is_derived_once_and_evaluated_on_each_versions_data(written, monkeypatch):
    searches, findings = [], Answerer.findings
    monkeypatch.setattr(Answerer, "findings", lambda self: searches.append(1) or findings(self))
    out = written(CARS + "sample = 9" + VARIANCE + part('find = "b1"'), versions=3)
    assert len(searches) == 2
    for version in (1, 2, 3):
        fit = smf.ols("distance ~ speed", pd.read_csv(out / f"version-{version}/q.csv")).fit()
        wanted = [225 * fit.normalized_cov_params.iloc[1, 1], fit.params["speed"]]
        assert [x["value"] for x in answers(out, version)] == approx(wanted)


def test_a_summary_has_the_figures_that_a_value_needs(written):
    out = written(CARS + 'show = "summary"' + VARIANCE)
    assert "1370" in papers(out)[0] and answers(out)[0]["value"] == approx(225 / 1370)


def test_a_quiz_has_an_essay_for_a_proof_and_a_blank_for_a_value(written):
    quiz = (
        written(CARS + VARIANCE + part('prove = "sum(e_i) = 0"'), format="moodle") / "moodle.xml"
    ).read_text()
    assert re.findall('question type="(cloze|essay)"', quiz) == ["cloze", "essay"]
    assert float(re.search(r"NUMERICAL:=([\d.]+)", quiz)[1]) == approx(225 / 1370)


def test_the_authors_own_letter_is_spared_by_the_papers_notation(written):
    own = part('find = "E(b1)"', 'let = "b1 = sum(y_i)/sum(x_i)"')
    paper, _ = papers(written(BARE + own + part('prove = "E(b0) = beta0"'), 'notation = "hat"'))
    assert "Find E(b₁)" in paper and "Show that E(β̂₀) = β₀" in paper


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['prove = "sum(x_i*y_i) = sum(x_i)*sum(y_i)"'], r"is false\. With .* the left side is"),
        (['find = "E(1/U)"'], "No derivation"),
        (['prove = "Var(b1)"'], "a claim is an equation"),
        (['prove = "sum(e_i) = 0"', "choices = 4"], "'choices' is for a part with a topic"),
        (['prove = "sum(e_i) = 0"', 'find = "b1"'], "a part of their own"),
        (['find = "b1"', 'asume = "xbar = 0"'], "Did you mean 'assume'"),
    ],
)
def test_a_part_that_can_have_no_key_is_refused_with_its_place(written, tmp_path, lines, message):
    with pytest.raises(InputError, match=f"quiz.toml, question 'q', part 1: .*{message}"):
        written(BARE + part(*lines))
    assert not (tmp_path / "out").exists()


def test_a_trend_and_the_last_case_keep_their_letters_beside_a_topic(written):
    trend = part('find = "E(y_n - y_1)"', 'assume = "y_t = beta*t + eps_t"')
    _, key = papers(written(CARS + part('topic = "anova"') + '\n[[question]]\nname = "trend"\n' + trend))
    assert "Yᵢ = β₁i + εᵢ" in key and "Find E{Yₙ − Y₁}." in key and "case number" not in key
