import pytest

from derive.homework.problem_sets import problem_set
from derive.syntax.passages import Passage, Section
from numeric.errors import InputError

TWO = "[[problem]]\n{}\ngoal = 'first'\n[[problem]]\n{}\ngoal = 'second'\n"


@pytest.fixture
def load(tmp_path):
    def loaded(content, prepare=lambda task: task, **settings):
        (tmp_path / "set.toml").write_text(content, encoding="utf-8-sig")
        return problem_set(tmp_path / "set.toml", settings, prepare)

    return loaded


def section(number="", title="", maths="a = b"):
    return Section(title or number, number, (Passage("maths", maths, (3,) * len(maths)),))


def goals(problems, *sections):
    return [(len(one.passages), task.goal) for one, task in problems.assign(sections)]


@pytest.mark.parametrize(
    ("labels", "sections", "expected"),
    [
        (("number = 2.1", "number = 2.10"), [section("2.10"), section("2.1")], [(1, "second"), (1, "first")]),
        (("number = 1", "number = 2"), [section("2.1"), section("1b")], [(1, "second"), (1, "first")]),
        (("number = 7", "number = 9"), [section("1"), section("2")], [(1, "first"), (1, "second")]),
        (("", ""), [section("2"), section("3")], [(1, "first"), (1, "second")]),
        (("", ""), [section("2")], [(1, "second"), (0, "first")]),
        (("", ""), [section()], [(1, "first"), (0, "second")]),
        (("", ""), [], [(0, "first"), (0, "second")]),
        (
            ("", ""),
            [section(), section("1"), section(title="Aside"), section("2")],
            [(1, None), (2, "first"), (1, "second")],
        ),
        (
            ("", ""),
            [section(title="Homework", maths="x"), section(title="A"), section(title="B")],
            [(1, None), (1, "first"), (1, "second")],
        ),
        (
            ("name = 'Slope'", "name = 'Mean'"),
            [section(title="The mean"), section(title="Slope")],
            [(1, "second"), (1, "first")],
        ),
    ],
)
def test_sections_find_their_problems(load, labels, sections, expected):
    assert goals(load(TWO.format(*labels)), *sections) == expected


def test_an_unlisted_problem_is_judged_only_under_a_stated_model(load):
    content, sections = TWO.format("number = 1", "number = 2"), [section("1"), section("21")]
    (fault,) = load(content).assign(sections)[1][0].passages
    assert fault.kind == "fault" and "no problem 21" in fault.text and set(fault.lines) == {3}
    unlisted, task = load("model = 'y ~ 0 + x'\n" + content).assign(sections)[1]
    assert (unlisted, task.model, task.goal) == (sections[1], "y ~ 0 + x", None)


def test_one_goal_serves_a_whole_file_and_an_empty_one():
    problems = problem_set(None, {"goal": "g", "model": None}, lambda task: task)
    (_, first), (_, second) = problems.assign([section("1"), section("2")])
    assert first is second and (first.model, first.goal) == (None, "g")
    assert goals(problems) == [(0, "g")]


def test_settings_are_layered_and_data_lies_beside_the_file(load, tmp_path):
    (tmp_path / "own.txt").write_text("1 2\n3 5\n4 4\n")
    content = (
        "model = 'a ~ b'\ndata = 'own.txt'\ncolumns = ['a', 'b']\n[[problem]]\n[[problem]]\nmodel = "
        "'distance ~ speed'\ndata = 'cars'\ncoding = 'effect'\n"
    )
    problems = load(content, model="b ~ a")
    first, second = (problem.task for problem in problems.problems)
    assert (first.model, first.table.names, first.is_effect_coded) == ("b ~ a", ("a", "b"), False)
    assert (second.model, len(second.table), second.is_effect_coded) == ("distance ~ speed", 50, True)
    assert tmp_path / "own.txt" in problems.files


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[[problem]]\nnumber = 4\ngaol = 'x'", "problem 4: There is no key 'gaol'. Did you mean 'goal'"),
        ("modle = 'y ~ x'\n[[problem]]", "Did you mean 'model'"),
        ("[[problems]]\n", "Did you mean 'problem'"),
        ("[problem]\n", "start each problem with"),
        ("", "start each problem with"),
        ("[[problem]]\n[[problem]]\nmodel = 3", "problem 2: The key 'model' must be text"),
        ("[[problem]]\nnumber = 1\n[[problem]]\nnumber = '1'", "same number"),
        ('[[problem]]\ngoal = "\\beta_1 = 0"', "single quotes"),
        ('[[problem]]\ngoal = "\\sum e_i = 0"', "single quotes"),
        ("[[problem]]\nname = 'Cars'\ndata = 'carz'", "problem Cars: .*'cars'"),
        ("[[problem]]\ncoding = 'efect'", "Did you mean 'effect'"),
        ("[[problem]]\ncolumns = 'a b'", "needs 'data'"),
        ("[[problem]]\ngoal = ''", "'goal' is empty"),
        ("[[problem]]\npoints = -1", "problem 1: in 'points', give a number from 0"),
        ("deduction = nan\n[[problem]]", "in 'deduction'"),
        ("[[problem]]\npoints = true", "'points' must be a number"),
    ],
)
def test_mistakes_are_named_with_their_place(load, content, words):
    with pytest.raises(InputError, match=f"set.toml.*{words}"):
        load(content)


def test_a_refused_task_names_its_problem(load):
    def prepare(task):
        if task.goal == "second":
            raise InputError("Bad goal.")

    with pytest.raises(InputError, match="problem 2: Bad goal"):
        load(TWO.format("", ""), prepare)


def test_points_and_deductions_have_defaults_and_are_layered(load):
    def marking(content):
        return [(float(x.points), float(x.deduction)) for x in load(content).problems]

    assert marking("[[problem]]\n[[problem]]\npoints = 10") == [(1, 0.25), (10, 2.5)]
    shared = "points = 4\ndeduction = 0.5\n[[problem]]\n[[problem]]\npoints = 2.5\ndeduction = 0"
    assert marking(shared) == [(4, 0.5), (2.5, 0)]
