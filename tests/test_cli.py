import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from derive.cli import main
from derive.topics import TOPICS

ROOT = Path(__file__).parent.parent
LINE = ["solve", "normal-equations", "y ~ x", "--data", "line.csv"]
POINTS = "x,y\n1,2\n2,3\n3,7\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("line.csv").write_text(POINTS)


def test_json_has_the_answers_and_the_steps(capsys):
    assert main([*LINE, "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["answers"] == {"coefficients": [-1, 2.5], "sse": 1.5, "mse": 1.5}
    assert {step["status"] for step in found["steps"]} == {"definition", "proved", "computed"}
    assert all(step["latex"] and step["reason"] for step in found["steps"])


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("a.tex", r"\documentclass"),
        ("a.html", "<math"),
        ("a.md", "$$"),
        ("a.json", '"answers"'),
        ("a.txt", "β₁"),
    ],
)
def test_the_suffix_gives_the_format(name, mark, capsys):
    assert main([*LINE, "-o", name]) == 0
    assert mark in Path(name).read_text(encoding="utf-8")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "anvoa", "y ~ x"], "anova"),
        (["solve", "anova"], "MODEL"),
        (["solve", "test", "y ~ x"], "--hypothesis"),
        (["solve", "anova", "y ~ x", "--alpha", "5"], "between 0 and 1"),
        (["solve", "anova", "y ~ x", "--data", ""], "--data is empty"),
        (["solve", "anova", "y ~ x", "--data", "absent.csv"], "absent.csv"),
        (["solve", "anova", "y ~ w", "--data", "line.csv", "-o", "a.tex"], "'w'"),
        ([*LINE, "--guess", "b0=1"], "does not take --guess"),
        ([*LINE, "--given", "n=3"], "not both"),
        ([*LINE, "--format", "latx"], "latex"),
        ([*LINE, "-o", "a.xyz"], "a.xyz"),
        ([*LINE, "-o", "line.csv", "--format", "text"], "overwrite"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(arguments, cause, capsys):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert out == "" and cause in err and err.count("\n") == 1
    assert os.listdir() == ["line.csv"] and Path("line.csv").read_text() == POINTS


def test_listings(capsys):
    assert main(["topics"]) == main(["datasets"]) == 0
    out = capsys.readouterr().out
    assert all(name in out for name in [*TOPICS, "longley", "Longley, J. W. (1967)"])


def test_a_cold_run_in_an_ascii_locale_imports_nothing_heavy():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-X", "importtime", "-m", "derive", *LINE]
    run = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True)
    assert "β₁" in run.stdout and "numpy" in run.stderr
    assert not re.search(r"\| +(pandas|scipy\.stats|latex2mathml)$", run.stderr, re.MULTILINE)
