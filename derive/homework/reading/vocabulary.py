"""What each symbol in one file means: the student's own definitions first, then the standard ones."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from derive.homework.course import Course
from derive.homework.grammar.parser import BOLD
from derive.homework.reading import names
from derive.homework.reading.designs import variance_label
from derive.model import symbols as s
from derive.model.subsets import column_name, subset_fit
from derive.model.theory import Theory, average, with_mean
from derive.notation.shapes import shape
from numeric import tree
from numeric.indices import free_indices, unfold
from numeric.tree import SCALAR, Definition, Expr, Sym, call

_TAG = "#"
"""In a symbol's `of`, it keeps the student's own SSE or second Q apart from another of that name."""


@dataclass
class Habits:
    """What a whole problem shows about how its symbols are used."""

    has_matrices: bool = False
    errors_are_e: bool = False
    slots: dict[str, int] = field(default_factory=dict)


def key_of(symbol: Sym) -> Sym:
    return symbol.but(shape=SCALAR).family


def untagged(expr: Expr) -> Expr:
    """As the student wrote it, for display."""
    return expr.but(of=expr.of.partition(_TAG)[0]) if isinstance(expr, Sym) else expr.map(untagged)


class Vocabulary:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.theory: Theory = course.theory.copy()
        self.habits = Habits()
        self.own: dict[Sym, Sym] = {}
        self.arguments: dict[Sym, tuple[Expr, ...]] = {}
        """The variables that a symbol was defined as a function of."""
        self.pending: dict[Sym, Callable[[], None]] = {}
        """Definitions further down the problem, which are read when their symbol is first met."""
        self.sized: dict[Sym, Sym] = {}
        """Matrices whose size a definition has fixed."""
        self.random_variables: dict[str, Sym] = {}
        self.version = 0

    def define(self, *definitions: Definition) -> None:
        self.theory.define(*definitions)
        self.version += 1

    def introduce(self, spelled: Sym, body: Expr) -> Sym:
        """Define one of the student's symbols. Its indices are the body's, whether written or not."""
        indices = spelled.indices if spelled.indices else tuple(sorted(free_indices(body)))
        symbol = spelled.but(shape=shape(body), indices=indices, of=f"{spelled.of}{_TAG}{self.version}")
        self.own[key_of(spelled)] = symbol
        is_by_case = not self.course.design
        self.define(*(with_mean(Definition(symbol, body)) if is_by_case else [Definition(symbol, body)]))
        self.sized |= {
            key_of(x): x
            for x in body.walk()
            if isinstance(x, Sym) and self.is_unknown(x) and x.shape != SCALAR
        }
        return symbol

    def own_symbol(self, spelled: Sym) -> Sym | None:
        for key in dict.fromkeys(
            [key_of(spelled), *([key_of(spelled.at("i"))] if not spelled.indices else [])]
        ):
            if key in self.pending:
                self.pending.pop(key)()
            if key in self.own:
                return self.own[key]
        return None

    def meaning(self, spelled: Sym, index: str, among_matrices: bool) -> Expr:
        """`spelled` has its indices parted from its label. `index` is for data written with none."""
        if own := self.own_symbol(spelled):
            return own.at(*(spelled.indices or (index,))) if len(own.indices) == 1 or spelled.indices else own
        if whole := spelled.indices and self.own.get(key_of(spelled.at())):
            if whole.shape != SCALAR and len(spelled.indices) <= 2:
                return tree.Entry(whole, *spelled.indices)
            if len(whole.indices) == len(spelled.indices):
                return whole.at(*spelled.indices)
        if (
            spelled.accent == "bar"
            and (own := self.own_symbol(spelled.but(accent="", indices=())))
            and len(own.indices) == 1
        ):
            return s.mean_of(own)
        if (standard := self.standard(spelled, index, among_matrices)) is not None:
            return standard
        if (customary := self._customary(spelled, among_matrices)) is not None:
            return customary
        is_matrix = spelled.shape == BOLD or (
            among_matrices and re.fullmatch("[A-Z]", spelled.name) and not spelled.indices
        )
        if is_matrix:
            return self.sized.get(key_of(spelled), spelled.but(shape=BOLD))
        if spelled.accent == "bar" and not spelled.indices and not self.course.design:
            self.define(average(spelled.but(accent="", indices=("i",))))
        return spelled

    def standard(self, spelled: Sym, index: str = "i", among_matrices: bool = False) -> Expr | None:
        """None for a symbol that is the student's to define."""
        course, model = self.course, self.course.model
        if course.design and (found := names.in_design(course.design, spelled)) is not None:
            return found
        is_whole = spelled.shape == BOLD or (among_matrices and not spelled.indices)
        if is_whole and not course.design and (found := names.matrix(spelled)) is not None:
            return s.ERRORS if self.habits.errors_are_e and spelled.but(shape=SCALAR) == Sym("e") else found
        if (found := names.summary(spelled)) is not None:
            return found if not isinstance(found, Sym) or self._is_meaningful(found) else None
        if not course.design and (found := names.in_regression(model, spelled, index)) is not None:
            if (
                self.habits.errors_are_e
                and spelled.name == "e"
                and spelled.accent != "hat"
                and isinstance(found, Sym)
            ):
                return found.but(name="epsilon")
            return found if not isinstance(found, Sym) or self._is_meaningful(found) else None
        plain = spelled.but(shape=SCALAR)
        if plain.name == "sigma" and not plain.accent:
            label = "" if plain.label in ("epsilon", "e", "u") else variance_label(plain.label)
            plain = plain.but(label=label)
        if plain.name == "R" and plain.mark == "2":
            return (
                s.R2_ADJUSTED
                if plain.label in ("a", "adj") or plain.accent == "bar"
                else plain
                if plain == s.R2
                else None
            )
        return plain if self._is_meaningful(plain) and plain not in (s.P, s.ROOT_MSE) else None

    def _is_meaningful(self, symbol: Sym) -> bool:
        if symbol.of.startswith("X_") and symbol.family not in self.theory.definitions:
            self._define_subset(symbol)
        return not self.is_unknown(symbol)

    def is_unknown(self, symbol: Sym) -> bool:
        return symbol.family not in self.theory.definitions and symbol.family not in self.course.primitives

    def _customary(self, spelled: Sym, among_matrices: bool) -> Expr | None:
        """What a symbol that is the student's to define means where they have not."""
        model, plain = self.course.model, spelled.but(shape=SCALAR)
        if self.course.design:
            return None
        if among_matrices and plain in (Sym("M"), Sym("P")) and key_of(plain) not in self.sized:
            return tree.Group(s.IDENTITY - s.HAT) if plain.name == "M" else s.HAT
        if plain == Sym("F") or plain == s.F_STAR:
            return self._default(s.F_STAR, s.MSR / s.MSE)
        if plain in (Sym("t"), s.T_STAR) and model.is_simple:
            return self._default(s.T_STAR, model.slopes[0].estimate / call("s", model.slopes[0].estimate))
        if plain == s.Q:
            return self._default(s.Q, s.over_cases((model.response - model.mean) ** 2))
        if plain == Sym("R", "2"):
            return s.R2
        if model.is_simple and model.intercept and plain.but(accent="") == Sym("beta"):
            return {"": model.slopes[0].symbol, "hat": model.slopes[0].estimate}.get(plain.accent)
        if model.is_simple and model.intercept and plain.but(accent="") == Sym("alpha"):
            return {"": model.intercept.symbol, "hat": model.intercept.estimate}.get(plain.accent)
        columns = {v.name.casefold(): v.symbol for v in model.variables if v.is_numeric} | {
            model.response_name.casefold(): model.response
        }
        if len(plain.name) > 2 and plain.name.casefold() in columns and not plain.label:
            column = columns[plain.name.casefold()]
            return (
                s.mean_of(column)
                if plain.accent == "bar"
                else column.but(accent=plain.accent).at(*(plain.indices or "i"))
            )
        return None

    def _default(self, symbol: Sym, body: Expr) -> Sym:
        tagged = symbol.but(of=_TAG)
        if tagged not in self.theory.definitions:
            self.define(Definition(tagged, body))
        return tagged

    def _define_subset(self, symbol: Sym) -> None:
        """SSE(X_1), SSR(X_2 | X_1) and their mean squares."""
        model = self.course.model
        by_name = {column_name(model, parameter): parameter for parameter in model.slopes}
        added, _, given = (part.split(",") if part else [] for part in symbol.of.partition("|"))
        if self.course.design or not model.is_linear or not {*added, *given} <= by_name.keys():
            return
        small, large = (
            subset_fit(model, [by_name[name] for name in chosen]) for chosen in (given, added + given)
        )
        self.define(*small.definitions, *large.definitions)
        bodies = {
            "SSE": large.sse,
            "SSR": small.sse - large.sse,
            "MSE": large.sse / (s.N - len(large.regressors)),
            "MSR": (small.sse - large.sse) / len(added),
        }
        if symbol != large.sse and symbol.name in bodies:
            self.define(Definition(symbol, bodies[symbol.name]))

    def random_variable(self, name: str) -> Sym:
        """A variable with any mean, any variance, and any covariance with those before it."""
        if name not in self.random_variables:
            number = len(self.random_variables)
            sources = [Sym("source", str(at)) for at in range(number + 1)]
            self.theory.add_noise(sources[-1], tree.ONE)
            weighted = (Sym("weight", f"{number}{at}", of=_TAG) * source for at, source in enumerate(sources))
            symbol = self.random_variables[name] = Sym(name, of=_TAG + "random")
            self.define(Definition(symbol, tree.add([Sym("mean", str(number), of=_TAG), *weighted])))
        return self.random_variables[name]

    def reach(self, *exprs: Expr) -> set[Sym]:
        """The families that these depend on, through definitions."""
        found: set[Sym] = set()
        pending = list(exprs)
        while pending:
            for node in pending.pop().walk():
                if isinstance(node, Sym) and node.family not in found:
                    found.add(node.family)
                    if definition := self.theory.definitions.get(node.family):
                        pending.append(definition.body)
        return found

    def unknown_in(self, expr: Expr) -> set[Sym]:
        return {
            x
            for x in self.reach(expr)
            if self.is_unknown(x) and _TAG not in x.of and x not in self.theory.noises
        }

    def is_random(self, expr: Expr) -> bool:
        design = self.course.design
        sources = (
            {design.observation().family}
            if design
            else {s.Y.family, s.NEW_ERROR, *self.course.model.estimates}
        )
        return not self.reach(expr).isdisjoint({*sources, *self.theory.noises})

    def spelled_out(self, expr: Expr, targets: Iterable[Sym], stops: Sequence[Expr] = ()) -> Expr:
        """Unfold each symbol that depends on one of the targets, down to the targets themselves."""
        wanted = set(targets)

        def unfolded(node: Expr) -> Expr:
            if not isinstance(node, Sym):
                return node.map(unfolded)
            definition = self.theory.definitions.get(node.family)
            if (
                definition is None
                or node.family in wanted
                or node in stops
                or self.reach(node).isdisjoint(wanted)
            ):
                return node
            return tree.Group(unfolded(unfold(node, definition)))

        return unfolded(expr)

    def freed(self, expr: Expr) -> Expr:
        """With the estimates as free variables, which is what the parameters are."""
        model = self.course.model
        parameters = {**dict(zip(model.estimates, model.betas, strict=True)), s.ESTIMATES: s.BETAS}
        vectors = {s.FITS: tree.Group(s.DESIGN * s.BETAS), s.RESIDUALS: s.ERRORS}
        return tree.substitute(self.spelled_out(expr, parameters, list(vectors)), {**parameters, **vectors})
