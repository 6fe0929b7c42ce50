"""Checks homework files, in this process or in workers: `derive.check` and `derive.check_all`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack

from derive.homework import sources
from derive.homework.classroom import submissions
from derive.homework.judging.whole_file import judge, prepare
from derive.homework.problem_sets import SETTINGS, ProblemSet, problem_set
from derive.homework.reports.phrasing import FLAGGED
from derive.homework.reports.report import Report
from derive.homework.time_limit import OutOfTime, time_limit
from derive.homework.verdicts import Task
from derive.syntax.passages import Section
from derive.workers import Failure, in_workers, processors
from numeric.errors import InputError, suggestion
from numeric.expression.tree import Expr

SECONDS = 20.0
_LONGEST = 86_400
Place = str | os.PathLike[str]
Finished = TypeVar("Finished")
_REASONS = {
    "input": "{detail}",
    "error": "The checker failed on this file: {detail}.",
    "memory": "Checking this file took too much memory.",
    "time": "Checking was stopped at the time limit of {timeout:g} s.",
    "death": "The checker stopped on this file, perhaps for lack of memory.",
}


class Settings(TypedDict, total=False):
    model: str | None
    data: object
    columns: str | Sequence[str] | None
    reference: str | None
    coding: Literal["treatment", "effect"] | None
    goal: str | None
    let: str | Sequence[str] | None
    assume: str | Sequence[str] | None
    minimizing: str | None
    maximizing: str | None
    problems: Place | None


def check(
    source: Place | None = None,
    *,
    text: str | None = None,
    suffix: str = ".txt",
    timeout: float = SECONDS,
    hints: bool = False,
    **settings: Unpack[Settings],
) -> Report:
    """Check the file at `source`, or else `text`, which is read as a file with this `suffix` would be.

    It runs in this process. Bad input raises `InputError`, and a file that passes `timeout` is undecided.
    """
    if (source is None) == (text is None):
        raise InputError("Give either a file's path or text=..., and not both.")
    if source is not None and "=" in str(source) and not os.path.exists(source):
        raise InputError("There is no file at that path. To check the work itself, give it as text=...")
    require_limits(None, timeout)
    problems, name = assignment(settings), Path("<text>" if source is None else source)
    try:
        with time_limit(timeout):
            sections = sources.read_file(name) if text is None else sources.read_text(text, suffix)
            report = _report(str(name), sections, problems)
    except OutOfTime:
        return failed(name, Failure("time"), timeout)
    return report.as_hints() if hints else report


def check_all(
    paths: Place | Iterable[Place],
    *,
    jobs: int | None = None,
    timeout: float = SECONDS,
    hints: bool = False,
    **settings: Unpack[Settings],
) -> list[Report]:
    """Check files and folders in worker processes. A file that fails gets an undecided report."""
    problems = assignment(settings)
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = submissions.find([Path(path) for path in named], sources.SUFFIXES, problems.files).submissions
    results = dict(check_each(files, problems, Report.as_hints if hints else _unchanged, jobs, timeout))
    ordered = ((file, results[at]) for at, file in enumerate(files))
    return [failed(file, got, timeout) if isinstance(got, Failure) else got for file, got in ordered]


def failed(file: Path, failure: Failure, timeout: float) -> Report:
    return Report(str(file), failure=_REASONS[failure.cause].format(detail=failure.detail, timeout=timeout))


def assignment(settings: Settings) -> ProblemSet:
    for name in settings:
        if name not in (names := (*SETTINGS, "problems")):
            raise InputError(f"There is no option '{name}'. {suggestion(name, names)}")
    path = settings.get("problems")
    return problem_set(
        None if path is None else Path(path), {key: settings.get(key) for key in SETTINGS}, _prepared
    )


def _are_equal_with_conditions(left: Expr, right: Expr) -> bool:
    from derive.questions.arbiter import are_equal_with_conditions  # Few files need it.

    return are_equal_with_conditions(left, right)


def _prepared(task: Task, **criterion: str) -> Task:
    prepare(task)
    task = replace(task, with_conditions=_are_equal_with_conditions)
    if not (task.lets or task.premises or criterion):
        return task
    from derive.questions.arbiter import Arbiter
    from derive.questions.typed_question import Typed

    options = {"let": task.lets, "assume": task.premises, **criterion} | (
        {"model": task.model} if task.model else {}
    )
    return replace(task, arbiter=Arbiter(replace(task, goal=None), Typed.of(True, "0 = 0", options)))


def check_each(
    files: Sequence[Path],
    problems: ProblemSet,
    finish: Callable[[Report], Finished],
    jobs: int | None,
    timeout: float,
) -> Iterator[tuple[int, Finished | Failure]]:
    """`finish` runs in the worker, so that writing a report is under the file's limits too."""
    require_limits(jobs, timeout)
    work = partial(_finished, problems, finish)
    return in_workers(work, files, jobs or processors(), timeout, partial(warm_up, problems))


def require_limits(jobs: int | None, timeout: float) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    if not 0 < timeout <= _LONGEST:
        raise InputError(
            f"--timeout must be a number of seconds above 0 and at most {_LONGEST}, not {timeout:g}."
        )


def warm_up(problems: ProblemSet) -> None:
    """A forked worker inherits the caches. A spawned one must fill them."""
    for task in problems.tasks:
        prepare(task)


def _finished(problems: ProblemSet, finish: Callable[[Report], Finished], file: Path) -> Finished:
    return finish(_file_report(file, problems))


def _unchanged(report: Report) -> Report:
    return report


def _file_report(file: Path, problems: ProblemSet) -> Report:
    return _report(str(file), sources.read_file(file), problems)


def _report(name: str, sections: Sequence[Section], problems: ProblemSet) -> Report:
    pairs = problems.assign(sections)
    judgement = judge([section for section, _ in pairs], [task for _, task in pairs])
    flagged = sorted(
        (x for x in judgement.steps if x.verdict in FLAGGED), key=lambda x: x.verdict == "unreadable"
    )
    return Report(name, judgement, crops=sources.crops(Path(name), [step.line for step in flagged]))
