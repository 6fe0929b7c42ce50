"""An output folder across runs: in several formats, after a kill, and as release 0.1.0 left it."""

import json
import os
import subprocess
import sys
import zipfile
from itertools import count
from pathlib import Path

import pytest

import derive
from derive.cli import main
from derive.exams.folder import open_folder

RELEASED = zipfile.ZipFile(Path(__file__).with_name("folder_format_1.zip"))
"""`quiz.toml`, and `out` as 0.1.0 left it: two versions in Markdown, then a run that was killed."""
OUT = Path("out")


@pytest.fixture(autouse=True)
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(RELEASED.extract("quiz.toml"))


def run(format, output=OUT, **options):
    return derive.exam("quiz.toml", output=output, format=format, **options)


def contents(folder=OUT):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".derive-exam.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def hidden():
    return list(OUT.glob(".derive-exam-*"))


def test_formats_of_one_exam_share_a_folder(quiz):
    run("moodle")
    first = contents()
    quiz.write_text("# Only a comment.\n" + quiz.read_text())
    notes = run("canvas").notes + run("markdown", versions=2).notes + run("markdown", brief=True).notes
    assert first.items() <= contents().items() and {"canvas.zip", "version-1/key.md"} <= set(contents())
    assert not (OUT / "version-2").exists() and not any("Removed" in note for note in notes)


@pytest.mark.parametrize("change", ["seed", "versions", "wording", "data"])
def test_a_format_that_no_longer_agrees_is_removed_and_named(change, quiz, capsys):
    Path("own.csv").write_text("speed,distance\n1,2\n2,3\n3,7\n4,8\n5,8\n")
    quiz.write_text(quiz.read_text().replace('data = "cars"', 'data = "own.csv"').replace("sample = 5", ""))
    run("moodle", versions=1 + (change == "versions"))
    if change == "wording":
        quiz.write_text(quiz.read_text() + 'text = "Fit the line."')
    if change == "data":
        Path("own.csv").write_text("speed,distance\n2,3\n1,2\n3,7\n4,8\n5,8\n")  # the same answers
    seed = 1 + (change == "seed")
    assert main(f"exam quiz.toml --format markdown --seed {seed} -o out".split()) == 0
    assert "Removed the moodle files" in capsys.readouterr().err
    run("markdown", "fresh", seed=seed)
    assert contents() == contents("fresh")


def test_an_edited_paper_stays_while_it_agrees_and_stops_a_run_that_does_not():
    run("markdown")
    (OUT / "version-1/exam.md").write_text("my edits")
    run("html")
    before = contents()
    with pytest.raises(derive.InputError, match=r"exam\.md' has been edited"):
        run("html", seed=2)
    assert contents() == before and before["version-1/exam.md"] == b"my edits"


def test_a_paper_that_the_user_compiled_is_named_once_it_is_out_of_date():
    run("latex")
    (OUT / "version-1/key.pdf").write_text("compiled")
    assert not run("latex").notes
    (note,) = run("latex", seed=2).notes
    assert "version-1/key.pdf" in note and contents()["version-1/key.pdf"] == b"compiled"


def test_a_released_folder_keeps_its_papers_beside_another_format():
    RELEASED.extractall()
    papers = {name: own for name, own in contents().items() if name[0] != "." and name.endswith(".md")}
    assert len(papers) == 4 and hidden()
    for format in "moodle", "canvas":
        assert "Kept the markdown files" in " ".join(run(format, versions=2).notes)
        assert papers.items() <= contents().items() and not hidden()


@pytest.mark.parametrize(("format", "seed"), [("markdown", 1), ("html", 2)])
def test_a_released_folder_is_replaced_whole(format, seed):
    RELEASED.extractall()
    notes = run(format, seed=seed).notes
    run(format, "fresh", seed=seed)
    assert contents() == contents("fresh")
    assert [note.split(",")[0] for note in notes] == ["Removed the markdown files"] * (format == "html")


def test_a_released_folders_edits_are_known():
    RELEASED.extractall()
    (OUT / "version-2/key.md").write_text("my edits")
    with pytest.raises(derive.InputError, match="edited"):
        run("markdown")


def fill(text, names=("version-1/key.md", "grading.csv")):
    with open_folder(OUT) as folder:
        for name in names:
            folder.add(name, text)


def test_a_manifest_names_nothing_outside_its_folder_and_a_later_one_is_refused(quiz):
    fill(quiz.read_bytes())
    manifest = OUT / ".derive-exam.json"
    digests = json.loads(manifest.read_text())["digests"]
    manifest.write_text(json.dumps(dict.fromkeys(["../quiz.toml", str(quiz)], digests["grading.csv"])))
    fill("", ["other.csv"])
    assert quiz.exists()
    manifest.write_text('{"format": 99}')
    with pytest.raises(derive.InputError, match="later release"):
        fill("")


def test_a_live_run_is_left_alone_and_a_killed_one_is_cleared():
    program = """
from pathlib import Path
from derive.exams.folder import open_folder
with open_folder(Path("out")) as folder:
    folder.add("version-1/key.md", "secret")
    input("ready\\n")
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as other:
        assert other.stdout.readline().strip() == b"ready"
        with pytest.raises(derive.InputError, match="Another run"):
            fill("new")
        other.kill()
        other.wait()
    assert b"secret" in contents().values()
    (OUT / ".derive-exam-my_notes").mkdir()
    (OUT / ".derive-exam-my_notes/a.txt").write_text("mine")
    fill("new")
    assert sorted(contents().values()) == [b"mine", b"new", b"new"] and len(hidden()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_run_that_is_killed_at_any_move_is_undone():
    def die_at(fatal):
        moves, real = count(), os.replace
        os.replace = lambda *paths: os.kill(os.getpid(), 9) if next(moves) == fatal else real(*paths)
        fill("new", ["version-2/key.md", "grading.csv"])

    fill("old")
    before = contents()
    # Three files leave and three arrive, with the manifests.
    for fatal in range(6):
        if not (child := os.fork()):
            try:
                die_at(fatal)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9
        assert len({own for name, own in contents().items() if name[0] != "."}) <= 1
        with pytest.raises(KeyboardInterrupt), open_folder(OUT):
            raise KeyboardInterrupt
        assert contents() == before and not hidden() and not (OUT / "version-2").exists()
    fill("newer")
