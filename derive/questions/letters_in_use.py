"""Which letters of a question are random, and which of a regression's stand for something else."""

import re
from functools import cached_property

from derive.questions.asked_unknowns import unknowns_of
from derive.questions.matrix_letters import CAPITALS, MatrixLetters
from derive.questions.typed_question import defined_by
from derive.questions.typed_symbols import (
    ERROR_LETTERS,
    is_constant_letter,
    is_of_sample,
    is_statistic,
    is_transpose,
    stem,
    symbols_in,
    ungrouped,
)
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

_VARIABLE = re.compile("[uvwxzUVWXZ][1-9]?")


def _lone_terms(operand: Expr) -> list[Sym]:
    terms = (x.operand if isinstance(x, tree.Neg) else x for x in tree.terms_of(operand))
    return [x for x in terms if isinstance(x, Sym)]


class Usage(MatrixLetters):
    @cached_property
    def unknowns(self) -> tuple[Sym, ...]:
        return unknowns_of(self.parts)

    @property
    def has_moments(self) -> bool:
        return bool(self._operands)

    def is_random(self, symbol: Sym) -> bool:
        """Of a letter that has no other meaning."""
        own = stem(symbol)
        if self.is_declared(symbol, "random") or self.is_declared(symbol, "constant"):
            return self.is_declared(symbol, "random")
        estimates = {stem(x) for x in self._operands if isinstance(x, Sym) and x.accent}
        if own in estimates | self.with_moments | self._regressors_and_errors | self.population:
            return True
        holding = [x for x in self._operands if own in map(stem, symbols_in(x))]
        if not holding or own in self._in_stated_moments:
            return False
        is_error = own.name in ERROR_LETTERS and any(own in map(stem, _lone_terms(x)) for x in holding)
        if is_error or own.name in ("y", "Y") or (self.has_no_sample and own.name in ("x", "z")):
            return True
        is_new_case = own == Sym("X") and any(is_statistic(x) and x.label for x in symbols_in(*holding))
        if is_new_case or (is_constant_letter(own) and not own.accent):
            return False
        if any(isinstance(x, Sym) for x in holding):
            return True
        others = {stem(x) for x in symbols_in(*holding)} - {own}
        beside_random = any(is_of_sample(x) or x in self.with_moments for x in others)
        if self.is_in_matrices:
            ends = (tree.factors_of(term)[-2:] for x in holding for term in tree.terms_of(x))
            if not beside_random and any(x[1:] == (own,) and is_transpose(x[0]) for x in ends):
                return True
            if any((x, own) in self._neighbours for x in self._acting) and own.name in "XZ":
                return not beside_random or own.name == "X"
            return own in self.vectors and own.name.islower() and not beside_random and Sym("b") not in others
        if own.name.isupper():
            return not (own.indices and any(x.name in ("y", "Y", "e") for x in others))
        # A column is fixed, and so is a small letter, as a weight, beside something that is random.
        return not (own.indices or beside_random or any(x.name.isupper() for x in others))

    @cached_property
    def _regressors_and_errors(self) -> frozenset[Sym]:
        """The x, z and u of y = β₁x + β₂z + u, where a moment is taken of y or of such a sum."""
        bodies = {stem(defined_by(x)): x.sides[-1] for x in self.parts.lets}
        sums, found = list(self._operands), set()
        for expr in sums:
            sums += [bodies.pop(x) for x in map(stem, symbols_in(expr)) if x in bodies]
            # A response with a subscript that is no case is still no constant.
            found |= {x for x in map(stem, symbols_in(expr)) if x.name in ("y", "Y", "epsilon") and x.label}
            for term in tree.terms_of(ungrouped(expr)):
                letters = [
                    x for x in map(stem, symbols_in(term)) if is_of_sample(x) or not is_constant_letter(x)
                ]
                if len(letters) == 1 and _VARIABLE.fullmatch(letters[0].name + letters[0].label):
                    found |= {x for x in letters if not x.indices and not x.accent}
        return frozenset() if self.is_in_matrices else frozenset(found - self._in_stated_moments)

    def is_unexplained_estimate(self, symbol: Sym) -> bool:
        """The b of E(b) in a regression written case by case, which has only b₀ and b₁."""
        return symbol == Sym("b") and symbol in self._operands and any(map(is_of_sample, self.stems))

    @cached_property
    def has_random_predictor(self) -> bool:
        """Whether moments are taken of the x_i in a question that has no response."""
        inside = {
            x for x in map(stem, symbols_in(*self._operands)) if not is_constant_letter(x) and x != Sym("n")
        }
        is_alone = all(x.name in ("x", "X") for x in inside) and any(x.indices or x.accent for x in inside)
        return is_alone and not (
            self.is_in_matrices
            or self.with_moments
            or any(is_of_sample(x) or (x in inside and self.is_declared(x, "constant")) for x in self.stems)
        )

    def is_borrowed(self, symbol: Sym) -> bool:
        """Whether a letter of the regression stands for something else here."""
        own = stem(symbol)
        is_stated = own in self._in_stated_moments
        if own in self.described_statistics or own in self._own_entries or own in self.population:
            return True
        if self.has_no_sample and symbol.name not in ("sigma", "n"):
            return True
        match own:
            case Sym("x" | "X" | "y" | "Y") if self.is_source(own):
                return True
            case Sym("r" | "s" | "t" | "F"):
                is_entry = any(isinstance(x, tree.Grid) and own in x.children for x in self.nodes)
                return is_stated or is_entry or own in self._acting or self._is_variable(own)
            case Sym("p", "", (), ""):
                is_probability = Sym("p", accent="hat") in self.stems or 1 - own in self.nodes
                return is_stated or is_probability or own in self.vectors or self._is_variable(own)
            case Sym("e", "", (), "") if not self.is_in_matrices:
                return not self._operands and not any(x.indices or is_statistic(x) for x in self.stems)
            case Sym("h", _, (_,)):
                return is_stated
            case Sym("N", "", (), "") if Sym("n") in self.stems:
                return not any(isinstance(x, tree.Sum) and x.limit == own for x in self.nodes)
            case Sym("x" | "X" | "y" | "Y", label, (), "") if label.isdigit() and label != "0":
                is_block = own in self.vectors or (self.is_in_matrices and own.name == "X")
                return is_block or self._is_numbered_variable(own)
            case Sym("epsilon", "", (), "") if not self.is_in_matrices:
                # With no case in sight, ε is one random variable.
                return own in self.with_moments and not any(x.indices for x in self.stems)
        return self.is_in_matrices and self._is_other_matrix(own)

    def is_source(self, symbol: Sym) -> bool:
        """As x is in y ~ z with z_i = x_i − x̄. Otherwise x is one more name for the predictor."""
        letter = symbol.name.lower()
        named = {"x": [x.name for x in self.model.variables], "y": [self.model.response_name]}
        columns = {Sym(x, "i") for x in named.get(letter, ()) if x.lower() != letter}
        formulas = (x.sides[-1] for x in self.parts.premises if x.sides[0] in columns)
        return any(x.name.lower() == letter for x in symbols_in(*formulas))

    def _is_other_matrix(self, own: Sym) -> bool:
        """β₁ is a block in X₁β₁, X is a random vector in Var(X), and b is a constant in Var(Ay + b)."""
        if own == Sym("u") and self._is_fixed_u:
            return True
        if own in map(Sym, ("epsilon", "u")) and own in self.with_moments:
            # Beside a matrix that is written out, and with no response, it has that matrix's size.
            has_grid = any(isinstance(x, tree.Grid) for x in self.nodes)
            others = self.stems - {own}
            return has_grid and not any(is_of_sample(x) or x.name in ("beta", "X") for x in others)
        if own.name == "e" or (own.name == "u" and own.accent):
            return self._has_only_blocks
        if own.name in ("beta", "b") and own.label:
            return own in self.vectors
        if own in (Sym("b"), Sym("beta")):
            return bool(self.population) or (
                own.name == "b" and (self._is_plain_b or own in self.with_moments)
            )
        if own == Sym("X", "0"):
            powers = (x for x in self.nodes if isinstance(x, tree.Pow) and isinstance(x.exponent, tree.Neg))
            is_inverted = any(own in map(stem, symbols_in(x.base)) for x in powers)
            return is_inverted or own in self._acting
        if own in (Sym("y"), Sym("Y")) and self._is_short(own):
            return True
        return own in (Sym("X"), Sym("Y")) and self._has_random_x and (own.name == "X" or not self._has_fit)

    def _is_short(self, vector: Sym) -> bool:
        """Whether a matrix that is written out multiplies it, in a question that has nothing of a fit."""
        grids = [x.sides[0] for x in self.parts.everything if isinstance(x.sides[-1], tree.Grid)]
        before = (x for x, y in self._neighbours if y == vector)
        is_of_model = self._has_fit or not self.stems.isdisjoint(map(Sym, "Xbe"))
        return not is_of_model and any(isinstance(x, tree.Grid) or x in grids for x in before)

    @cached_property
    def _is_fixed_u(self) -> bool:
        """Whether u is said to be constant, or weights the responses or coefficients and is never added."""
        u, weighted = Sym("u"), [*map(Sym, ("y", "Y", "b", "beta")), Sym("beta", accent="hat")]
        rows = (y for x, y in self._neighbours if is_transpose(x) and u in map(stem, symbols_in(x)))
        is_added = any(u in map(stem, _lone_terms(x)) for x in self.nodes if isinstance(x, tree.Add))
        is_weight = any(isinstance(x, Sym) and stem(x) in weighted for x in rows) and bool(self._operands)
        if not (self._operands or self._has_fit or self.stems & {*map(Sym, "yYX")}):
            # With no regression in sight, as in I − 2uu′.
            return True
        return self.is_declared(u, "constant") or (is_weight and not is_added and u not in self.with_moments)

    @cached_property
    def _has_fit(self) -> bool:
        return any(is_statistic(x) or x.name in ("beta", "H", "epsilon") for x in self.stems)

    @cached_property
    def _has_random_x(self) -> bool:
        """Whether X is a vector: it has moments, or ends a term of what a moment is taken of."""
        lasts = (tree.factors_of(x)[-1] for operand in self._operands for x in tree.terms_of(operand))
        x, is_product = Sym("X"), any(is_transpose(y) for operand in self._operands for y in operand.walk())
        is_last = x in (stem(y) for y in lasts if isinstance(y, Sym))
        is_alone = x in (*self.with_moments, *(stem(y) for y in self._operands if isinstance(y, Sym)))
        return is_alone or (is_last and not is_product and not self._has_fit) or self.is_declared(x, "vector")

    @cached_property
    def described_statistics(self) -> frozenset[Sym]:
        """Means and estimates, in a question that gives their moments and has no sample behind them."""
        defined = {stem(defined_by(x)) for x in self.parts.lets}
        of_sample = {x for x in self.stems - defined if is_of_sample(x) or x.accent == "bar"}
        is_described = all(x in self.with_moments and (x.accent or x.name == "b") for x in of_sample)
        return frozenset(of_sample if is_described else ())

    @cached_property
    def _own_entries(self) -> frozenset[Sym]:
        """The x₁₂ and y₁ of matrices that are written out, in a question that has no sample."""
        entries = {x for node in self.nodes if isinstance(node, tree.Grid) for x in symbols_in(node)}
        has_sample = any(x.running or x.accent or x.name in ("S", "H") for x in self.stems)
        is_of_fit = any(is_of_sample(x) and x.name not in "yY" for x in self.stems)
        # Where moments are taken of them and none are given, the Yᵢ are responses.
        letters = "xX" if self._operands and not self.with_moments else "xXyY"
        entries -= set(map(Sym, "XyY")) if any(x in entries for x in map(Sym, "Xb")) else set()
        return frozenset(() if has_sample or is_of_fit else (stem(x) for x in entries if x.name in letters))

    @cached_property
    def _has_only_blocks(self) -> bool:
        """Whether X₁ and X₂ take the place of X, so that residuals are not those of the model."""
        is_whole = any(x in self.stems for x in (Sym("X"), Sym("H")))
        return Sym("X", "1") in self.stems and not is_whole and Sym("e") not in self.with_moments

    def _is_variable(self, own: Sym) -> bool:
        """Whether it scales a matrix, is differentiated by, or is in a moment where no statistic would be."""
        if own.name != "s" and any(x == own and y in CAPITALS for x, y in self._neighbours):
            return self.is_in_matrices
        if own.name == "t" and any(own in symbols_in(x) and len(symbols_in(x)) > 1 for x in self._operands):
            return True
        is_regression = any(is_of_sample(x) or x.name in ("sigma", "beta") for x in self.stems)
        is_paired = any(isinstance(x, tree.Covariance) and own in x.children for x in self.nodes)
        return (is_paired and not is_regression) or any(
            own in x.variables for x in self.nodes if isinstance(x, tree.Derivative)
        )

    @cached_property
    def _is_plain_b(self) -> bool:
        """Whether b is a constant: nothing names the regression, and another vector may be the random one."""
        names = self.stems - {x for x in [Sym("X")] if self.is_borrowed(x)}
        is_regression = any(
            x.name in ("X", "H", "beta", "e", "epsilon", "SSE") or x.accent == "hat" for x in names
        )
        has_other = any(
            not is_constant_letter(x) and (x.name.islower() or x.name in "XY") for x in self.vectors
        )
        has_other |= Sym("a") in self.vectors and not self._operands
        # In Var(c′b) it is b that is random, unless a premise gives other moments.
        products = (x for operand in self._operands for x in operand.walk() if isinstance(x, tree.Mul))
        subjects = [*self._operands, *(x.factors[-1] for x in products if not self.with_moments)]
        is_own_subject = any(isinstance(x, Sym) and stem(x) == Sym("b") for x in subjects)
        return has_other and not is_regression and not is_own_subject

    def _is_numbered_variable(self, own: Sym) -> bool:
        """X₁ is a variable of its own, and not a case of a column, where moments are taken of it as such."""
        defined = {stem(defined_by(x)) for x in self.parts.lets}
        kin = [x for x in self.stems if x.name == own.name and x not in defined]
        if any(x.indices or x.accent for x in kin):
            return False
        holding = (symbols_in(x) for x in self._operands if own in map(stem, symbols_in(x)))
        is_alone = own.name in "xX" and any(not any(map(is_of_sample, x)) for x in holding)
        return is_alone or not self.with_moments.isdisjoint(kin)
