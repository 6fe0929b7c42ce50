"""From the names that a user asks for to the part of a solution that answers them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from derive.document import (
    Block,
    Display,
    Document,
    Figure,
    Inline,
    Paragraph,
    Step,
    Table,
    Text,
    listed,
    maths_in,
    text,
)
from derive.model import symbols as s
from derive.model.descriptions import term_in_words
from derive.model.meanings import at_new_case
from derive.model.model import Model
from derive.steps.excerpt import Detail, Excerpt, Roots
from derive.steps.graph import OPENING, Node, is_within, overlap, symbols_in
from derive.topics import Topic
from derive.topics.common.answer_keys import Item, items
from derive.topics.common.asked_figures import in_symbols
from derive.topics.common.findings import in_words
from derive.topics.common.opening import Worked
from derive.topics.options import ASK, Names, converted, names_in
from numeric.errors import InputError, suggestion
from numeric.expression.numerals import number, words
from numeric.expression.tree import Expr, Listing, Relation, Sym, Words, equal

_MOST_IN_A_SENTENCE, _MOST_IN_A_TITLE, _MOST_SOUGHT = 6, 2, 60
_COMMENTARY = ("interpretation", "fitted_equation")


def asked_keys(ask: Names) -> tuple[str, ...]:
    """Each name once."""
    names = names_in(converted("ask", ASK, ask))
    if not all(names):
        raise InputError("--ask has an empty name.")
    return tuple(dict.fromkeys(names))


class Asking:
    """With no keys, the topic's main answers are asked. `earlier` is as for `Excerpt`."""

    def __init__(
        self,
        topic: Topic,
        worked: Worked,
        keys: Sequence[str] = (),
        detail: Detail = "working",
        earlier: Mapping[Relation | Table, Text] | None = None,
    ) -> None:
        self._topic, self._worked, self._graph, self._detail = topic, worked, worked.work.graph, detail
        self.keys = tuple(keys) or self._main_keys()
        roots = {key: self._roots(key) for key in self.keys}
        self.excerpt = Excerpt(self._graph, roots, detail, earlier or {})
        self._unsaid = [x for x in self.keys if not self._is_concluded(roots[x].nodes)]

    @property
    def body(self) -> list[Block]:
        """The solution, with no model before it and no line on what was checked after it."""
        blocks = self.excerpt.body
        has_lines = any(isinstance(block, Display) for block in blocks)
        return [*blocks, *([] if has_lines else self._bare_results()), *self._sentences()]

    @property
    def document(self) -> Document:
        body = self.body
        return self._worked.work.document(self._title(), [*_narrowed(self.excerpt.opening, body), *body])

    @property
    def commentary(self) -> list[object]:
        """The lines and sentences that come with the answers, though nobody asked for them."""
        unasked = [x for x in _COMMENTARY if not any(is_within(key, x) for key in self.keys)]
        names = {name for name in self._graph.names if name.split(".")[0] in unasked}
        nodes = (x for x in self._graph.nodes if x.names & names)
        entries = (x for node in nodes for x in node.entries if not isinstance(x.content, Table))
        return [line for x in entries for line in x.in_full(x.content)]

    @cached_property
    def _items(self) -> list[Item]:
        course, own = self._worked.work.setting.course, tuple(self._worked.parameters)
        model = replace(course, parameters=own or course.parameters) if isinstance(course, Model) else None
        return items(self._topic, self._worked.answers, model, self._worked.positions)

    def items_of(self, key: str) -> list[Item]:
        return [x for x in self._items if is_within(x.key, key)]

    def _main_keys(self) -> tuple[str, ...]:
        main = [x for x in self._topic.asks if any(item.value is not None for item in self.items_of(x))]
        return tuple(main or dict.fromkeys(name.split(".")[0] for name in self._graph.names))

    def _roots(self, key: str) -> Roots:
        """What the topic has given to this answer, the lines that report its numbers, and their tests."""
        nodes, own = self._graph.nodes, self.items_of(key)
        is_item = any(overlap(key, x.key) and (own or x.value is None) for x in self._items)
        if not (is_item or any(is_within(name, key) for name in self._graph.names)):
            raise self._unknown(key)
        named, is_said = self._named(key), bool(_said([x for x in own if x.value is not None]))
        reporting = self._reporting([x.value for x in own if isinstance(x.value, int | float)], named, key)
        found = [*named, *reporting]
        tests = {node.test for node in found} - {None}
        found += (node for node in nodes if node.test in tests and node not in found)
        self._require_figures(key, found)
        is_undecided = any(x.missing and x.test is not None for x in found)
        if is_undecided or (key == "critical_value" and reporting):
            return Roots(reporting, [x for x in reporting if x.steps])
        found = [x for x in found if not (x.missing and x.steps)] or [
            x for x in nodes if not is_said and x.steps
        ]
        is_number = any(x.is_numeric or isinstance(x.entries[0].content, Table) for x in found) and bool(own)
        formulas = [x for x in found if is_number and x.equation and not x.is_numeric and x.test is None]
        found = [x for x in found if x not in formulas]
        boxed = [x for x in found if any(step.boxed for step in x.steps)]
        is_shown = bool(own) or any(isinstance(x.entries[0].content, Table | Figure) for x in named)
        marked = [x for x in named if x.steps and not is_shown and x.steps[-1].status != "cited"]
        results = [x for x in reporting if x.steps] or boxed or marked
        if self._detail == "answer" and is_said and not results:
            return Roots([], [])
        return Roots(found, results, formulas)

    def _named(self, key: str) -> list[Node]:
        """An item that has nothing of its own gets what belongs to its whole answer."""
        nodes = self._graph.nodes
        names = {name for name in self._graph.names if is_within(name, key)}
        found = [x for x in nodes if x.names & names]
        while not found and (key := key.rpartition(".")[0]):
            found = [x for x in nodes if key in x.names]
        return found

    def _reporting(self, values: Sequence[float], named: Sequence[Node], key: str) -> list[Node]:
        """For each value, the first line that works it out, if possible under the answer's own name.

        A tabulated list needs none.
        """
        is_tabled = any(isinstance(x.entries[0].content, Table) for x in named)
        sources = (x for x in self._graph.nodes if x.steps or isinstance(x.entries[0].content, Table))
        others = sorted(sources, key=lambda x: (not x.steps, x.entries[-1].is_repeat))
        own = [x for node in named for x in (*node.numbers_from, node) if x.steps]
        own += (x for x in others if Sym(key.upper()) in x.subjects)
        candidates = [*own, *([] if is_tabled and len(values) > 1 else others)]
        # Many lines may hold a zero by chance.
        orders = ((value, candidates if value else [*named, *candidates]) for value in values[:_MOST_SOUGHT])
        found = (next((x for x in order if x.reports(value)), None) for value, order in orders)
        return list(dict.fromkeys(filter(None, found)))

    def _unknown(self, key: str) -> InputError:
        names = [*self._worked.answers, *self._graph.names, *(x.key for x in self._items[:_MOST_SOUGHT])]
        if not self._worked.work.has_numbers:
            results = ", ".join(dict.fromkeys(name.split(".")[0] for name in self._graph.names))
            return InputError(
                f"The solution has no result '{key}', and a number needs --data or --given. "
                f"Choose from: {results}."
            )
        return InputError(f"The solution has no answer '{key}'. {suggestion(key, dict.fromkeys(names))}")

    def _require_figures(self, key: str, roots: Sequence[Node]) -> None:
        """An answer is refused if none of its numbers is determined, and a test if any is not."""
        values, lacking = (
            [x.value for x in self._items if overlap(key, x.key)],
            [x for x in roots if x.missing],
        )
        has_number = any(x.is_numeric and not x.missing for x in roots)
        is_undone = bool(lacking) and (not has_number or any(x.test is not None for x in lacking))
        if all(x is None for x in values) if values else is_undone:
            causes = (x.missing for x in self._graph.behind(lacking) or self._graph.nodes if x.missing)
            if (cause := next(causes, None)) or not roots:
                raise cause or InputError(f"The given figures do not determine '{key}'.")

    def _is_concluded(self, roots: Sequence[Node]) -> bool:
        """Whether prose or a table gives the answer."""
        shown = (node for node in roots if OPENING not in node.names)
        prose = (x for node in shown for x in (node, *node.remarks) if not x.steps)
        return any(not x.is_unfounded for x in prose)

    def _bare_results(self) -> list[Block]:
        """A boxed line for each single number that the topic gives only in prose or in a table."""
        keys = (key for key in self.keys if key not in self._unsaid)
        single = (x for key in keys for x in self.items_of(key) if x.key == key and x.value is not None)
        lines = [
            equal(Words(_capital(x.label)), number(x.value)) for x in single if isinstance(x.value, float)
        ]
        return [Display(tuple(Step(x, ("the result",), "computed", boxed=True) for x in lines))] * bool(lines)

    def _sentences(self) -> list[Block]:
        """For each answer that the topic has no words for, "The estimated mean response is 294.4."."""
        lists = ([x for x in self.items_of(key) if x.value is not None] for key in self._unsaid)
        return [Paragraph((sentence,)) for own in lists if (sentence := _said(own))]

    def _title_of(self, name: str) -> Inline:
        """One item of a list is called as one: "the confidence interval"."""
        if symbol := in_symbols(self._topic, self._worked.work.setting.course, name):
            return symbol
        keys = [key for key in self.keys if is_within(key, name)]
        is_one = len(keys) == 1 and keys != [name] and name in self._worked.answers
        return self._topic.label(name) if is_one else self._topic.title(name)

    def _title(self) -> Text:
        names = dict.fromkeys(key.split(".")[0] for key in self.keys)
        if len(names) > _MOST_IN_A_TITLE:
            return self._worked.document.title
        first, *rest = listed(list(dict.fromkeys(map(self._title_of, names))))
        return text("{}{}", _capital(first) if isinstance(first, str) else first, tuple(rest))


