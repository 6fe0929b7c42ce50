"""A student who does just what the paper says, here with statsmodels and SciPy, gets the key's numbers."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import optimize, stats

from derive.document import Document
from derive.exams.exam_file import read_exam
from derive.exams.setter import Setter
from derive.render import render
from derive.topics import TOPICS

TREES = 'model = "volume ~ diameter + height"\ndata = "trees"\nsample = 12'
CARS = 'model = "distance ~ speed"\ndata = "cars"\nsample = 12'
PLANTS = 'model = "weight ~ group"\ndata = "plantgrowth"'
GAS = 'model = "gas ~ insulation"\ndata = "whiteside"\nsample = 12'


def said(blocks):
    return " ".join(render(Document((), tuple(blocks)), "text").split())


@pytest.fixture
def setting(tmp_path):
    def setting(question, *parts):
        body = "".join(f"\n[[question.part]]\n{part}" for part in parts)
        (tmp_path / "e.toml").write_text(f'title = "T"\n[[question]]\nname = "q"\n{question}{body}')
        found = Setter(read_exam(tmp_path / "e.toml").questions[0], 1).version(1)
        return *found.parts, pd.read_csv(io.StringIO(found.csv))

    return setting


def test_press_is_of_all_the_cases_and_the_holdout_is_named(setting):
    press, error, data = setting(
        TREES, 'topic = "validate"\nholdout = 0.25', 'topic = "validate"\nholdout = 0.25\nask = "rmsd"'
    )
    assert "all the cases" in said(press.values_prompt) and "hold out" not in said(press.values_prompt)
    deleted = smf.ols("volume ~ diameter + height", data).fit().get_influence().resid_press
    assert press.asked[0].value == approx(deleted @ deleted)
    named = re.search(
        "hold out cases (.*?), and predict them by a fit to the other", said(error.values_prompt)
    )
    held = [int(case) - 1 for case in re.findall(r"\d+", named[1])]
    fit = smf.ols("volume ~ diameter + height", data.drop(held)).fit()
    assert error.asked[0].value == approx(np.mean((data.volume - fit.predict(data))[held] ** 2) ** 0.5)


def test_held_out_rows_from_a_file_are_printed(setting, tmp_path):
    (tmp_path / "new.csv").write_text("distance,speed\n41.5,13\n77.25,21\n")
    part, _ = setting(CARS, 'topic = "validate"\nholdout = "new.csv"\nask = "mspr"')
    assert "77.25" in said(part.prompt) and "77.25" in said(part.values_prompt)


@pytest.mark.parametrize("more", ["", 'split = "height > 75"', 'text = "Find the statistic."'])
def test_brown_forsythe_states_its_split_and_its_sign(setting, more):
    part, data = setting(TREES, f'topic = "brown-forsythe"\n{more}')
    for prompt in filter(None, (part.prompt, part.values_prompt)):
        assert "median residual" in said(prompt) and "group 1 minus group 2" in said(prompt)
        is_first = data.eval(re.search("Group 1 has the cases with (.*?), and", said(prompt))[1])
        residuals = smf.ols("volume ~ diameter + height", data).fit().resid
        distances = [abs(x - x.median()) for x in (residuals[is_first], residuals[~is_first])]
        assert part.asked[0].value == approx(stats.ttest_ind(*distances).statistic)


def test_a_figure_with_no_name_in_words_is_asked_for_by_its_symbol(setting):
    part, data = setting(CARS, 'topic = "normal-equations"\nask = ["sum_xy", "b1"]')
    assert "Find ΣXᵢYᵢ and the estimate b₁." in said(part.prompt)
    slope = np.polyfit(data.speed, data.distance, 1)[0]
    assert [x.value for x in part.asked] == approx([data.speed @ data.distance, slope])


def test_values_are_asked_for_where_the_model_is_no_linear_one(setting):
    question = 'model = "insulation ~ gas"\ndata = "whiteside"'
    part, data = setting(question, 'topic = "logistic"\nask = "coefficients"')
    fit = smf.logit("after ~ gas", data.assign(after=1 * (data.insulation == "after"))).fit(disp=0)
    assert [abs(x.value) for x in part.asked] == approx(list(fit.params.abs()))
    curve = 'model = "distance = g0*speed^g1"\ndata = "cars"'
    part, _ = setting(curve, 'topic = "gauss-newton"\nstart = "g0=0.5, g1=1.5"\nask = "sse"')
    assert "Find the error sum of squares." in said(part.prompt)


def test_box_cox_states_its_family_and_its_interval(setting):
    part, data = setting(CARS, 'topic = "box-cox"\nask = ["lambda", "interval"]')
    for words in ("(Yᵢ^λ − 1)/(λK^(λ − 1))", "geometric mean", "not a point of a grid", "exp[χ²(0.95; 1)/n]"):
        assert words in said(part.prompt) and words in said(part.values_prompt)

    def sse(power):
        w = (data.distance**power - 1) / (power * stats.gmean(data.distance) ** (power - 1))
        return np.polyfit(data.speed, w, 1, full=True)[1][0]

    best, (power, *ends) = optimize.minimize_scalar(sse, bounds=(-2, 3)), (x.value for x in part.asked)
    assert power == approx(best.x, abs=1e-4)
    assert list(map(sse, ends)) == approx([best.fun * np.exp(stats.chi2.ppf(0.95, 1) / 12)] * 2)


@pytest.mark.parametrize(
    ("question", "part", "phrases"),
    [
        (GAS, 'topic = "t-test"', ["β₁ ≠ 0", "Assume equal", "is 1 minus that where it is 0"]),
        (GAS, 'topic = "t-test"\nwelch = true', ["Do not assume equal", "unrounded"]),
        (CARS, 'topic = "coefficients"\nhypothesis = "b1 > 2"', ["estimate of β₁", "two-sided", "0.05"]),
        (CARS, 'topic = "coefficients"\nask = "p_value"', ["two-sided"]),
        (CARS.replace("~", "~ 0 +"), 'topic = "anova"', ["about zero"]),
        (CARS.replace('"distance', '"log(distance)'), 'topic = "predict"\nat = "speed=9"', ["scale of Y′"]),
        (CARS.replace("speed", "1"), 'topic = "predict"', ["95% confidence"]),
        (CARS, 'topic = "predict"\nat = "speed=9; speed=12"', ["speed is 9; another in which speed is 12"]),
        (
            CARS,
            'topic = "weighted"\nweights = "1/speed"',
            ["inversely proportional", "weights as they stand"],
        ),
        (CARS, 'topic = "coefficients"\nrobust = true\ncombination = "b0 + 2*b1"', ["HC1", "β₀ + 2β₁"]),
        (PLANTS, 'topic = "contrasts"\nmethod = "dunnett"\nask = "margins"', ["Dunnett", "95%"]),
        (PLANTS, 'topic = "contrasts"\nmethod = "lsd"\nask = "intervals"', ["individual confidence of 95%"]),
        (PLANTS, 'topic = "contrasts"', ["Tukey", "later level's mean minus the earlier's"]),
        (PLANTS, 'topic = "contrasts"\nmethod = "scheffe"\ncontrast = "mu1 - mu[trt2]"', ["μ₁ − μ₃"]),
        (PLANTS, 'topic = "brown-forsythe"', ["levels of group", "one-way F test"]),
        (CARS, 'topic = "joint"', ["intercept included"]),
        (CARS, 'topic = "derivatives"', ["at the least squares estimates"]),
        (CARS, 'topic = "normality"\nruns = 200', ["(k − 0.375)/(n + 0.25)"]),
        (CARS, 'topic = "normality"\nruns = 200\nask = "p_value"', ["seed 1 and 200 runs"]),
        (CARS, 'topic = "influence"\nask = "studentized"', ["of the fit to all the cases"]),
        (TREES, 'topic = "omitted-variable"\nomit = "height"', ["shorter fit's estimate minus"]),
        (TREES, 'topic = "extra-ss"', ["in the order diameter and height"]),
        (TREES, 'topic = "stepwise"\ndirection = "forward"', ["Start with no term", "No term leaves"]),
        (TREES, 'topic = "best-subsets"\nask = "subsets.1.aic"', ["n log(SSE/n) + 2q"]),
        (TREES, 'topic = "tree"\nask = "rmsd"', ["hold out cases", "a second tree"]),
    ],
)
def test_the_paper_and_the_quiz_state_each_convention(setting, question, part, phrases):
    found, _ = setting(question, part)
    for prompt in (found.prompt, found.values_prompt):
        assert [phrase for phrase in phrases if phrase not in said(prompt)] == []


def test_the_paper_asks_for_what_is_graded(setting):
    part, _ = setting(CARS, 'topic = "anova"\nask = "adjusted_r2"')
    assert "Find the adjusted coefficient of determination." in said(part.prompt)


def test_an_authors_words_are_followed_by_what_they_cannot_know(setting):
    words = 'text = "Do it."\n'
    test, tree, plain, _ = setting(
        CARS,
        words + 'topic = "anova"\nalpha = [0.01, 0.1]',
        words + 'topic = "tree"',
        words + 'topic = "anova"',
    )
    assert re.search(r"α = 0\.0?1\.", said(test.prompt)) and "3 leaves" in said(tree.prompt)
    assert said(plain.prompt) == "Do it."


def test_a_part_whose_coding_is_not_the_questions_says_so(setting):
    question = 'model = "y ~ a * b"\n[question.simulate]\ntruth = "b0=5, sigma=1"\nreplicates = 2\n'
    question += 'predictors = { a = ["p", "q"], b = ["r", "s"] }'
    _, part, data = setting(question, 'topic = "test"\nhypothesis = "a = 0"', 'topic = "indicators"')
    assert "X₁ is 1 where a is q, and 0 elsewhere" in said(part.values_prompt)
    assert [x.value for x in part.asked] == approx(list(smf.ols("y ~ a * b", data).fit().params))


def test_a_convention_or_a_label_belongs_to_an_answer_that_the_manual_lists(pytestconfig):
    pages = ("solve.md", "diagnostics.md", "designs.md")
    manual = "".join((pytestconfig.rootpath / "docs" / page).read_text(encoding="utf-8") for page in pages)
    for topic in TOPICS.values():
        names = {*topic.labels, *" ".join(topic.conventions).split()}
        assert [name for name in names if f"`{name}`" not in manual] == []
