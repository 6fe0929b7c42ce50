"""The words of a part's task, made from the topic and its options."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from typing import Any

from derive.document import (
    Block,
    Document,
    Paragraph,
    Text,
    listed,
    text,
)
from derive.exams.marking import is_conclusion
from derive.exams.paper import Asked
from derive.model import symbols as s
from derive.model.assignments import figure, pairs
from derive.model.descriptions import term_in_words
from derive.model.model import Model
from derive.model.parameters import symbols_for
from derive.solving import Derivation
from derive.topics import Topic
from derive.topics.common.asked_figures import in_symbols
from derive.topics.common.candidates import is_within
from derive.topics.common.decision import level, percent
from derive.topics.common.findings import in_words
from numeric.expression import tree
from numeric.expression.tree import Sym
from numeric.tables import Table as Data
from numeric.tables import load_table

_AT_A_CONFIDENCE = re.compile("interval|band|bound|margin|multiplier|coverage|region")
_OF_A_TEST = re.compile("^(test|t|f|g2|df|p_value|critical_value)$")
_NEEDS = {
    "confidence": re.compile(f"{_AT_A_CONFIDENCE.pattern}|critical|table|plot"),
    "method": re.compile(f"{_AT_A_CONFIDENCE.pattern}|{_OF_A_TEST.pattern}|table|plot"),
    "null": re.compile(f"{_OF_A_TEST.pattern}|power|size|noncentrality"),
}
"""For some words of a topic's setup, the answers that depend on them."""
_VERBS = (("^(why|what) ", "Explain"), ("^which ", "Say"), (" (is|are) ", "Show that"), ("plots?$", "Draw"))
"""For a result whose title has this pattern."""
_OF_HELD_OUT_ROWS = ("rmsd", "mspr", "prediction_errors", "held_out")
_CONFIDENCE = "Use {confidence} confidence."
_MOST_NAMED = 4
_OF_ESTIMATES = {
    "the estimated coefficient": "the estimate{} {}",
    "the standard error": "the standard error{} of {}",
}