def _narrowed(opening: Sequence[Block], body: Sequence[Block]) -> Iterator[Block]:
    """A large model's table of parameters keeps the rows that explain a symbol of the solution."""
    used = set(symbols_in(*(x for x in maths_in(tuple(body)) if isinstance(x, Expr))))
    named = {x.label for x in used if x.name in ("b", "beta")}
    for table in (x for x in body if isinstance(x, Table) and ("Term",) in x.header):
        named -= {x.label for row in table.rows for x in row[0] if isinstance(x, Sym)}

    def is_needed(parameter: Inline, regressor: Inline) -> bool:
        is_column = isinstance(regressor, Sym) and not used.isdisjoint(
            symbols_in(regressor, at_new_case(regressor))
        )
        return is_column or (isinstance(parameter, Sym) and parameter.label in named)

    for block in opening:
        if isinstance(block, Display) and s.P not in used:
            yield Display(tuple(map(_without_p, block.steps)))
        elif not (isinstance(block, Table) and block.header[0] == ("Parameter",)):
            yield block
        elif rows := tuple(x for x in block.rows if is_needed(x[0][0], x[1][0])):
            yield replace(block, rows=rows)


def _without_p(step: Step) -> Step:
    """The number of parameters is added to the given figures, for the formulas that use it."""
    if step.reason != ("given",):
        return step
    kept = tuple(x for x in step.statement.children if x.children[0] != s.P)
    return step.but(statement=Listing(kept)) if kept else step


