"""Finds a problem's definitions. They hold from its start, so they are found before any step is judged."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from derive.homework.grammar.tokens import Unreadable
from derive.homework.judging.trial import Trial
from derive.homework.reading import names
from derive.homework.reading.resolver import Resolver
from derive.homework.reading.sizes import sized
from derive.homework.reading.statements import Statement
from derive.homework.reading.vocabulary import Vocabulary, key_of
from numeric import tree
from numeric.indices import free_indices
from numeric.tree import Call, Expr, Relation, Sym, equal
from numeric.witness import Nonconforming

_STATISTICS = ("t", "F", "T", "z", "df", "P", "p", "alpha", "VIF", "CI", "PI")
"""One problem may work out several of these under one name."""


class Definitions:
    def __init__(self, vocabulary: Vocabulary, plain: Trial, statements: Sequence[Statement]) -> None:
        self._vocabulary, self._plain = vocabulary, plain
        self._made: dict[tuple[int, int], Relation] = {}
        self._firsts: dict[tuple[int, int], Sym] = {}
        variables = (
            x
            for statement in statements
            for node in statement.nodes()
            if isinstance(node, tree.Derivative)
            for x in node.variables
        )
        self._variables = {key_of(names.with_indices(variable)) for variable in variables}
        vocabulary.pending.clear()
        for statement in statements:
            for link in statement.links:
                found = self._subject(statement, link)
                if (
                    found
                    and (key := key_of(found[0])) not in vocabulary.pending
                    and not self._is_standard(statement, *found)
                ):
                    is_backwards = found[1] is statement.side(link)
                    is_elsewhere = is_backwards and (
                        key in vocabulary.own or any(self._is_subject(key, x) for x in statements)
                    )
                    if not is_elsewhere and statement.role != "condition":
                        vocabulary.pending[key] = partial(self._define, statement, link)
                        self._firsts[id(statement), link] = key

    def _is_subject(self, key: Sym, statement: Statement) -> bool:
        first = statement.side(0)
        return isinstance(first, Sym) and key_of(names.with_indices(first)) == key

    def _subject(self, statement: Statement, link: int) -> tuple[Sym, Expr] | None:
        """The symbol that a link might define, and what as. That may be a chain's last member too."""
        left, right = statement.side(link), statement.side(link + 1)
        if left is None or right is None:
            return None
        resolver = (
            Resolver(Vocabulary(self._vocabulary.course), statement.nodes())
            if isinstance(left, Call) or isinstance(right, Call)
            else None
        )
        if (
            isinstance(left, Call)
            and left.name == "log"
            and isinstance(inner := left.arguments[0], Sym | Call)
            and link == 0
        ):
            # ln L = ... says what L is.
            head = inner.arguments[0] if isinstance(inner, Call) and inner.name == "applied" else inner
            if head == Sym("L"):
                return Sym("L"), tree.call("exp", right)
        for subject, body in ((left, right), (right, left)):
            spelled = _spelled(subject, resolver)
            is_in_place = (
                link == 0
                if subject is left
                else link == len(statement.relations) - 1 or subject == Sym("beta", "c")
            )
            if spelled and is_in_place and key_of(spelled) not in self._variables:
                if subject is left or not (
                    isinstance(body, Sym)
                    and link == 0
                    and not self._is_standard(statement, names.with_indices(body), subject)
                ):
                    if (
                        subject is right
                        or not self._is_standard(statement, spelled, body)
                        or not _spelled(body, resolver)
                    ):
                        return spelled, body
        return None

    def _is_standard(self, statement: Statement, spelled: Sym, body: Expr) -> bool:
        names_used = {node.name for node in body.walk() if isinstance(node, Sym)}
        is_other_case = (
            spelled.name in "xy" and spelled.name.upper() in names_used and spelled.name not in names_used
        )
        is_recoding = spelled.name == "u" and not spelled.accent and names_used <= set("xXn")
        if (is_other_case and spelled.accent != "hat" and not spelled.accent) or (is_recoding and names_used):
            return False
        if (
            spelled.name in ("X", "x", "Y", "y")
            and (spelled.mark == "*" or spelled.label == "0")
            and names_used
        ):
            return False
        among_matrices = self._vocabulary.habits.has_matrices and not spelled.indices
        return any(
            self._vocabulary.standard(spelled, "i", mode) is not None for mode in {False, among_matrices}
        )

    def _define(self, statement: Statement, link: int) -> None:
        found = self._subject(statement, link)
        assert found
        spelled, raw = found
        vocabulary = self._vocabulary
        earlier = vocabulary.own.pop(key_of(spelled), None)
        with suppress(Unreadable, Nonconforming):
            resolver = Resolver(vocabulary, statement.nodes())
            (body,) = sized([resolver.resolve(raw)], vocabulary.course.model.p)
            own = {key_of(x) for x in vocabulary.reach(body)}
            is_circular = key_of(spelled) in own or any(
                _spelled(x, None) == spelled for x in raw.walk() if not spelled.mark or not isinstance(x, Sym)
            )
            if not is_circular and (not spelled.indices or free_indices(body) <= set(spelled.running)):
                symbol = vocabulary.introduce(spelled, body)
                self._made[id(statement), link] = equal(symbol, body)
                if isinstance(left := statement.side(link), Call) and left.name == "applied":
                    vocabulary.arguments[symbol.family] = tuple(map(resolver.resolve, left.arguments[1:]))
                return
        if earlier:
            vocabulary.own[key_of(spelled)] = earlier

    def made_by(self, statement: Statement, link: int) -> Relation | None:
        """The definition that this link is, if it is one."""
        place, vocabulary = (id(statement), link), self._vocabulary
        if place in self._firsts and self._firsts[place] in vocabulary.pending:
            vocabulary.pending.pop(self._firsts[place])()
        if place not in self._firsts and link == 0 and self._redefines(statement):
            self._define(statement, link)
        return self._made.get(place)

    def _redefines(self, statement: Statement) -> bool:
        """Whether a symbol that already has a meaning is being given another."""
        found = self._subject(statement, 0)
        if found is None or found[1] is statement.side(0):
            return False
        spelled, body = found
        is_own = key_of(spelled) in self._vocabulary.own
        square = body.body if isinstance(body, tree.Sum) else None
        while isinstance(square, tree.Sum):
            square = square.body
        is_contested = spelled.name in names.CONTESTED and isinstance(square, tree.Pow) and not spelled.of
        is_contested &= not any(untagged_name(x.left) == spelled.name for x in self._made.values())
        is_marked = statement.role == "definition" or statement.relations[0].text in (":=", "≡")
        is_number = not any(isinstance(node, Sym) for node in body.walk())
        is_again = is_own and (
            (spelled.name in _STATISTICS and not is_number) or (is_number and self._is_number(spelled))
        )
        if not (is_contested or is_again or (is_marked and (is_own or not is_number or spelled.name == "b"))):
            return False
        with suppress(Unreadable, Nonconforming):
            resolver = Resolver(self._vocabulary, statement.nodes())
            sides = sized(
                [resolver.resolve(side) for side in (statement.side(0) or body, body)],
                self._vocabulary.course.model.p,
            )
            is_parameter = isinstance(sides[0], Sym) and sides[0] in self._vocabulary.course.parameters
            is_model = isinstance(sides[0], Sym) and sides[0].name == "Y" and not sides[0].accent
            return not (is_parameter or is_model or self._plain.agrees(*sides))
        return is_marked

    def _is_number(self, spelled: Sym) -> bool:
        body = self._vocabulary.theory.definitions[self._vocabulary.own[key_of(spelled)].family].body
        return not any(isinstance(node, Sym) for node in body.walk())


def untagged_name(symbol: Expr) -> str:
    return symbol.name if isinstance(symbol, Sym) else ""


def _spelled(side: Expr, resolver: Resolver | None) -> Sym | None:
    if resolver:
        return resolver.spelled(side)
    if isinstance(side, tree.Pow) and isinstance(side.base, Sym) and side.exponent == tree.TWO:
        return side.base.but(mark="2") if side.base.name in ("sigma", "R") or side.base == Sym("s") else None
    return names.with_indices(side) if isinstance(side, Sym) else None