class Wording:
    """What one part says, so that a student who has only the paper gets the key's numbers."""

    def __init__(self, topic: Topic, options: Mapping[str, Any], found: Derivation, model: Model | None):
        self._topic, self._answers = topic, found.solution.answers
        self._options = {**topic.defaults, **options}
        self._problem, self._model = found.problem, model
        self._parameters = {x.name: x for x in model.parameters} if model else {}
        self._untyped = {x for x, value in topic.defaults.items() if value and x not in options}
        self._fills = _fills(self._options, found.solution.document) | _facts(found, model)
        self._fills |= {f"unless_{name}": () for name in topic.options if not self._options.get(name)}
        if phrases := getattr(import_module(topic.module), "phrases", None):
            self._fills |= phrases(found.problem, self._options)

    def setup(self) -> Text:
        """What the options say about the problem. It ends in a space unless it is empty."""
        return self._sentences(self._topic.setup)

    def after_author(self, asked: Sequence[Asked], varying: Set[str], is_bare: bool) -> list[Block]:
        """What an author's own words cannot know: options drawn or left to default, and conventions."""
        setup = self._topic.setup
        said = setup * bool(varying - {"alpha"} or self._untyped.intersection(re.findall(r"\{(\w+)", setup)))
        level = self._level(asked, said, is_needed="alpha" in varying)
        names = _names(asked) | self._reported().intersection(_OF_HELD_OUT_ROWS)
        words = (*self._sentences(said), *level, *self._conventions(names, asked, is_bare))
        return [Paragraph(_trimmed(words))] if words else []

    def conditions(self, asked: Sequence[Asked]) -> Text:
        """All that a student needs to find the values, where there is no task."""
        setup = self._setup_for(_names(asked))
        conventions = self._conventions(_names(asked), asked, is_bare=True)
        level = self._level(asked, setup, "Use {confidence} confidence, so {alpha}.")
        return (*self._sentences(setup), *level, *conventions)

    def task(self, asked: Sequence[Asked]) -> Text:
        """The topic's own, which calls for its whole solution."""
        topic = self._topic
        template = f"{topic.setup} {topic.task} {topic.numeric_task * bool(self._answers)}"
        names = _names(asked) | self._reported()
        return _trimmed(
            (*self._sentences(template), *self._level(asked, template), *self._conventions(names, (), True))
        )

    def request(self, keys: Sequence[str], asked: Sequence[Asked], key: Sequence[Block], detail: str) -> Text:
        """A task that calls for these answers alone, and for a test's conclusion if the key draws one."""
        names, tests = dict.fromkeys(x.split(".")[0] for x in keys), sum(map(is_conclusion, key))
        is_tested = tests > 0
        statuses = Counter(step.status for step in Document((), tuple(key)).steps)
        is_derived = statuses["proved"] > 1 and not statuses["computed"]
        own = [x for x in names if self._topic.task_for(x) and (x in keys or x not in _names(asked))]
        titles = self.titles([x for x in keys if x.split(".")[0] not in own], asked)
        values = [x for x in asked if x.name not in own]
        fills = {
            "sought": self.sought(values, keys),
            "tasks": _trimmed(tuple(x for name in own for x in self._own_task(name, keys))),
            "test": ("the test" + "s" * (tests > 1) if asked else self._topic.title("test"),),
            "results": (" ".join(_call_for(x, is_derived) for x in titles),),
        }
        template = self._setup_for({*names, *["test"] * is_tested})
        template += (
            " Find {sought}." * bool(values) + " {tasks}" * bool(own) + " {results}" * any(fills["results"])
        )
        if is_tested:
            template += " Carry out {test} at {alpha}, and state your conclusion" + "s" * (tests > 1) + "."
        elif "test" in names:
            template += " State {test}."
        template += " Derive the formulas that you use." * (detail == "full" and bool(self._answers))
        level = self._level(asked, template)
        has_numbered = any(key.partition(".")[2][:1].isdigit() for key in keys)
        # A test has the conventions of its P-value, even where no value is asked for.
        users = _names(asked) or ({"p_value"} if is_tested else set())
        conventions = self._conventions(users, asked, has_numbered)
        return _trimmed((*self._sentences(template, fills), *level, *conventions))

    def _own_task(self, name: str, keys: Sequence[str]) -> Text:
        items = [key.partition(".")[2] for key in keys if key.startswith(f"{name}.")]
        named = [self._parameters[x].estimate if x in self._parameters else term_in_words(x) for x in items]
        template = self._topic.task_for(name)
        each = [self._sentences(template, {"item": (x,)}) for x in named if "{item}" in template]
        return sum(each, ()) or self._sentences(template)

    def titles(self, keys: Sequence[str], asked: Sequence[Asked]) -> tuple[str, ...]:
        """Of what is asked for that is neither a value nor a test."""
        names = dict.fromkeys(key.split(".")[0] for key in keys)
        return tuple(self._topic.title(name) for name in names if name not in {*_names(asked), "test"})

    def sought(self, asked: Sequence[Asked], keys: Sequence[str] = ()) -> Text:
        """The values in words: "the t statistic for β₁ and the prediction interval"."""
        by_name = groupby(asked, lambda x: x.name)
        return listed([self._values(name, list(own), name in keys) for name, own in by_name])

    def _values(self, name: str, own: list[Asked], is_whole: bool) -> Text:
        if symbol := in_symbols(self._topic, self._model, name):
            return (symbol,)
        label = self._topic.label(name)
        if sum(x.key.endswith(".low") for x in own) == sum(x.key.endswith(".high") for x in own):
            own = [
                Asked(x.key.removesuffix(".low"), x.label.removesuffix(", lower limit"), x.value)
                for x in own
                if not x.key.endswith(".high")
            ]
        items = [x.label.removeprefix(label).removeprefix(", ") for x in own if x.label != label]
        several = _plural(label) if own[1:] else label
        is_counted = own[0].key.partition(".")[2].isdigit() or "," in "".join(items[:1])
        if not items or (is_whole and (is_counted or len(items) > _MOST_NAMED)):
            return (several,)
        parameters = [
            self._parameters[key] for x in own if (key := x.key.partition(".")[2]) in self._parameters
        ]
        if len(parameters) == len(own) and label in _OF_ESTIMATES:
            return text(_OF_ESTIMATES[label], "s" * (len(own) > 1), listed([x.estimate for x in parameters]))
        if len(parameters) == len(own) and name in ("intervals", "t", "p_value"):
            return text("{} for {}", several, listed([x.symbol for x in parameters]))
        if " for " in label or any(
            "," in x or x.endswith(" limit") or x.startswith("number ") for x in items
        ):
            return (f"{several} ({'; '.join(items)})",)
        return text(
            "{} for {}", several, listed(["the " * (x == "intercept") + term_in_words(x) for x in items])
        )

    def _setup_for(self, names: set[str]) -> str:
        """With no confidence level, and no hypothesis, where none of these answers has one."""
        setup = self._topic.setup
        for option, users in _NEEDS.items():
            if not any(map(users.search, names)):
                setup = re.sub(rf"\[[^\]]*\{{{option}\}}[^\]]*\]", "", setup)
        return setup

    def further_cases(self, asked: Sequence[Asked], has_task: bool) -> Data | None:
        """The held-out rows of another file, if the part is about them."""
        held, names = self._options.get("holdout"), _names(asked) | (self._reported() if has_task else set())
        if not isinstance(held, Data) or self._problem.table is None or names.isdisjoint(_OF_HELD_OUT_ROWS):
            return None
        return load_table({name: held.texts(held.resolve(name)) for name in self._problem.table.names})

    def _reported(self) -> set[str]:
        """The answers that the topic's task calls for."""
        further = "".join(map(str, self._sentences(self._topic.reports))).split()
        return {*self._topic.asks, *further} & self._answers.keys()

    def _level(
        self, asked: Sequence[Asked], said: str, words: str = _CONFIDENCE, is_needed: bool = False
    ) -> Text:
        if "{confidence}" not in said and any(map(_AT_A_CONFIDENCE.search, _names(asked))):
            return self._sentences(words)
        is_said = "{confidence}" in said or "{alpha}" in said
        is_needed |= "critical_value" in _names(asked)
        return self._sentences("Use {alpha}.") if is_needed and not is_said else ()

    def _conventions(self, names: set[str], asked: Sequence[Asked], is_bare: bool) -> Text:
        """Some matter only for bare values: an item that is named by its number, or one typed in a quiz."""
        found = (words for keys, words in self._topic.conventions.items() if names & set(keys.split()))
        is_one = sum(x.name == "intervals" and x.key.endswith(".low") for x in asked) == 1
        facts = {"if_one_interval": is_one, "if_bare": is_bare, "if_values": bool(asked) or is_bare}
        return self._sentences(" ".join(found), {name: () for name, holds in facts.items() if holds})

    def _sentences(self, template: str, more: Mapping[str, Text] = {}) -> Text:
        """Fills in each {name}. [a|b] gives a if all its names are known, and else b."""
        if not template:
            return ()
        fills = {**self._fills, **more}
        pieces = _pieces(template, frozenset(fills))
        filled = (fills[piece] if at % 2 else (piece,) for at, piece in enumerate(pieces))
        return tuple(piece for words in filled for piece in words if piece != "")


