import csv
import io
import multiprocessing
import os
import sys
from pathlib import Path

import pytest

from derive.homework.classroom import submissions, summary, workers
from derive.homework.classroom.workers import Failure, in_workers
from derive.homework.reports.report import Report
from numeric.errors import InputError

SUFFIXES = (".tex", ".md", "")


def behave(path):
    match path.name:
        case "stuck":
            return sum(range(10**15))  # One call in C, which no signal handler interrupts.
        case "dies":
            os._exit(9)
        case "greedy":
            return len(bytes(2 * workers.MEMORY))
        case "crashes":
            raise KeyError("oops")
        case "refused":
            raise InputError("Not text.")
    return os.getpid()


def run(names, jobs, warm_up=int):
    results = dict(in_workers(behave, [Path(name) for name in names], jobs, 0.5, warm_up))
    assert not multiprocessing.active_children()
    return [results[at] for at in range(len(names))]


@pytest.mark.parametrize("method", sorted({workers.START_METHOD, "spawn"}))
def test_a_bad_file_costs_no_other(method, monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", method)
    first, refused, second, stuck, dies, crashes, last = run(
        ["a", "refused", "b", "stuck", "dies", "crashes", "c"], 1
    )
    assert first == second != last and isinstance(last, int)
    assert refused == Failure("Not text.", is_refusal=True)
    assert "time limit of 0.5 s" in stuck.reason and "stopped" in dies.reason and "oops" in crashes.reason


def test_workers_are_reused():
    assert len(set(run("abcdefghijkl", 2))) <= 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_memory_is_limited():
    greedy, after = run(["greedy", "a"], 1)
    assert "too much memory" in greedy.reason and isinstance(after, int)


def test_a_worker_that_cannot_start_is_not_restarted_for_ever():
    with pytest.raises(InputError, match="could not start"):
        run(["a"], 1, sys.exit)


def test_a_folder_gives_its_submissions(tmp_path):
    wanted = ["a/hw.tex", "b/HW.TEX", "hw.md", "my.feedback.md"]
    for name in [*wanted, ".git/x.md", "a/.hw.tex", "hw.md.feedback.md", "summary.csv", "key.md", "scan.pdf"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link.md").symlink_to(tmp_path / ".git/x.md")
    (tmp_path / "loop").symlink_to(tmp_path)
    found, skipped = submissions.find([tmp_path, tmp_path / "hw.md"], SUFFIXES, [tmp_path / "key.md"])
    assert found == [tmp_path / name for name in wanted]
    assert [path.name for path in skipped] == ["link.md", "loop", "scan.pdf"]
    assert submissions.feedback_paths(found, Path("out"), ".html") == [
        Path(f"out/{name}.feedback.html") for name in wanted
    ]


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing to check"):
        submissions.find([tmp_path], SUFFIXES)


def test_the_summary_holds_no_formula():
    names = ["=1+1.tex", " @a.tex", "\t-2.tex", 'Zoë, "Z".tex']
    content = summary.as_csv([Report(name, failure=f"{name} is bad.") for name in names], names)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["file"] for row in rows] == ["'=1+1.tex", "' @a.tex", "' -2.tex", names[3]]
    assert rows[0]["failure"][0] == rows[0]["feedback"][0] == "'" and rows[0]["verdict"] == "undecided"
