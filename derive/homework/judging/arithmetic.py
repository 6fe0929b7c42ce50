"""Arithmetic with the problem's numbers, judged to the digits that the student wrote."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import count, islice, product
from typing import Any

import numpy as np

from derive.homework.judging.trial import Trial
from derive.homework.reading.vocabulary import Vocabulary
from derive.model import symbols as s
from derive.model.figures import isolated, leaves, quantities, relations
from derive.model.meanings import XTX_INVERSE
from numeric import balls, tree
from numeric.indices import free_indices, unfold
from numeric.tree import Expr, Num, Sym, call
from numeric.witness import Evaluator, Unsupported
from numeric.witness.values import Value, aligned

Known = Mapping[Expr, Expr]
"""Quantities, each with an expression in numbers alone."""
_MOST_COMBINATIONS = 100
_LOOKED_UP = ("t", "F", "z", "chi2", "P")


def is_numeric(expr: Expr) -> bool:
    return not any(isinstance(node, Sym | tree.Filled) for node in expr.walk())


def is_result(expr: Expr) -> bool:
    """A plain number, or a matrix of them."""
    if isinstance(expr, tree.Grid):
        return all(map(is_result, expr.children))
    return isinstance(expr, Num) or (isinstance(expr, tree.Neg | tree.Group) and is_result(expr.children[0]))


def literals(expr: Expr) -> Iterator[Num]:
    """The numbers that may have been rounded: not powers, limits, or the arguments of a quantile."""
    if isinstance(expr, Num):
        yield expr
    elif not (isinstance(expr, tree.Call) and expr.name in _LOOKED_UP[:-1]):
        for child in expr.children[:1] if isinstance(expr, tree.Pow | tree.Sum) else expr.children:
            yield from literals(child)


def has_decimals(expr: Expr) -> bool:
    return any(not literal.text.isdigit() for literal in literals(expr))


def _with_literals(expr: Expr, values: Mapping[Num, Expr]) -> Expr:
    if isinstance(expr, tree.Pow | tree.Sum):
        return replace(
            expr,
            **{"base" if isinstance(expr, tree.Pow) else "body": _with_literals(expr.children[0], values)},
        )  # type: ignore[arg-type]
    if isinstance(expr, tree.Call) and expr.name in _LOOKED_UP[:-1]:
        return expr
    return (
        values.get(expr, expr)
        if isinstance(expr, Num)
        else expr.map(lambda child: _with_literals(child, values))
    )


class Numbers:
    """The problem's data or given figures, and the results that the student has written down so far."""

    def __init__(self, vocabulary: Vocabulary, plain: Trial) -> None:
        self._vocabulary, self._plain, self._course = vocabulary, plain, vocabulary.course
        self.given: dict[Expr, Expr] = {}
        self.stated: dict[Expr, Expr] = {}
        self._held: dict[Expr, Any] = {}
        self._serial = count()
        self._cached: tuple[object, Evaluator] | None = None
        self._names: dict[Expr, Expr] = {}

    @property
    def has_data(self) -> bool:
        return self._course.own_data is not None

    @cached_property
    def _standard(self) -> list[Expr]:
        model = self._course.model
        found = [] if self._course.design or not model.is_linear else quantities(model).values()
        return [x for x in found if not self._vocabulary.unknown_in(x)]

    @cached_property
    def _relations(self) -> list[tree.Relation]:
        return list(relations(self._course.model)) if self._standard else []

    def name_of(self, quantity: Expr) -> Expr:
        """The standard name of a sum that is written out: Σ(X − X̄)² is S_xx."""
        if quantity not in self._names:
            is_sum = (
                isinstance(quantity, tree.Sum)
                and not free_indices(quantity)
                and quantity not in self._standard
            )
            same = (
                x
                for x in self._standard
                if is_sum and not isinstance(x, tree.Call) and self._plain.agrees(quantity, x)
            )
            self._names[quantity] = next(same, quantity)
        return self._names[quantity]

    def is_figure(self, quantity: Expr) -> bool:
        """Whether a question could give it."""
        if isinstance(quantity, tree.Call):
            return quantity.name in ("s", "s2")
        if isinstance(quantity, tree.Sum):
            is_raw = all(
                not isinstance(x, Sym) or (x.name in "XYn" and not x.accent) for x in quantity.walk()
            )
            return not free_indices(quantity) and (is_raw or self.name_of(quantity) != quantity)
        return (
            isinstance(quantity, Sym)
            and not free_indices(quantity)
            and not self._vocabulary.unknown_in(quantity)
        )

    @property
    def _evaluator(self) -> Evaluator:
        """On the real data, or else on a small data set that lends values to what no figure fixes."""
        settings = {x: value for x, value in self.given.items() if x in self._course.parameters}
        key = (self._vocabulary.version, tuple(settings.items()))
        if self._cached is None or self._cached[0] != key:
            world = self._plain.world(self._course.own_data or self._course.case(1))
            self._held.update(world.values)
            solutions = {x: tree.Definition(x, value) for x, value in settings.items() if isinstance(x, Sym)}
            self._cached = (
                key,
                Evaluator(replace(world, values=self._held, solutions={**world.solutions, **solutions})),
            )
        return self._cached[1]

    def _holding(self, value: balls.Ball) -> Sym:
        self._held[symbol := Sym("held", str(next(self._serial)))] = value
        return symbol

    def _closure(self, known: Known) -> dict[Expr, Expr]:
        found = {s.P: tree.as_expr(self._course.model.p), **known} if self._standard else dict(known)
        for _ in self._relations:
            size = len(found)
            for relation in self._relations:
                unknown = [leaf for leaf in leaves(relation) if leaf not in found]
                if len(unknown) == 1 and (formula := isolated(relation, unknown[0])) is not None:
                    found[unknown[0]] = self._holding(
                        self._evaluator.evaluate(tree.substitute(formula, found)).data.item()
                    )
            if len(found) == size:
                break
        return found

    def _grounded(self, expr: Expr, known: Known, missing: list[Expr]) -> Expr:
        """With known quantities put in. Those that nothing determines are added to `missing`."""
        if leaves(expr) != [expr]:
            return expr.map(lambda child: self._grounded(child, known, missing))
        if self.name_of(expr) in known:
            return tree.Group(known[self.name_of(expr)])
        model = self._course.model
        definition = self._vocabulary.theory.definitions.get(expr.family) if isinstance(expr, Sym) else None
        match expr:
            case tree.Call(name) if name in _LOOKED_UP:
                return expr.map(lambda child: self._grounded(child, known, missing))
            case tree.Call(name) if name.endswith("_law"):
                return expr.map(lambda child: self._grounded(child, known, missing))
            case tree.Call("s2", operands) if call("s", *operands) in known:
                return self._grounded(call("s", *operands) ** 2, known, missing)
            case tree.Call("s", operands) if call("s2", *operands) in known:
                return call("sqrt", known[call("s2", *operands)])
            case tree.Call("s" | "s2" as name, (Sym() as b,)) if (
                self.has_data and b in model.estimates and model.is_linear
            ):
                at = str(model.estimates.index(b) + 1)
                variance = self._grounded(s.MSE, known, missing) * tree.Entry(XTX_INVERSE, at, at)
                return variance if name == "s2" else call("sqrt", variance)
            case Sym() if (
                definition
                and expr not in self._standard
                and (known or not self.has_data)
                and expr.shape == tree.SCALAR
            ):
                return tree.Group(self._grounded(unfold(expr, definition), known, missing))
        free = {
            x
            for x in self._vocabulary.reach(expr)
            if x in self._course.parameters or self._vocabulary.is_unknown(x)
        }
        is_moment = isinstance(expr, tree.Expectation | tree.Variance | tree.Covariance)
        if not free_indices(expr) and (
            not self.has_data or not free <= known.keys() or (is_moment and s.SIGMA2 not in known)
        ):
            missing.append(expr)
        return expr

    def _value(self, expr: Expr) -> Value | None:
        with suppress(Unsupported):
            value = self._evaluator.evaluate(expr)
            return value if all(entry.is_finite() for entry in value.data.flat) else None
        return None

    def _variants(self, slips: Known) -> list[Known]:
        """Exact values, then the student's own figures."""
        exact = (
            dict(self.given)
            if self.has_data
            else self._closure({**self.stated, **self.given} if not self.given else self.given)
        )
        own = (
            {**exact, **self.stated, **slips}
            if self.has_data
            else {**self._closure({**self.given, **self.stated, **slips})}
        )
        return [own, {**exact, **slips}] if slips else [{**own, **exact}, own] if self.stated else [exact]

    def missing(self, expr: Expr) -> list[Expr]:
        found: list[Expr] = []
        self._grounded(expr, self._variants({})[-1], found)
        return found

    def value(self, expr: Expr) -> Value | None:
        return self._value(self._grounded(expr, self._variants({})[0], []))

    def _forms(self, expr: Expr, variants: list[Known]) -> list[Expr]:
        """The expression in numbers, by each route that the student may have taken."""
        name = self.name_of(expr)
        formulas = [
            x
            for r in self._relations
            if name in leaves(r) and (r.left == name or name in (s.SSE, s.SSR)) and (x := isolated(r, name))
        ]
        is_spread = any(isinstance(node, tree.Variance | tree.Covariance) for node in expr.walk())
        found = []
        for known in variants:
            for formula in (expr, *(formulas if self.stated or len(variants) > 1 else ())):
                missing: list[Expr] = []
                grounded = self._grounded(formula, known, missing)
                found += [grounded] if formula is expr or not missing else []
            if is_spread and self.has_data and s.SIGMA2 not in known:
                # Students write Var for its estimate too.
                found.append(self._grounded(expr, known, []) * tree.VARIANCE_RATIO)
        return list(dict.fromkeys(found))

    def is_right(
        self,
        left: Expr,
        right: Expr,
        *,
        head: Expr | None = None,
        slips: Known | None = None,
        loosely: bool = False,
    ) -> bool:
        """`head` starts a chain that has been right so far. `slips` are the student's wrong results."""
        if (is_result(left) and not is_result(right)) or (has_decimals(left) and not any(literals(right))):
            left, right = right, left
        variants = self._variants(slips or {})
        forms = self._forms(left, variants) + (self._forms(head, variants) if head else [])
        wanted = [value for form in forms if (value := self._value(form))]
        is_whole = not has_decimals(left) and is_numeric(left)
        options = self._options(right, forms, variants, is_whole, loosely)
        for choice in islice(product(*options.values()), _MOST_COMBINATIONS):
            written = _with_literals(right, dict(zip(options, choice, strict=True)))
            for form in dict.fromkeys(self._grounded(written, known, []) for known in variants):
                if (value := self._value(form)) and any(_overlap(value, other) for other in wanted):
                    return True
        return False

    def _options(
        self, side: Expr, forms: list[Expr], variants: list[Known], is_whole: bool, loosely: bool
    ) -> dict[Num, list[Expr]]:
        """What each typed number may stand for: itself, a quantity that rounds to it, or anything that does."""
        nodes = (
            []
            if is_result(side)
            else [node for form in forms for node in form.walk() if not isinstance(node, Num)]
        )
        near = [
            entry
            for node in dict.fromkeys(nodes)
            if not free_indices(node) and (v := self._value(node))
            for entry in v.data.flat
        ]
        options: dict[Num, list[Expr]] = {}
        for literal in dict.fromkeys(literals(side)):
            is_integer = literal.text.isdigit()
            place = (
                10 ** (len(literal.text) - len(literal.text.rstrip("0")))
                if is_integer and loosely and literal.value
                else literal.last_place
            )
            # A tie may round either way, so the ends are included.
            span = balls.ball(literal.value, Fraction(place) / 2 * (1 + Fraction(1, 10**9)))
            if is_result(side):
                is_exact = (
                    is_integer and not loosely and (not literal.value or (literal.value < 10 and is_whole))
                )
                options[literal] = [literal if is_exact else self._holding(span)]
                continue
            matches = [x for x in near if span.contains(abs(x)) and not (is_integer and literal.value < 10)]
            if not matches and is_integer and literal.value >= 100:
                figures = (
                    self._value(self._grounded(x, variants[0], []))
                    for x in self._standard
                    if not self.missing(x)
                )
                matches = [v.data.item() for v in figures if v and span.contains(abs(v.data.item()))]
            distinct = {float(abs(x)): x for x in matches}.values()
            with balls.precise():
                options[literal] = (
                    [*(self._holding(abs(x)) for x in distinct), literal]
                    if matches or is_integer
                    else [self._holding(span)]
                )
        return options

    def contradicts(self, quantity: Expr, result: Expr) -> bool:
        """Whether the given figures rule out a result, however they were rounded."""
        spans = {
            name: _with_literals(
                value, {x: self._holding(balls.ball(x.value, x.last_place / 2)) for x in literals(value)}
            )
            for name, value in {**self.stated, **self.given}.items()
            if name != s.N
        }
        missing: list[Expr] = []
        value = self._value(self._grounded(quantity, self._closure({**self.given, **spans}), missing))
        typed = self._value(
            _with_literals(
                result, {x: self._holding(balls.ball(x.value, x.last_place / 2)) for x in literals(result)}
            )
        )
        return not missing and value is not None and typed is not None and not _overlap(value, typed)


def _overlap(left: Value, right: Value) -> bool:
    if left.shape != right.shape and not (right.data.size == 1 and right.data.item() == 0):
        return False
    with suppress(Unsupported), balls.precise():
        first, second = np.broadcast_arrays(*aligned([left, right])[0])
        return all(a.overlaps(b) for a, b in zip(first.flat, second.flat, strict=True))
    return False