@lru_cache(maxsize=500)
def _pieces(template: str, known: frozenset[str]) -> list[str]:
    """Its words and the names to fill in, by turns."""
    template = re.sub(
        r"\[([^\]|]*)\|?([^\]]*)\]",
        lambda x: x[1] if known.issuperset(re.findall(r"\{(\w+)\}", x[1])) else x[2],
        template,
    )
    return re.split(r"\{(\w+)\}", "".join(f"{word} " for word in template.split()))


def _call_for(title: str, is_derived: bool) -> str:
    usual = "Derive" if is_derived else "Give"
    return f"{next((verb for pattern, verb in _VERBS if re.search(pattern, title)), usual)} {title}."


def _plural(label: str) -> str:
    """ "the sum of squares" as "the sums of squares"."""
    head, *rest = re.split("( (?:of|for|in|under|from) )", label, maxsplit=1)
    return "".join([head if head[-1] in "sS" else re.sub("y$", "ie", head) + "s", *rest])


def _names(asked: Sequence[Asked]) -> set[str]:
    return {x.name for x in asked}


def _trimmed(words: Text) -> Text:
    return (*words[:-1], words[-1].rstrip()) if words and isinstance(words[-1], str) else words


def _fills(options: Mapping[str, Any], solution: Document) -> dict[str, Text]:
    alpha = float(options.get("alpha", 0.05))
    fills: dict[str, Text] = {
        name: () if value is True else (str(value),) for name, value in options.items() if value is not False
    }
    fills |= {f"if_{name}": () for name in fills}
    fills |= {f"if_{options['direction']}": ()} if "direction" in options else {}
    fills |= {"alpha": (tree.equal(Sym("alpha"), level(alpha)),), "confidence": (percent(alpha),)}
    for name in {"guess", "truth", "start"} & options.keys():
        values = pairs(options[name], name).items()
        fills[name] = listed(
            [tree.equal(_symbol(key), figure(key, value, name).typed) for key, value in values]
        )
    if isinstance(options.get("holdout"), Data):
        fills["holdout_file"] = ("the table of further cases",)
    steps = solution.steps
    fills |= {"if_inexact": ()} if any(step.reason == ("Satterthwaite",) for step in steps) else {}
    fills |= (
        {"random": (in_words(re.split(r"\s*,\s*", options["random"])),)}
        if isinstance(options.get("random"), str)
        else {}
    )
    labelled = [step for step in steps if step.label]
    for null in (x.statement for x in labelled if x.label == s.NULL):
        fills["tested"] = null.children[:1]
    for name, label in (("null", s.NULL), ("alternative", s.ALTERNATIVE)):
        if stated := next((x.statement for x in labelled if x.label == label), None):
            fills[name] = text("{}: {}", label, stated.text if isinstance(stated, tree.Words) else stated)
    return fills


