"""The derivation builder. A topic scripts the route, and every line is verified as it is added."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import nan
from operator import attrgetter
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from derive.document import NUMBERS, Block, Document, Paragraph, Step, Text, text
from derive.model.assignments import Figure
from derive.model.hypothesis import Hypothesis
from derive.model.problem import fit
from derive.model.regression import Regression
from derive.model.setting import Setting
from derive.model.symbols import ALTERNATIVE, NULL, SIGMA, SIGMA2, N, P, with_mean
from derive.notation.plain import plain
from derive.rules.derivation import Derivation, Inference
from derive.scope.facts import Equation, Fact, Solved
from derive.scope.scope import Scope
from derive.steps import vouching
from derive.steps.calculator import Calculator, Substitution, closed_leaves, printed, with_leaves
from derive.steps.chain import Chain, Worksheet
from derive.steps.graph import Entry, overlap
from derive.steps.page import Cell, Reason, as_text
from derive.steps.topic_goals import Goal, Result, derived
from derive.steps.verifier import Verifier
from numeric.arithmetic.operation_table import LAWS
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.numerals import DIGITS, NOT_DETERMINED, number
from numeric.expression.shapes import shape
from numeric.expression.tree import Definition, Expr, Relation, Sym, equal

_ALWAYS_KNOWN = (*map(Sym, "npiFt"), SIGMA, SIGMA2, NULL, ALTERNATIVE)
UNDETERMINED = cast(Fraction, nan)
"""The value of what the given figures do not determine, where it may not have been asked for."""
_STATE = [
    "scope",
    "_results",
    "_is_elsewhere",
    "_is_parted",
    "_section_names",
    "_names",
    "_tests",
    "_is_in_test",
    "_quotes",
]
"""All of a `Work` that its next lines of algebra depend on, and all that they change."""
_state = attrgetter(*_STATE)
_defining = lru_cache(maxsize=500)(Scope.defining)
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


def once(
    passage: Callable[Concatenate[Work, Arguments], Outcome],
) -> Callable[Concatenate[Work, Arguments], Outcome]:
    """For a function that writes only algebra: an exam runs it once, and copies its lines after that.

    Its other arguments must be hashable. It sees neither the numbers nor `ask`, and must return no chain.
    """

    def copied(work: Work, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Outcome:
        name = passage, arguments, *named.items()
        return work._copy_passage(lambda draft: passage(draft, *arguments, **named), name)

    return copied


class Work(Worksheet):
    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting, self.scope = setting, setting.scope
        self.verifier = Verifier(setting)
        self._calculator = Calculator(setting.routes) if setting.routes else None
        self.has_numbers = setting.routes is not None
        self._results: tuple[Result, ...] = ()
        self._is_elsewhere = False
        self._checked_elsewhere: dict[Expr, str] = {}
        """For each line that another setting verified, the closing line's words for that."""
        self._shown: set[Expr] = set(setting.given.figures if setting.given else ())

    def say(self, template: str, *parts: Cell | int) -> None:
        super().say(template, *parts)
        named = (x.family for x in parts if isinstance(x, Sym) and x not in _ALWAYS_KNOWN)
        if not self._is_elsewhere:
            self._entries[-1].new_symbols = tuple(x for x in named if x not in self.scope.definitions)

    # The scope, which grows as symbols are defined

    def declare(self, *definitions: Definition) -> None:
        """Give symbols a meaning without printing it."""
        self._enter(_defining(self.scope, *definitions))

    def assume(self, *facts: Fact) -> None:
        self._enter(self.scope.adding(*facts))

    def _enter(self, scope: Scope) -> None:
        self.scope = scope
        if self.has_data and not self._is_elsewhere:
            self.calculator.routes.use(scope.definitions)

    def _copy_passage(self, passage: Callable[[Work], Outcome], name: object) -> Outcome:
        """It is written on a blank page that has no numbers, so no version's figures can get into it."""
        cache, key = (
            self.setting.verified,
            (name, self.setting.course, self.has_numbers, self.position, _state(self)),
        )
        passages = cache.passages if cache and not (self._consulted or self._lacking) else {}
        if (found := passages.get(key)) is None:
            draft = copy(self)
            draft.setting = replace(self.setting, routes=None, given=None, asked=())
            draft._entries, draft._calculator = [], None
            found = passages[key] = passage(draft), draft._entries, _state(draft)
        outcome, entries, state = found
        self._entries += [entry.but() for entry in entries]
        self._consulted, self._lacking = {}, None
        vars(self).update(zip(_STATE, state, strict=True))
        self._enter(self.scope)
        return cast(Outcome, outcome)

    # Algebra

    def proves(self, equation: Relation) -> bool:
        return self.verifier.proves(self.scope, equation)

    def verify(self, equation: Relation) -> None:
        self.verifier.verify(self.scope, equation)

    def chain(self, left: Expr) -> Chain:
        return Chain(self, left, left, self.position)

    def resume(self, left: Expr, right: Expr) -> Chain:
        """Go on from an equation that the reader has seen, without printing it again."""
        self.verify(equal(left, right))
        self.rest_on(left)
        return Chain(self, left, right, self.position)

    def formula(self, quantity: Expr, formula: tree.Operand, reason: Reason) -> Chain:
        """Name the formula into which numbers are about to go. It is verified, but it derives nothing."""
        return self.chain(quantity).to(formula, reason)

    def derive(
        self,
        left: Expr,
        right: tree.Operand | None = None,
        *,
        via: Sequence[Expr] = (),
        using: Sequence[Expr] | None = None,
        name: Reason = "",
    ) -> Chain:
        """Start a chain with `Chain.derive`. Later steps may quote the result, by `name` or as a formula."""
        return self.chain(left).derive(right, via=via, using=using).remember(name)

    def search(self, stops: tuple[Expr, ...], is_open: bool, using: tuple[Expr, ...] | None) -> Derivation:
        shown = (x for x in self._results if (not x.is_definition if using is None else x.left in using))
        return derived(Goal(self.scope, self.setting.course, stops, is_open, tuple(shown), using))

    def vouch(self, step: Inference) -> None:
        vouching.vouch(self.verifier, self.scope, step)

    def remember(self, left: Expr, right: Expr, name: Reason = "") -> None:
        """Let later derivations quote an equation that the page has shown, by this name or as its formula."""
        self._results += (Result(left, right, as_text(name) or (equal(left, right),)),)

    def recall(self, left: Expr, right: tree.Operand, name: Reason) -> Chain:
        """State a standard result that another topic derives, so that later steps may quote it."""
        return self.formula(left, right, name).remember(name)

    def define(self, symbol: Sym, body: Expr, reason: Reason) -> Chain:
        """Introduce a symbol. One that has a standard meaning must be given that meaning."""
        if is_new := symbol.family not in self.scope.definitions:
            self.declare(*with_mean(Definition(symbol, body)))
        else:
            self.verify(equal(symbol, body))
        self._results += (Result(symbol, body, (), is_definition=True),)
        chain = self._defining(symbol, body, reason)
        if is_new and not self._is_elsewhere:
            self._entries[-1].new_symbols = tuple(
                x.symbol.family for x in with_mean(Definition(symbol, body))
            )
        return chain

    def restate(self, left: Expr, right: Expr, reason: Reason) -> Chain:
        """State the model or one of its assumptions, which must be what the engine holds."""
        self.verify(equal(left, right))
        return self._defining(left, right, reason)

    def _defining(self, left: Expr, right: Expr, reason: Reason) -> Chain:
        chain = Chain(self, left, right, self.position, is_started=True)
        self.line(equal(left, right), reason, "definition").chain = chain.key
        return chain

    def suppose(self, statement: Expr, reason: Reason, label: Expr | None = None) -> None:
        """State a hypothesis or an assumption without using it."""
        self.line(statement, reason, "definition", label=label)

    @contextmanager
    def supposing(self, hypothesis: Hypothesis) -> Iterator[None]:
        """Within the block, and only there, the parameters satisfy the hypothesis."""
        restrictions = (Equation(equal(r.left, r.right), source="instructor") for r in hypothesis.stated)
        with self.aside():
            self.assume(*restrictions, *map(Solved, hypothesis.solutions))
            yield

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What the block defines, assumes and shows is forgotten after it."""
        scope, results = self.scope, self._results
        try:
            yield
        finally:
            self._results = results
            self._enter(scope)

    @contextmanager
    def elsewhere(self, setting: Setting) -> Iterator[None]:
        """Within the block, algebra is verified in another setting. It has no numbers."""
        outside = self.setting, self.scope, self.verifier, self._results
        self.setting, self.scope, self.verifier, self._results = setting, setting.scope, Verifier(setting), ()
        self._is_elsewhere, start = True, self.position
        try:
            yield
        finally:
            self.setting, self.scope, self.verifier, self._results = outside
            self._is_elsewhere = False
            lines = (x.content for x in self._entries[start:] if isinstance(x.content, Step))
            self._checked_elsewhere |= {line.statement: setting.checked_on for line in lines}

    def cite(self, statement: Expr, reason: Reason) -> None:
        """A named theorem of distribution theory. Never algebra."""
        self.line(statement, reason, "cited")

    # Numbers

    @property
    def has_data(self) -> bool:
        return self._calculator is not None and self.setting.given is None

    @property
    def calculator(self) -> Calculator:
        assert self._calculator, "the solution is symbolic"
        return self._calculator

    def knows(self, *exprs: Expr) -> bool:
        """Whether the data or the given figures determine all of these."""
        if self.setting.given is None:
            return self.has_data
        return all(self._route(leaf) is not None for expr in exprs for leaf in _figures(expr))

    def is_zero(self, quantity: Expr) -> bool:
        """Whether the numbers make it zero. Nothing is printed."""
        if given := self.setting.given:
            return given.is_zero(quantity)
        return self.has_data and self.calculator.value(quantity) == 0

    def fit(self, regression: Regression) -> None:
        """Give another regression's estimates and SSE their meaning, and fit it if there are data."""
        self.declare(*regression.definitions)
        if self.has_data:
            fit(self.calculator.routes, regression)

    def let(self, figures: Mapping[Sym, Figure], reason: Reason) -> None:
        """Give symbols the values that the user chose. The algebra stays general."""
        for symbol, figure in figures.items():
            self.calculator.routes.assign(symbol, figure.value)
            self._shown.add(symbol)
        if SIGMA in figures:
            self.calculator.routes.assign(SIGMA2, figures[SIGMA].value ** 2)
            self._shown.add(SIGMA2)
        self.calculator.routes.forget()
        chosen = _listing([equal(symbol, figure.typed) for symbol, figure in figures.items()])
        self.line(chosen, reason, "definition").is_choice = True

    def settle(self, quantity: Expr, formula: Expr) -> None:
        """Find a quantity by a formula that suits any number of rows, without printing it."""
        if quantity not in self.calculator.routes and not self._lacks(formula):
            self.verify(equal(quantity, formula))
            self.calculator.routes.settle(quantity, formula, formula)

    def mark_shown(self, quantity: Expr) -> None:
        """Its value will appear in a substitution, and needs no line of its own."""
        self._shown.add(quantity)

    def shown_value(self, quantity: Expr, digits: int = DIGITS) -> Expr:
        """Its number or matrix of numbers, for a line that the caller prints."""
        self.mark_shown(quantity)
        return quantity if self._lacks(quantity) else printed(self._consult(quantity), digits)

    def report(self, chain: Chain, reason: Reason) -> None:
        """End a chain with the value of its first member. See `Chain.result`."""
        formula = chain.current
        if not self._gives_up(chain, chain.left):
            entry = chain.append(self.shown_value(chain.left), reason, "computed")
            entry.values = (self.calculator.found[chain.left],)
            if self.setting.given:
                # A reader who has only the figures needs the lines that built an inverse from them.
                entry.figures = tuple(
                    y for x in formula.walk() if isinstance(x, tree.Inverse) for y in (x, x.operand)
                )

    def value(self, expr: Expr) -> Fraction:
        if error := self._lacks(expr):
            self._lacking = error
            return UNDETERMINED
        if self.setting.given:
            self._obtain(closed_leaves(expr), self.position)
        value: Fraction = self._consult(expr).item()
        return value

    def _consult(self, expr: Expr) -> Any:
        values = self._consulted[expr] = self.calculator.confirmed(expr)
        return values

    def number(self, expr: Expr, digits: int = DIGITS) -> Expr:
        return expr if self._lacks(expr) else number(self.value(expr), digits)

    def values(self, expr: Expr) -> list[Fraction]:
        """One value for each case, or for each entry."""
        return [UNDETERMINED] if self._lacks(expr) else list(self._consult(expr).flat)

    def matrix(self, expr: Expr) -> list[list[float]]:
        return [[nan]] if self._lacks(expr) else [list(map(float, row)) for row in self._consult(expr)]

    def probability(self, expr: Expr, reason: Reason) -> float:
        """A tail probability or a multiple of one, with no line of substitution."""
        if self._gives_up(chain := self.chain(expr), expr):
            return nan
        values = self.calculator.confirmed(expr)
        _uses(chain.append(number(values.item()), reason, "computed"), expr, values)
        return float(values.item())

    def interval(self, center: Expr, margin: Expr, reason: Reason) -> list[float]:
        """center ± margin, then its numbers, then its two ends."""
        written, ends = tree.PlusMinus(center, margin), tree.column([center - margin, center + margin])
        if self._gives_up(self.chain(written), ends):
            return [nan, nan]
        self._obtain(closed_leaves(ends), self.position)
        values = self.calculator.confirmed(ends)
        digits = next((d for d in range(DIGITS, 16) if len(set(printed(values, d - 1).children)) > 1), DIGITS)
        result, chain = printed(values, digits), self.chain(written)
        numbers = self.calculator.substitution(ends, result, digits, written)
        _uses(self._conclude(chain, numbers, tree.Listing(result.children, "[]"), reason), ends, values)
        self.box()
        return [float(value) for value in values.flat]

    def invert(self, matrix: Expr) -> None:
        """Print the determinant and the inverse of a matrix whose numbers are known."""
        for quantity, reason in (
            (tree.call("det", matrix), "not zero, so there is an inverse"),
            (tree.Inverse(matrix), "invert"),
        ):
            self.chain(quantity).result(reason)

    def show(self, *exprs: Expr, reason: Reason = "from the data", digits: int = DIGITS) -> None:
        """Print values: straight from the data, or worked out from the given figures."""
        if self.setting.given:
            self._obtain([x for x in exprs if not self._lacks(x)], self.position)
            return
        entry = self.line(
            _listing([equal(x, self.shown_value(x, digits)) for x in exprs]), reason, "computed"
        )
        entry.values = tuple(self.calculator.found[x] for x in exprs)

    def with_numbers(self, left: Expr, formula: Expr, reason: Reason, digits: int = DIGITS + 1) -> None:
        """A proved formula with its constants as numbers, such as a fitted equation."""
        if not (
            isinstance(left, Sym) and Definition(left, formula) == self.scope.definitions.get(left.family)
        ):
            self.verify(equal(left, formula))
        numbers = with_leaves(formula, lambda leaf: self.number(leaf, digits))
        entry = self.line(equal(left, _signs_in_front(numbers)), reason, "computed")
        entry.figures, entry.missing = tuple(closed_leaves(formula)), self._lacks(formula)
        entry.values = tuple(self.calculator.found[x] for x in entry.figures if x in self.calculator.found)

    def asks(self, *keys: str) -> bool:
        """Whether one of these answers was asked for, whole or in part. With no `ask`, none was."""
        return any(overlap(key, asked) for key in keys for asked in self.setting.asked)

    def _lacks(self, expr: Expr) -> InputError | None:
        """Where only some answers are asked for, a missing figure is no error until one of them needs it."""
        if (given := self.setting.given) and self.setting.asked:
            for quantity in _figures(expr):
                is_inverted = isinstance(quantity, tree.Inverse) and not self._lacks(quantity.operand)
                if not (is_inverted or quantity in self.calculator.routes) and self._route(quantity) is None:
                    return given.missing(quantity, plain(quantity))
        return None

    def require(self, *quantities: Expr) -> None:
        """Refuse to go on without these, whichever answers were asked for."""
        for error in filter(None, map(self._lacks, quantities)):
            raise error

    def _gives_up(self, chain: Chain, formula: Expr) -> bool:
        """If a figure is missing, leave the chain in symbols, and record why."""
        if not (error := self._lacks(formula)):
            return False
        if not chain.is_started:
            chain.append(NOT_DETERMINED, "from the given figures", "definition")
        entry = next(x for x in reversed(self._entries) if x.chain is chain.key)
        entry.figures, entry.missing = _figures(formula), error
        return True

    def _route(self, quantity: Expr) -> Expr | None:
        """How the given figures lead to a quantity: the quantity itself, or a formula for it."""
        given = self.setting.given
        assert given
        if quantity in self._shown or _is_looked_up(quantity):
            return quantity
        if quantity in given.formulas:
            return given.formulas[quantity]
        if isinstance(quantity, Sym) and quantity not in given.names and quantity in self.scope.definitions:
            body = self.scope.definitions[quantity].body
            return body if shape(body) == tree.SCALAR and self.knows(body) else None
        return None

    def _obtain(self, quantities: Iterable[Expr], position: int) -> None:
        """Print, before the line at `position`, whichever of these have not yet been seen."""
        unseen = [x for x in quantities if x not in self._shown and not _is_looked_up(x)]
        if not unseen:
            return
        with self.inserting(position):
            if given := self.setting.given:
                for quantity in unseen:
                    if (formula := self._route(quantity)) is None:
                        raise given.missing(quantity, plain(quantity))
                    if quantity in self._shown:
                        continue
                    if reason := given.reasons.get(quantity):
                        self.verifier.confirm(self.scope, equal(quantity, formula))
                        (chain := self.chain(quantity)).append(formula, reason, "computed")
                    else:
                        chain = self.formula(quantity, given.shortened(formula), "from the given figures")
                    chain.evaluate()
            elif unseen := [x for x in unseen if x not in (N, P)]:
                scalars = sorted((x for x in unseen if shape(x) == tree.SCALAR), key=plain)
                for group in filter(None, [scalars, *([x] for x in unseen if x not in scalars)]):
                    self.show(*group)

    def work_out(self, chain: Chain, reason: Reason, digits: int, second: Expr | None) -> Any:
        """End a chain with its numbers and its result. See `Chain.evaluate`."""
        calculator, left, formula = self.calculator, chain.left, chain.current
        given = self.setting.given
        if (
            given
            and left in given
            and (left in self._shown or not self.knows(formula) or given.rests_on(formula, left))
        ):
            self._obtain([left], chain.position)
            formula = left
        elif self._gives_up(chain, formula):
            return np.array([[nan]])
        elif given or closed_leaves(formula) != [formula]:
            if given and (shorter := given.shortened(formula)) != formula:
                formula = shorter
                chain.to(shorter, "in the given figures")
            self._obtain(closed_leaves(formula), chain.position)
        second = formula if given else second or left
        value = calculator.confirmed(formula, second)
        if formula != left and left not in calculator.routes:
            calculator.routes.settle(left, formula, second)
        self._shown.add(left)
        result = printed(value, digits)
        is_bare = closed_leaves(formula) in ([formula], [N])
        numbers = None if is_bare else calculator.substitution(formula, result, digits)
        entry = self._conclude(chain, numbers, result, reason)
        _uses(entry, formula, value)
        entry.is_repeat = bool(given) and formula == left and left in self.calculator.routes
        return value

    def _conclude(self, chain: Chain, numbers: Substitution | None, result: Expr, reason: Reason) -> Entry:
        is_put_off = self.setting.is_excerpted
        if numbers and not is_put_off and numbers.line:
            chain.append(numbers.line, NUMBERS, "computed")
        entry = chain.append(result, reason, "computed")
        entry.numbers = numbers if is_put_off else None
        return entry

    def document(self, title: Text, blocks: Sequence[Block] | None = None) -> Document:
        """The page, or these blocks from it, with a closing line on what was checked, if anything was."""
        blocks = tuple(self.blocks if blocks is None else blocks)
        steps = Document(title, blocks).steps
        proved, computed = (sum(step.status == status for step in steps) for status in ("proved", "computed"))
        checks = []
        if not (proved or self._calculator):
            return Document(title, blocks)
        if proved:
            count = f"{proved} step{'s' * (proved != 1)}"
            others = {
                self._checked_elsewhere.get(step.statement) for step in steps if step.status == "proved"
            }
            where = self.setting.checked_on + "".join(f" ({x})" for x in filter(None, others))
            checks.append(text("{} proved symbolically and confirmed on {}", count, where))
        if self._calculator and (computed or not proved):
            gap = self._calculator.routes.largest_gap
            size = text("at most {}", tree.Num(f"{gap:.0e}".replace("e-0", "e-"))) if gap else text("zero")
            checks.append(
                text("every number confirmed by a second route, with a relative discrepancy of {}", size)
            )
        closing = text(f"Checked: {'; '.join(['{}'] * len(checks))}.", *checks)
        return Document(title, (*blocks, Paragraph(closing, quiet=True)))


