"""The senses that a symbol may have: what the student has said of it, what courses mean by it, or nothing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Protocol

from derive.document import text
from derive.homework.reading import customs, named_formulas, statistics
from derive.homework.reading.alternatives import Choices, Option, Standing
from derive.homework.reading.conventions import CONVENTION_OF, CONVENTIONS
from derive.homework.reading.cues import CITES_RULE, cues_in
from derive.homework.reading.premises import latest_hypothesis
from derive.homework.reading.random_letters import random_in
from derive.homework.reading.record import Said
from derive.homework.reading.spelled import TRANSPOSES, head_of, is_call, parted, stem
from derive.homework.reading.statements import Statement
from derive.homework.reading.survey import Survey
from derive.model import standard_spellings
from derive.model import symbols as s
from derive.model.hypothesis import from_equations
from derive.syntax.tokens import Unreadable
from derive.syntax.unsaid import BOLD
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.indices import free_indices, rename, unused_index
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Definition, Expr, Shape, Sym

FREE = "#"
"""Ends the `of` of a symbol that has no meaning, to keep it apart from a standard one spelled alike."""
LETTERS_ALONE = "letters alone"
"""The point that makes a reading plain algebra: no symbol has a definition, the student's or a course's."""
COLUMN = ("?", "1")
_RIVAL_DEFINITIONS = 2
_USUALLY_SYMMETRIC = ("W", "V", "Sigma", "Omega", "Lambda", "D", "S", "K", "M", "P")
_OF_OTHER_FITS = ("lambda", "Omega", "Sigma", *"WVZ")
_OFTEN_OTHER_MATRICES = ("M", "P", "w", "theta", "B", "x", "u")
_OF_THE_FIT = ("y", "Y", "e", "u", "epsilon", "f", "pi", "p")
"""With a hat these are fitted values and residuals, and no estimates of a parameter."""
_ALWAYS_USUAL = ("n", "I", "0", "1", "X", "Y", "y")
Sense = Option[Callable[[], Expr]]


class Place(NamedTuple):
    """Where a symbol stands."""

    statement: Statement
    in_matrices: bool
    bound: tuple[str, ...] = ()
    """The indices of the sums around it. One that is not written is empty."""
    predictors: tuple[tuple[str, int], ...] = ()
    """The value of each index that counts predictors."""

    @property
    def case(self) -> str:
        """The index of data that are written with none."""
        return next((x for x in reversed(self.bound) if x), "i")


class Reader(Protocol):
    """What senses need of the resolver."""

    def of(self, node: Expr, place: Place) -> Expr: ...
    def body(self, said: Said, place: Place, symbol: Sym, arguments: tuple[Expr, ...] = ()) -> Expr: ...
    def side(self, statement: Statement, at: int) -> Expr: ...
    def may_use(self, said: Said) -> bool: ...


def is_free(node: Expr) -> bool:
    return isinstance(node, Sym) and node.of.endswith(FREE)


def is_opaque(symbol: Sym) -> bool:
    """It stands for a whole part that was not understood, and is named by that part's checksum."""
    return symbol.of[:-1].isdigit()


def _is_unread(said: Said) -> bool:
    """As a matrix with dots in it may be. The letter's usual meaning then says more."""
    return is_call(said.statement.side(said.right or 0), "opaque")


def may_be_symmetric(matrix: Expr) -> bool:
    return isinstance(matrix, Sym) and matrix.name in _USUALLY_SYMMETRIC