def _facts(found: Derivation, model: Model | None) -> dict[str, Text]:
    """About the answers and the model. The head of topics.toml lists them."""
    answers = found.solution.answers
    fills: dict[str, Text] = {f"if_{name}": () for name in answers}
    if cases := answers.get("held_out"):
        # A student cannot repeat the draw, so the question names its cases.
        fills["held_out"] = text("case{} {}", "s" * (len(cases) > 1), listed(list(map(str, cases))))
    if model:
        work = found.worked.work
        holds = {
            "slopes": model.slopes,
            "factors": model.levels,
            "indicators": any(not variable.is_numeric for variable in model.variables),
            "interactions": any(is_within(x, y) for x in model.terms for y in model.terms),
            "transformed": model.response_formula,
            "uncorrected": not model.spans_constant,
            "several_terms": model.terms[1:],
            "variance_estimate": work.has_data or (work.has_numbers and work.knows(s.MSE)),
        }
        fills |= {f"if_{name}": () for name, fact in holds.items() if fact}
        fills |= {
            "response": (model.response.at(),),
            "terms": listed([term_in_words(x.name) for x in model.terms]),
        }
    return fills


def _symbol(name: str) -> tree.Expr:
    if name.rstrip("^2") in ("sigma", "σ"):
        return s.SIGMA2 if name.endswith("2") else s.SIGMA
    return symbols_for(name)[0] if re.fullmatch(r"\w{1,6}", name) else tree.Words(name)