def _uses(entry: Entry, formula: Expr, values: Any) -> None:
    entry.figures, entry.values = (*closed_leaves(formula), *_figures(formula)), (values,)


@lru_cache(maxsize=4_000)
def _figures(formula: Expr) -> tuple[Expr, ...]:
    """The quantities whose numbers go into a formula, or into a table that it looks up."""
    found: list[Expr] = []
    for leaf in closed_leaves(formula):
        is_table = _is_looked_up(leaf) or (isinstance(leaf, tree.Call) and leaf.name.endswith("_law"))
        found += (x for inner in leaf.children for x in _figures(inner)) if is_table else [leaf]
    return tuple(found)


def _is_looked_up(expr: Expr) -> bool:
    """A quantile or a tail probability: it comes from a table, not from the data."""
    return isinstance(expr, tree.Call) and expr.name in ("P", *LAWS)


def _listing(equations: list[Relation]) -> Expr:
    return equations[0] if len(equations) == 1 else tree.Listing(tuple(equations))


def _signs_in_front(expr: Expr) -> Expr:
    """a + (−2)x as a − 2x."""
    expr = expr.map(_signs_in_front)
    match expr:
        case tree.Mul((tree.Neg(first), *rest)):
            return tree.Neg(tree.Mul((first, *rest)))
        case tree.Neg(tree.Neg(inner)):
            return inner
    return expr
