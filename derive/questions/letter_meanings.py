"""Gives each symbol of a question its meaning, and remembers how the user spelled it.

A symbol is the user's own if --let or --minimizing defines it, else what a course means by it, else new.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.model import standard_spellings as standard
from derive.model import symbols as s
from derive.model.design import Design
from derive.model.model import Model
from derive.model.subset_fits import as_error_sums
from derive.model.symbols import OWN
from derive.notation.plain import plain
from derive.questions.book_names import error_letter, other_errors, parameter_names
from derive.questions.implied_design import names_of_terms
from derive.questions.last_cases import LastCases
from derive.questions.letters_in_use import Usage
from derive.questions.typed_question import defined_by
from derive.questions.typed_symbols import CURVES, is_transpose, is_word, stem, symbols_in
from derive.scope.scope import Scope
from derive.syntax.tokens import Unreadable
from derive.syntax.unsaid import BOLD
from numeric.expression import tree
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Definition, Expr, Sym

_SWAPPED = str.maketrans("xyXY", "yxYX")
_COLUMN = ("?", "1")


class Letters:
    def __init__(
        self, model: Model, design: Design | None, scope: Scope, usage: Usage, vectors: frozenset[Sym]
    ) -> None:
        """`scope` is that of the model or the design, and `vectors` has the stems that are not numbers."""
        self.model, self.design, self.scope, self.usage, self.vectors = model, design, scope, usage, vectors
        self.own: dict[Sym, Sym] = {}
        """The symbols that the user defines or asks to have chosen, by their stems."""
        self.new: dict[Sym, Sym] = {}
        """Each symbol that has no meaning, by its family, as typed."""
        self.random = {s.X.family} if usage.has_random_predictor and not design else set()
        self.pairs: dict[Sym, tuple[Sym, Sym]] = {}
        """Corrected sums such as S_xz, which the model does not define, with their columns."""
        self.of_subsets: list[Definition] = []
        """What SSR(X₂|X₁) and the like stand for."""
        self.spellings: dict[Sym, Sym] = {}
        """What the user typed for each of the engine's symbols."""
        self._synonyms: dict[Sym, dict[tuple[str, str], Sym]] = {}
        self.renamed = {} if design else parameter_names(usage, model)
        """The parameters and estimates that go by another book's names, by those names."""
        self.error_letter = error_letter(usage)
        self.terms = names_of_terms(design, usage.parts.everything) if design else {}
        self.last_cases = LastCases(usage)

    @property
    def has_trend(self) -> bool:
        """Whether i is used as a number."""
        return s.CASE_NUMBER.at() in map(Sym.at, self.spellings)

    @property
    def course(self) -> Model | Design:
        return self.design or self.model

    def declare_own(self, restated: frozenset[Sym]) -> None:
        """A definition in `restated` gives a standard symbol its usual meaning, and declares nothing."""
        for unknown in self.usage.unknowns:
            usual = self.usually(unknown)
            is_vector = unknown in self.vectors or (usual is not None and shape(usual) != SCALAR)
            self.own[unknown] = unknown.at(*"i" * len(unknown.indices)).but(
                mark=unknown.mark + OWN * self._is_taken(unknown), shape=_COLUMN if is_vector else SCALAR
            )
        if any(isinstance(x, tree.Derivative) and s.SIGMA in x.variables for x in self.usage.nodes):
            # Otherwise it is the root of the one symbol σ².
            self.own[s.SIGMA] = s.SIGMA.but(mark=OWN)
        for item in self.usage.parts.definitions:
            typed = defined_by(item)
            symbol = standard.with_indices(typed)
            if stem(typed) in self.own:
                raise item.error(f"{plain(symbol)} is defined twice.")
            if stem(typed) not in restated:
                symbol = symbol.at(*symbol.indices, *self.usage.unwritten_indices(item))
                is_taken = self._is_taken(typed)
                is_whole = not symbol.indices and typed not in self.usage.population
                may_be_matrix = self.usage.is_in_matrices and (is_whole or stem(typed) in self.vectors)
                # A small letter is otherwise a column, which a product that ends in a row is not.
                is_outer = typed.name.islower() and any(
                    map(is_transpose, tree.factors_of(item.sides[1])[1:][-1:])
                )
                size = (f"?{typed.name} rows", f"?{typed.name} columns") if is_outer else BOLD
                self.own[stem(typed)] = symbol.but(
                    mark=symbol.mark + OWN * is_taken, shape=size if may_be_matrix else SCALAR
                )

    def _is_taken(self, typed: Sym) -> bool:
        return self.usually(typed) is not None or stem(typed) in (s.P, *self.scope.definitions)

    def take_sizes(self, sized: Iterable[Sym]) -> None:
        """Replace each matrix of unknown size by its namesake among these."""
        found = {x.family.but(shape=SCALAR): x.shape for x in sized if x.family not in self.scope.definitions}

        def final(symbol: Sym) -> Sym:
            size = found.get(symbol.family.but(shape=SCALAR), symbol.shape)
            return symbol.but(shape=size) if "?" in "".join(symbol.shape) else symbol

        self.own = {typed: final(x) for typed, x in self.own.items()}
        self.spellings = {final(x): typed for x, typed in self.spellings.items()}
        self.random = set(map(final, self.random))

    def is_matrix(self, typed: Sym) -> bool:
        if not self.usage.is_in_matrices or typed.accent == "bar" or typed.mark == "2":
            return False
        return stem(typed) in self.vectors or self.usage.is_matrix_name(typed)

    def meaning(self, typed: Sym, bound: tuple[str, ...]) -> Expr:
        """`bound` has the indices of the sums that it stands in."""
        symbol = standard.with_indices(typed, bound)
        symbol = symbol if self.design else self.last_cases.numbered(symbol)
        found = self._own(symbol, bound) or self._usual(symbol, bound) or self._new(symbol, bound)
        if isinstance(found, Sym):
            self.spellings.setdefault(found, symbol)
            self._synonyms.setdefault(found.family, {}).setdefault((symbol.name, symbol.accent), symbol)
        return found

    def synonyms(self) -> list[list[Sym]]:
        """Each two spellings that were taken for one symbol, as n and N are."""
        return [list(x.values())[:2] for x in self._synonyms.values() if len(x) > 1]

    def is_new(self, family: Sym) -> bool:
        """Whether it has no meaning. It may have its final size."""
        is_undefined = family not in self.scope.definitions and family not in self.own.values()
        return is_undefined and any(x.but(shape=SCALAR) == family.but(shape=SCALAR) for x in self.new)

    def as_typed(self, family: Sym) -> Sym:
        found = (x for own, x in self.spellings.items() if own.family == family.family)
        return next(found, family).but(shape=SCALAR)

    def is_declared(self, family: Sym, kind: str = "") -> bool:
        return self.usage.is_declared(self.as_typed(family), kind)

    def usually(self, typed: Sym) -> Expr | None:
        """What it would mean if the user did not define it."""
        symbol = standard.with_indices(typed)
        if symbol.mark == "2" and symbol.name not in ("R", "sigma"):
            return (root := self._usual(symbol.but(mark=""), ())) and root**2
        return self._usual(symbol, ())

    def _own(self, symbol: Sym, bound: tuple[str, ...]) -> Expr | None:
        """Also the mean of a column that the user defines, and one case of it."""
        if found := self.own.get(stem(symbol)):
            return found.at(*symbol.indices, *found.indices[len(symbol.indices) :])
        if symbol == s.SIGMA and s.SIGMA2 in self.own:
            return tree.call("sqrt", self.own[s.SIGMA2])
        if symbol.accent == "bar" and (column := self.own.get(stem(symbol.but(accent="").at("i")))):
            return s.mean_of(column)
        column = self.own.get(stem(symbol.but(label="").at("i")))
        return column.at(case) if column and (case := _case_of(symbol, bound)) else None

    def _usual(self, symbol: Sym, bound: tuple[str, ...]) -> Expr | None:
        if self._is_second_variance(symbol):
            return None
        if self.design:
            return self._in_design(self.design, symbol)
        found: Expr | None
        if symbol.name in other_errors(self.usage) and symbol.accent != "hat":
            return None
        is_error = symbol.name == self.error_letter or (
            symbol.name == "u" and Sym("u").at("_") in self.usage.stems
        )
        if is_error and symbol.name != self.model.response_name:
            symbol = symbol.but(name="epsilon")
        if found := self.renamed.get(symbol.but(shape=SCALAR)):
            return found
        if self.usage.is_borrowed(symbol):
            return None
        symbol = self._as_new_case(symbol, bound)
        if self.model.is_reversed and re.fullmatch("[sS][ST]*[xyXY]{1,2}", symbol.name + symbol.label):
            symbol = symbol.but(name=symbol.name.translate(_SWAPPED), label=symbol.label.translate(_SWAPPED))
        is_bare = not (symbol.label or symbol.indices or bound) and symbol.accent != "bar"
        is_vector = symbol.name in ("x", "X", "b", "beta") and stem(symbol) in self.vectors
        may_be_matrix = self.usage.is_in_matrices and (is_bare or is_vector or symbol.name in "IJ01")
        if may_be_matrix and (found := standard.matrix(symbol)):
            return found
        is_other_row = is_vector and symbol.name in "xX" and not symbol.indices
        if (is_other_row or (is_bare and symbol.name in ("x", "X", "y", "Y", "u"))) and not symbol.accent:
            return None
        found = standard.in_regression(self.model, self._as_variable(symbol, bound), (bound or "i")[-1])
        is_no_statistic = symbol.shape == BOLD or (symbol in self.vectors and symbol.name in tuple("rstF"))
        return found if found or is_no_statistic else self._statistic(symbol)

    def _is_second_variance(self, symbol: Sym) -> bool:
        """σ, σ_ε, σ_e and σ_u are one symbol only in a question that has no two of them."""
        labels = {x.label for x in self.usage.stems if x.name == "sigma"} & {"", "epsilon", "e", "u"}
        of_effects = {typed for typed, name in self.terms.items() if name != "epsilon"}
        first = next(
            (x for x in ("", self.error_letter, "epsilon", "e", "u") if x in labels - of_effects), ""
        )
        return symbol.name == "sigma" and symbol.label in labels - {first, ""}

    def _in_design(self, design: Design, symbol: Sym) -> Expr | None:
        """Only with an index is τ an effect, and only where there is no y is x the response."""
        has_response = any(x.name in "yY" for x in self.usage.stems)
        if symbol == Sym("tau") or (symbol.name in "xX" and has_response):
            return None
        if symbol.label in tuple("123456789") and symbol.name in (
            "y",
            "Y",
            "n",
            "mu",
            "alpha",
            "tau",
            *self.terms,
        ):
            # The number is that of a level of the first factor.
            symbol = symbol.but(label="", indices=(symbol.label, *symbol.indices))
        names = {self.error_letter: "epsilon"} | self.terms
        if symbol.indices and (symbol.accent != "hat" or symbol.name == self.error_letter):
            symbol = symbol.but(name=names.get(symbol.name, symbol.name))
        found = standard.in_design(design, symbol)
        return found or self._if_defined(standard.summary(symbol) or standard.respelled(symbol))

    def _as_new_case(self, symbol: Sym, bound: tuple[str, ...]) -> Sym:
        """Case n + 1, and a starred one beside an estimate of its mean."""
        is_starred = symbol.mark == "*" and not symbol.label and not self.usage.is_in_matrices
        is_new = symbol.label in ("n+1", "N+1", "f") or is_starred
        is_data = symbol.name in ("x", "X", "y", "Y") and not (
            symbol.indices or bound or symbol.accent == "bar"
        )
        return symbol.but(label="h", mark="") if is_new and is_data else symbol

    def _as_variable(self, symbol: Sym, bound: tuple[str, ...]) -> Sym:
        """z_i and z_h, where z is a predictor of the model or its response."""
        is_of_cases = symbol.indices or symbol.accent or bound or symbol.label == "h"
        if symbol.name == self.model.response_name and not self.model.response_formula and is_of_cases:
            return symbol.but(name="Y")
        for variable in self.model.variables:
            is_column = variable.is_numeric and (symbol.indices or symbol.accent == "bar" or bound)
            if is_column and variable.name == symbol.name + symbol.label:
                return symbol.but(name="X", label=variable.symbol.label)
            if variable.name == symbol.name and symbol.label == "h":
                return symbol.but(name="X", label="h" + variable.symbol.label)
        return symbol

    def _statistic(self, symbol: Sym) -> Expr | None:
        is_observed = symbol.label in ("", "0", "obs", "stat")
        if (
            symbol.name in ("F", "t")
            and is_observed
            and symbol == Sym(symbol.name, symbol.label, mark=symbol.mark.strip("2"))
        ):
            return s.F_STAR if symbol.name == "F" else s.T_STAR
        if symbol == Sym("sigma", accent="hat"):
            return s.ROOT_MSE
        if symbol in (s.P, s.ROOT_MSE, Sym("pi"), s.SIGMA2, *self.model.betas):
            return symbol
        if symbol.of and (found_in_subsets := as_error_sums(self.model, symbol)):
            self.of_subsets += found_in_subsets
            return symbol
        if symbol.name in ("S", "r"):
            symbol = symbol.but(label=self._as_pair(symbol.label))
        if symbol.name in ("S", "r") and re.search("[0-9]", symbol.label):
            symbol = symbol.but(label=re.sub("[xX_, ]", "", symbol.label))
        found = standard.summary(symbol) or standard.respelled(symbol) or symbol
        return self._if_defined(found) or self._if_defined(symbol.but(label=symbol.label.lower()))

    def _as_pair(self, label: str) -> str:
        """The subscript of r_{X,Y}, or of S_xz where x and z are the model's predictors."""
        numbers = {x.name: x.symbol.label for x in self.model.variables if x.symbol.label} | {"y": "y"}
        pair = label.replace(",", "") if re.fullmatch("[A-Za-z],?[A-Za-z]", label) else ""
        is_of_model = pair and pair != "yy" and all(x in numbers for x in pair.lower())
        return "".join(numbers[x] for x in pair.lower()) if is_of_model else pair or label

    def _if_defined(self, found: Expr | None) -> Expr | None:
        symbols = symbols_in(found) if found else []
        variances = self.scope.reach(*(x.right for x in self.scope.moments.stated)) if self.design else ()
        known = (*self.scope.definitions, *self.scope.counts, s.SIGMA2, *variances)
        return found if symbols and all(x.family in known for x in symbols) else None

    def _new(self, typed: Sym, bound: tuple[str, ...]) -> Expr:
        symbol = typed.but(shape=SCALAR)
        if symbol == Sym(symbol.name) and symbol.name in (*bound, "i"):
            if self.design:
                raise Unreadable(f"in a design, the index {symbol.name} cannot be used as a number")
            return s.CASE_NUMBER.at(symbol.name)
        if symbol.name == "S" and re.fullmatch("[a-zA-Z]{2}", symbol.label):
            one, other = (self.meaning(self._column_called(letter), ()) for letter in symbol.label)
            if isinstance(one, Sym) and isinstance(other, Sym):
                self.pairs[symbol] = one, other
                return symbol
        is_described = stem(typed) in self.usage.described_statistics
        if (
            symbol.accent == "bar"
            and symbol.name in "yY"
            and symbol.label
            and not is_described
            and self.usage.is_random(typed)
        ):
            raise Unreadable(f"nothing says what {plain(symbol)} is the mean of. Define it with --let")
        if symbol.accent == "bar" and not symbol.indices and not is_described:
            column = self._new(symbol.but(accent="", indices=("i",)), bound)
            return s.mean_of(column) if isinstance(column, Sym) else column
        is_random = self.usage.is_random(typed)
        self._require_plain(symbol, is_random)
        if self.is_matrix(typed):
            is_column = is_random or not symbol.name[0].isupper() or self.usage.is_declared(typed, "vector")
            symbol = symbol.but(shape=_COLUMN if is_column else BOLD)
        elif stem(symbol.but(label="").at("i")) in self.usage.stems and (case := _case_of(symbol, bound)):
            symbol = symbol.but(label="").at(case)
        is_random |= symbol.family in self.usage.with_moments
        is_taken = is_described or symbol == s.P or symbol.family in self.scope.definitions
        is_taken |= symbol.name.isupper() and self.usage.is_source(symbol)
        symbol = symbol.but(mark=symbol.mark + OWN * is_taken)
        self.new.setdefault(symbol.family, typed)
        if is_random:
            self.random.add(symbol.family)
        return symbol

    def _column_called(self, letter: str) -> Sym:
        columns = (Sym(x, "i") for x in (letter, letter.swapcase()))
        return next((x for x in columns if stem(x) in self.usage.stems), Sym(letter.lower(), "i"))

    def _require_plain(self, symbol: Sym, is_random: bool) -> None:
        """An estimate cannot stand for any constant. A word can, only as SSR_r does in an identity."""
        is_named = is_word(symbol) and not (
            symbol.label and self.usage.parts.typed.is_claim and not is_random
        )
        is_estimate = symbol.accent == "hat" or (symbol.name == "b" and bool(symbol.label))
        is_estimate |= self.usage.is_unexplained_estimate(symbol)
        is_generic = (is_random and symbol.name not in ("b", "beta", "sigma")) or stem(symbol) in self.vectors
        is_generic |= bool(symbol.indices) and symbol.name in "xXzZ" and self.usage.parts.typed.is_claim
        is_generic |= any(symbol in x.variables for x in self.usage.nodes if isinstance(x, tree.Derivative))
        # Outside moments, what is proved for any value holds for an estimate too.
        is_generic |= (
            symbol.accent == "hat" and self.usage.parts.typed.is_claim and not self.usage.has_moments
        )
        is_explained = is_generic or stem(symbol) in self.usage.with_moments
        is_value = bool(symbol.of) and (symbol.name in CURVES or self.usage.is_declared(symbol))
        if not is_value and (is_named or symbol.of or (is_estimate and not is_explained)):
            below = "".join(symbol.indices) + symbol.label
            name = (
                symbol.name + symbol.accent + f"_{below}" * bool(below) + f"({symbol.of})" * bool(symbol.of)
            )
            raise Unreadable(f"nothing says what {name} is. Define it with --let, or give its --model")


def _case_of(symbol: Sym, bound: tuple[str, ...]) -> str:
    """The case that w₂, or a bare w inside a sum, would be of a column w."""
    if symbol.indices or symbol.accent not in ("", "tilde"):
        return ""
    return symbol.label if symbol.label.isdigit() else bound[-1] if bound and not symbol.label else ""
