"""The topics of `derive solve`. One table in topics.toml gives a topic its command, help and exam wording.

A topic's module has `solve(problem, **options) -> Worked`. It is imported only when it is asked for.
It may have `phrases(problem, options)`, which gives further {names} to its wording in an exam.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from numeric.errors import InputError, suggestion


class Topic(NamedTuple):
    name: str
    summary: str
    task: str
    options: Sequence[str] = ()
    required: Sequence[str] = ()
    setup: str = ""
    numeric_task: str = ""
    asks: Mapping[str, str] = {}
    labels: Mapping[str, str] = {}
    results: Mapping[str, str] = {}
    tasks: Mapping[str, str] = {}
    reports: str = ""
    conventions: Mapping[str, str] = {}
    most_parameters: int | None = None

    def label(self, answer: str) -> str:
        """An answer's name in words."""
        return {**_LABELS, **self.labels, **self.asks}.get(answer) or _in_words(answer)

    def title(self, name: str) -> str:
        """What a solution that answers only this is called."""
        return self.results.get(name) or _RESULTS.get(name) or self.label(name)

    def task_for(self, name: str) -> str:
        """The words that ask for it, if it has its own."""
        return self.tasks.get(name) or _TASKS.get(name, "")

    @property
    def module(self) -> str:
        return f"{__name__}.{self.name.replace('-', '_')}"

    @property
    def defaults(self) -> dict[str, Any]:
        """What the options are when they are left out, which an exam's question must still state."""
        found = import_module(self.module).solve.__kwdefaults__ or {}
        return {name: value for name, value in found.items() if value is not None}


def _in_words(answer: str) -> str:
    """As "the standard error of b₁" for se_b1."""
    kind, *estimates = answer.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")).split("_")
    kinds = {
        "se": "the standard error",
        "var": "the estimated variance",
        "cov": "the estimated covariance",
        "t": "the t statistic",
    }
    if re.fullmatch(r"b\d+", answer):
        return f"the estimate {kind}"
    return (
        f"{kinds[kind]} of {' and '.join(estimates)}"
        if kind in kinds and estimates
        else answer.replace("_", " ")
    )


_TABLES = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
_LABELS: dict[str, str] = _TABLES.pop("labels")
_RESULTS: dict[str, str] = _TABLES.pop("results")
_TASKS: dict[str, str] = _TABLES.pop("tasks")
TOPICS = {name: Topic(name, **table) for name, table in _TABLES.items()}


def find_topic(name: str) -> Topic:
    if name not in TOPICS:
        raise InputError(f"There is no topic '{name}'. {suggestion(name, TOPICS)}")
    return TOPICS[name]