def _said(own: Sequence[Item]) -> str:
    """One sentence for a number, an interval, or a short list of either.

    A matrix speaks for itself, and so does a figure such as sxx, which has no name in words.
    """
    if any(x.label.startswith("the entry of") or x.label == x.key.replace("_", " ") for x in own[:1]):
        return ""
    pairs, clauses = iter(own), []
    for item in pairs:
        value = f"is {_shown(item)}"
        if item.key.endswith(".low") and (high := next(pairs, None)):
            item = item._replace(label=item.label.removesuffix(", lower limit"))
            value = f"runs from {_shown(item)} to {_shown(high)}"
        name, _, which = (
            item.label.partition(", ") if "." in item.key.removesuffix(".low") else (item.label, "", "")
        )
        clauses.append(
            (name, value + f" for {'the ' * (which == 'intercept')}{term_in_words(which)}" * bool(which))
        )
    if len({name for name, _ in clauses}) != 1 or len(clauses) > _MOST_IN_A_SENTENCE:
        return ""
    (name, first), *rest = clauses
    return _capital(f"{name} {in_words([first, *(value.partition(' ')[2] for _, value in rest)])}.")


def _shown(item: Item) -> str:
    return item.value if isinstance(item.value, str) else words(item.value or 0)


def _capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