class Senses:
    def __init__(
        self, survey: Survey, statement: Statement, at: int, choices: Choices, reader: Reader
    ) -> None:
        """For the reading of link `at`."""
        self.survey, self.statement, self.choices, self._reader = survey, statement, choices, reader
        self.frame = choices.choose(
            ("model", len(survey.accepted)), survey.frames(len(survey.accepted), len(survey.adopted))
        )
        head = head_of(statement.side(0)) if at == 0 else None
        self.subject = stem(head.symbol) if head else None
        """What the link would define, if it is a definition."""
        self.is_bare = choices.is_set(LETTERS_ALONE)
        self.is_plain = self.is_bare or choices.choose(
            "plain", [Option(False, False), Option(True, True, penalty=3)]
        )
        """Only the data have their customary meanings."""
        self.drops_hats = False
        self.is_sampled = False
        """Moments are averages over the cases, so every random letter is a column."""
        self.definitions: dict[Definition, None] = {}
        self.random: dict[Sym, None] = {}
        self.guessed: set[Sym] = set()
        """The symbols that were given a meaning which is only likely."""
        self.borrows = False
        """A definition from a later sentence or another problem was used, which may not be the one meant."""
        self.spellings: dict[Expr, Sym] = {}
        self._letters: dict[Expr, set[tuple[str, str]]] = defaultdict(set)

    @cached_property
    def random_letters(self) -> frozenset[Sym]:
        known = frozenset(x for x in self.survey.random if not self.is_predictor(x))
        return random_in(self.statement, known, self.survey.shows_matrices(self.statement)) | known

    def is_predictor(self, symbol: Sym) -> bool:
        """By its usual letter, or by the one that the model gives it."""
        return self.frame.respelled(symbol).name in ("x", "X")

    @cached_property
    def _has_random_predictor(self) -> bool:
        is_in_moment = any(map(self.is_predictor, self.random_letters))
        return (
            is_in_moment and not self.is_sampled and self.choices.either(("random x", self.statement), True)
        )

    def meaning(self, symbol: Sym, place: Place) -> Expr:
        """`symbol` has its indices parted from its label."""
        if self.drops_hats and symbol.accent == "hat" and symbol.name not in _OF_THE_FIT:
            symbol = symbol.but(accent="")
        senses = self.senses(symbol, place) or list(self._free(symbol, place))
        senses += self._slips(symbol, place)
        found = self.choices.choose((stem(symbol), place.in_matrices, senses[0].label), senses)()
        self.spellings.setdefault(found, symbol)
        if isinstance(found, Sym | tree.Filled) and any(
            stem(x) == stem(symbol) for x in self.statement.symbols
        ):
            self._letters[found].add(
                (symbol.name if symbol.name == "N" else symbol.name.lower(), symbol.label)
            )
        return found

    def senses(self, symbol: Sym, place: Place) -> list[Sense]:
        """The likeliest first. None where nothing says what it is."""
        own, earlier = self._defined(symbol, place)
        if self.is_plain and symbol.name not in _ALWAYS_USUAL:
            return own
        firm = list(self._firm(symbol, place))
        is_data = self.frame.respelled(symbol).name in ("x", "X", "y", "Y") and symbol.accent != "hat"
        if self._has_random_predictor and is_data and self.frame.model.slopes:
            return own
        if firm:
            return self._beside_firm(symbol, place, firm, own, earlier)
        if stem(symbol) == self.subject:
            return [*own, *self._from_others(symbol, place), *self._recalled(symbol, place, bool(own))]
        later = self._later(symbol, place)
        found = [*own, *later, *earlier, *self._from_others(symbol, place)]
        if own and not statistics.is_statistic(symbol):
            return found
        if not (likely := list(self._likely(symbol, place))):
            return [*found, *self._free(symbol, place)] if later or (earlier and not own) else found
        free = list(self._free(symbol, place))
        return [*found, *free, *likely] if self._is_mostly_free(symbol) else [*found, *likely, *free]

    def _beside_firm(
        self, symbol: Sym, place: Place, firm: list[Sense], own: list[Sense], earlier: list[Sense]
    ) -> list[Sense]:
        """The student's definition beats a meaning that every course shares. A stated model does not."""
        if own and getattr(own[0].label, "kind", "") == "model":
            return [*firm, *own]
        is_of_fit = symbol.accent == "hat" or symbol.name in ("b", "e", "H")
        if own and is_of_fit and isinstance(said := own[0].label, Said) and self._displaces(said):
            note = text(
                "{} has its usual meaning, and not that of line {}", symbol, said.statement.relations[0].line
            )
            firm = [replace(x, standing="remote", note=note) for x in firm]
        may_be_any = symbol.name == "pi" or (place.in_matrices and symbol.name in _OFTEN_OTHER_MATRICES)
        means = [x for x in self._from_others(symbol, place) if x.label == "mean"]
        return [*own, *firm, *means, *earlier, *(self._free(symbol, place) if may_be_any else ())]

    def _displaces(self, definition: Said) -> bool:
        """Whether this part has made another quantity of a symbol, with a letter such as ridge's λ."""
        statement = definition.statement
        is_other = any(x.name in _OF_OTHER_FITS for x in statement.symbols)
        return is_other and statement.formula.part == self.statement.formula.part

    def _recalled(self, symbol: Sym, place: Place, is_defined: bool) -> list[Sense]:
        """The usual meanings of what a link would define, where it may only be stating one of them."""
        body = self.statement.side(1)
        is_count = isinstance(body, tree.Num) and body.text.isdigit()
        is_named = statistics.is_statistic(symbol) or bool(named_formulas.formulas(symbol, self.statement))
        is_recalled = is_named or (not is_defined and (symbol not in CONVENTION_OF or is_count))
        return list(self._likely(symbol, place)) if is_recalled else []

    def _is_mostly_free(self, symbol: Sym) -> bool:
        """a and b are more often any constants than coefficients, unless the instructor's model has them."""
        fixed = self.survey.fixed.betas if self.survey.fixed else ()
        is_in_model = any(x.name[0] == symbol.name and not x.label for x in fixed)
        return len(symbol.name) == 1 and symbol.name in "abwkKBS" and not symbol.indices and not is_in_model

    def is_firm(self, typed: Sym) -> bool:
        """Whether it names a statistic that has one formula, so that to give it another is a claim."""
        symbol = parted(typed)
        if any(x.problem == self.survey.number and not x.slip_line for x in self.said(symbol)):
            return False
        place = Place(self.statement, self.survey.shows_matrices(self.statement))
        found = next(self._firm(symbol, place), None)
        meaning = found.value() if found else None
        if meaning and (symbol.of or (self.survey.fixed and self._of_reduced_model(symbol))):
            return symbol.name not in ("s", "sigma")
        if not isinstance(meaning, Sym) or symbol.name in ("s", "sigma"):
            return False
        if symbol.name in ("r", "H", "h", "e") and not self.survey.fixed:
            return False
        is_abbreviation = len(meaning.name) > 2 and meaning.name.isupper()
        return bool(meaning.accent) or meaning.name in ("b", "e", "S", "R", "H", "h", "r") or is_abbreviation

    @property
    def merges_names(self) -> bool:
        """Two symbols that the chain keeps apart have come to mean one thing, so one was misunderstood."""
        return any(len(x) > 1 for x in self._letters.values())

    @property
    def has_unknowns(self) -> bool:
        return any(is_free(node) for x in self.spellings for node in x.walk())

    # What the student has said

    def said(self, symbol: Sym) -> list[Said]:
        """Latest first. A column may be defined or used without its index."""
        if self.is_bare or symbol.name not in self.survey.record.defined_names:
            return []
        family = stem(symbol)
        if self.drops_hats and family in self.survey.variables:
            return []
        kin = dict.fromkeys([family, family.at(), family.at("_")] if len(family.indices) < 2 else [family])
        found = (x for y in kin for x in self.survey.record.about(y))
        return [x for x in found if self._reader.may_use(x)]

    def _sense(self, said: Said, symbol: Sym, place: Place) -> Sense:
        value = partial(self._reader.body, said, place, symbol)
        return Option(said, value, "slip" if said.slip_line else "plausible", line=said.slip_line)

    def _defined(self, symbol: Sym, place: Place) -> tuple[list[Sense], list[Sense]]:
        """In this problem, and in earlier ones."""
        is_usual = place.in_matrices and symbol.name in ("X", "y", "Y", "beta", "epsilon")
        sound = [x for x in self.said(symbol) if not x.slip_line and not (is_usual and _is_unread(x))]
        here = [x for x in sound if x.problem == self.survey.number][:_RIVAL_DEFINITIONS]
        before = [x for x in sound if x.problem != self.survey.number][:1]
        return [self._sense(x, symbol, place) for x in here], [self._sense(x, symbol, place) for x in before]

    def _slips(self, symbol: Sym, place: Place) -> list[Sense]:
        return [self._sense(x, symbol, place) for x in self.said(symbol) if x.slip_line][:2]

    def _later(self, symbol: Sym, place: Place) -> list[Sense]:
        family = stem(symbol)
        said = self.survey.defined_after(family, self.statement)
        is_usable = said and self._reader.may_use(said) and family.but(accent="") not in self.survey.variables
        if self.is_bare or not (said and is_usable):
            return []
        if (
            said.statement.role != "claim"
            and said.statement.formula.sentence == self.statement.formula.sentence
        ):
            return [self._sense(said, symbol, place)]

        def ahead() -> Expr:
            self.borrows = True
            return self._reader.body(said, place, symbol)

        return [Option(said, ahead)]

    def _from_others(self, symbol: Sym, place: Place) -> Iterator[Sense]:
        """The mean, a case, an entry or the root of something that the student has defined."""
        if self.survey.record.defined_names.isdisjoint((symbol.name, symbol.name.upper())):
            return
        of = partial(self._reader.of, place=place._replace(predictors=()))
        if (
            symbol.accent == "bar"
            and not symbol.indices
            and self.said(column := symbol.but(accent="").at("i"))
        ):
            yield Option("mean", lambda: mean(of(column)))
        if (
            symbol.label.isdigit()
            and not symbol.indices
            and self.said(column := symbol.but(label="").at("i"))
        ):
            yield Option("case", lambda: rename(of(column), {"i": symbol.label}))
        if len(symbol.indices) == 2 and self.said(whole := symbol.but(name=symbol.name.upper()).at()):
            yield Option(
                "entry",
                lambda: tree.Entry(of(whole, place=place._replace(in_matrices=True)), *symbol.indices),
            )
        if "2" not in symbol.mark and self.said(square := symbol.but(mark=symbol.mark + "2")):
            yield Option("root", lambda: tree.call("sqrt", of(square)))

    # What courses mean

    def _firm(self, typed: Sym, place: Place) -> Iterator[Sense]:
        frame = self.frame
        symbol = customs.usual_spelling(frame, typed)
        is_whole = place.in_matrices and (
            typed.shape == BOLD or not place.bound or stem(typed) in self.survey.matrices
        )
        matrices = customs.among_matrices(frame, symbol) if is_whole else ()
        is_own = any(is_whole or x.problem == self.survey.number for x in self.said(typed))
        if (symbol.name in _OFTEN_OTHER_MATRICES and is_own) or self._is_taken(typed):
            return
        if matrices == (s.ALL_ONES,):
            matrices = (self._by_convention(symbol.but(shape=s.ALL_ONES.shape)) or s.ALL_ONES,)
        if self.is_plain and typed.name == "X" and s.DESIGN in matrices and self._transposes_beta:
            matrices = (s.DESIGN,)
        is_parameter = typed.shape != BOLD and symbol.but(accent="") in frame.model.betas
        may_be_number = not matrices or bool(symbol.label or symbol.indices or place.bound) or is_parameter
        numbers = [x for x in [self._number(symbol, place)] if x is not None] if may_be_number else []
        is_vector = typed.shape == BOLD or (stem(typed) in self.survey.matrices and not is_parameter)
        for at, meaning in enumerate([*matrices, *numbers] if is_vector else [*numbers, *matrices]):
            if meaning is not None and (symbol.name, symbol.accent) in (("e", ""), ("e", "bar")):
                meaning = self._residual_or_error(meaning)
            yield Option(("usual", at), partial(tree.as_expr, meaning))
            if typed.name == "e" and isinstance(meaning, Sym) and symbol.name == "epsilon":
                # Whoever writes e for the error mostly writes it for the residual too.
                yield Option(("residual", at), partial(meaning.but, name="e"))

    @cached_property
    def _transposes_beta(self) -> bool:
        """It is then no number, so X is not one column. That reading would hide any lost transpose."""
        transposed = (x.children[0] for x in self.statement.nodes if is_call(x, *TRANSPOSES))
        return any(isinstance(x, Sym) and x.name == "beta" for x in transposed)

    def _is_taken(self, symbol: Sym) -> bool:
        """A capital that the student has given a law, a trace or a condition is their own."""
        if symbol.label or symbol.name not in ("S", "P", "M"):
            return False
        conditions = self.survey.record.in_problem(self.survey.number, "condition")
        return stem(symbol) in {
            *self.survey.random,
            *(y for x in self.statement.nodes if is_call(x, "tr") and symbol.name == "S" for y in x.children),
            *(stem(x) for said in conditions for x in said.statement.symbols),
        }

    def _number(self, symbol: Sym, place: Place) -> Expr | None:
        if self.frame.design and symbol.name in ("x", "X") and self.survey.has_y:
            return None
        if symbol.of.startswith("X_") and not self.frame.design:
            found, definitions = customs.of_subset(self.frame.model, symbol) or (None, ())
            self.definitions |= dict.fromkeys(definitions)
            return found
        if self.survey.fixed and (reduced := self._of_reduced_model(symbol)):
            return reduced
        if symbol in CONVENTION_OF and not self.frame.design and symbol.name not in ("k", "K", "p"):
            return self._by_convention(symbol)
        return customs.firm(self.frame, symbol, place.case)

    def _of_reduced_model(self, symbol: Sym) -> Expr | None:
        """SSE(R) and its degrees of freedom, under the latest hypothesis."""
        if (symbol.name, symbol.mark) == ("R", "2") and symbol.label in ("R", "F"):
            sse = s.SSE if symbol.label == "F" else self._of_reduced_model(s.SSE_REDUCED)
            return sse and tree.Group(1 - sse / s.SSTO)
        model, found = self.frame.model, standard_spellings.summary(symbol)
        if found not in (s.SSE_REDUCED, s.DF_REDUCED) or self.frame.design or not model.is_linear:
            return None
        side, said = self._reader.side, latest_hypothesis(self.survey)
        with suppress(InputError, Unreadable):
            stated = [tree.equal(side(x.statement, x.left), side(x.statement, x.right or 0)) for x in said]
            if stated and customs.has_meaning(self.frame, tree.Listing(tuple(stated))):
                reduced = from_equations(model, stated, "").reduced
                self.definitions |= dict.fromkeys(reduced.definitions)
                return found if found == s.SSE_REDUCED else tree.Group(s.N - len(reduced.regressors))
        return None

    def _by_convention(self, symbol: Sym) -> Expr | None:
        if symbol not in CONVENTION_OF:
            return None
        name, options = CONVENTION_OF[symbol], []
        for at, usage in enumerate(CONVENTIONS[name]):
            standing = self._standing_of(name, at, symbol) if usage.is_rare else "plausible"
            if standing and symbol in usage.meanings:
                options.append(Option(at, usage.meanings[symbol], standing, text(usage.says)))
        return self.choices.choose(name, options)

    def _standing_of(self, name: str, usage: int, symbol: Sym) -> Standing | None:
        """Of a rare usage. A link that spells the symbol out declares it."""
        habits, rivals = self.survey.habits, CONVENTIONS[name][0].meanings
        others = (x for x in self.statement.symbols if stem(x) != self.subject)
        is_declared = self.subject == symbol and not any(stem(x) in CONVENTION_OF for x in others)
        if is_declared or habits.picks.get(name) == usage:
            return "plausible"
        if Sym("SSR") in rivals:
            if not habits.names.isdisjoint({("SSTO", ""), ("MSR", "")}):
                return None
            return self.survey.standing(
                name, usage, "residual SSR" in habits.cues or ("u", "hat") in habits.names
            )
        return self.survey.standing(name, usage)

    def _residual_or_error(self, residual: Expr) -> Expr:
        if not isinstance(residual, Sym):
            return residual
        options = [Option("residual", residual)]
        if standing := self.survey.standing("e", "error", self.survey.habits.has_e_for_error):
            options.append(Option("error", residual.but(name="epsilon"), standing, text("e is the error")))
        return self.choices.choose("e", options)

    def _likely(self, symbol: Sym, place: Place) -> Iterator[Sense]:
        def guess(meaning: Callable[[], Expr]) -> Expr:
            self.guessed |= {stem(symbol)} if symbol != s.P or self.subject == s.P else set()
            return meaning()

        plain = symbol.but(shape=SCALAR)
        if (
            place.in_matrices
            and stem(symbol) in self.survey.matrices
            and stem(symbol) != self.subject
            and not symbol.label
        ):
            return
        meanings: list[Callable[[], Expr]] = [
            partial(tree.as_expr, x) for x in customs.likely(self.frame, plain, place.case)
        ]
        if named := named_formulas.formulas(plain, self.statement):
            meanings = [partial(self._reader.of, x, place) for x in named]
        elif statistics.is_statistic(plain):
            formulas = statistics.formulas(plain, self.statement)
            meanings = [partial(self._reader.of, x, place._replace(in_matrices=False)) for x in formulas]
        elif plain == Sym("S", plain.label) and re.fullmatch("[u-z]{2}", plain.label):
            one, other = (Sym(x, "i") - Sym(x, accent="bar") for x in plain.label)
            total = tree.Sum(tree.Group(one) * tree.Group(other), "i", s.N)
            meanings = [partial(self._reader.of, total, place._replace(in_matrices=False))]
        elif reduced := self._of_reduced_model(plain):
            meanings = [partial(tree.as_expr, reduced)]
        elif plain in CONVENTION_OF and not self.frame.design:
            meanings = [lambda: self._by_convention(plain) or plain]
        yield from (Option(("likely", at), partial(guess, x)) for at, x in enumerate(meanings))

    # Letters that mean nothing more

    def _free(self, symbol: Sym, place: Place) -> Iterator[Sense]:
        is_capital = bool(re.fullmatch("[A-Z]|Sigma|Omega|Lambda|Gamma|Phi", symbol.name))
        is_random = stem(symbol) in self.random_letters
        own = BOLD if is_capital and not is_random else COLUMN
        shapes = [SCALAR]
        if place.in_matrices and symbol.mark != "2" and symbol.name not in ("lambda", "sigma"):
            is_whole = symbol.shape == BOLD or stem(symbol) in self.survey.matrices
            is_whole |= is_capital and not symbol.indices and symbol.accent != "bar"
            is_sure = symbol.shape == BOLD or (self.is_plain and symbol.but(accent="") == Sym("beta"))
            shapes = [own] if is_sure else [own, SCALAR] if is_whole else [SCALAR, own]
        is_weight = symbol.name in ("w", "omega")
        for size in shapes:
            if size == BOLD and stem(symbol) in self.survey.with_roots:
                yield Option("square", partial(self._square_of_root, symbol, place))
                continue
            yield Option(
                size,
                partial(self.free, symbol.but(shape=size), place),
                is_last_resort=size != shapes[0] and not is_weight,
            )
            if size != SCALAR:
                yield from self._from_entries(symbol, size, place)
            if size == BOLD:
                yield from self._special_matrices(self.free(symbol.but(shape=size), place), symbol)

    def free(self, symbol: Sym, place: Place) -> Expr:
        if symbol.accent == "bar" and symbol.shape == SCALAR and not symbol.indices:
            return mean(self.free(symbol.but(accent="").at("i"), place))
        own = symbol.but(of=symbol.of + FREE)
        is_random = stem(symbol.but(of=symbol.of.partition(FREE)[0])) in self.random_letters
        if is_random and self.is_sampled:
            return own if own.indices else own.at(place.case)
        if is_random and symbol.shape != BOLD:
            self.random[own.family] = None
        return own

    def _square_of_root(self, symbol: Sym, place: Place) -> Expr:
        """A matrix that has a symmetric root is written in terms of that root."""
        any_matrix = self.free(symbol.but(shape=BOLD, mark="1/2"), place)
        root = tree.Group(any_matrix + any_matrix.T)
        return tree.Group(tree.Mul((root, root)))

    def _from_entries(self, symbol: Sym, size: Shape, place: Place) -> Iterator[Sense]:
        """Beside wᵢ, w is the column of them, and W may be their diagonal matrix."""
        entry = symbol.but(name=symbol.name.lower(), shape=SCALAR).at("i")
        if symbol.label or symbol.indices or stem(entry) not in map(stem, self.survey.symbols):
            return

        def entries() -> Expr:
            return self._reader.of(entry, place._replace(in_matrices=False, bound=("i",), predictors=()))

        def diagonal() -> Expr:
            self.guessed.add(stem(symbol))
            return tree.Diagonal(entries(), "i", s.N)

        if size == COLUMN:
            yield Option("entries", lambda: tree.Rows((entries(),), "i", s.N))
        yield Option(
            "diagonal", diagonal, "conditional", text("{} is the diagonal matrix of the {}", symbol, entry)
        )

    def _special_matrices(self, matrix: Expr, symbol: Sym) -> Iterator[Sense]:
        """Each is written in terms of any matrix, so that it has its property in every world."""
        cues, tall = self.survey.cues, symbol.but(mark="basis", of=FREE, shape=BOLD)
        identity = tree.Filled("identity", BOLD)
        skew = tree.Group(matrix - matrix.T)
        kinds = {
            "symmetric": tree.Group(matrix + matrix.T),
            "idempotent": tree.Group(tall * tree.Inverse(tall.T * tall) * tall.T),
            "orthogonal": tree.Group(tree.Group(identity - skew) * tree.Inverse(identity + skew)),
        }
        for kind, value in kinds.items():
            sense, note = partial(tree.as_expr, value), text(f"{{}} is {kind}", symbol)
            if kind == "symmetric" and may_be_symmetric(symbol):
                yield Option(kind, sense, "conditional", note)
            elif kind in cues:
                yield Option(
                    kind, sense, "conditional" if self._may_be_meant(symbol, kind) else "remote", note
                )

    def _may_be_meant(self, matrix: Sym, cue: str) -> bool:
        """The letters of a rule that is cited have only the properties that its sentence gives them."""
        holding = [x.formula for x in self.survey.statements if stem(matrix) in map(stem, x.symbols)]
        is_said = any(
            cue in cues_in(x.lead.rpartition(".")[2] + x.trailer.partition(".")[0]) for x in holding
        )
        return is_said or len({x.sentence for x in holding}) != 1 or not CITES_RULE.search(holding[0].lead)


def mean(column: Expr) -> Expr:
    """Over the cases, of something that may have no index."""
    if shape(column) != SCALAR or len(indices := free_indices(column)) > 1:
        return s.over_cases(column) / s.N
    spare = unused_index({"i", "j", "k", *indices})
    return tree.Group(s.over_cases(rename(column, dict.fromkeys(indices, spare)), spare) / s.N)
