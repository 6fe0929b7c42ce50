"""Finds the derivation of an equation, of a quantity, and of the lemmas that they quote."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice, takewhile

from derive.document import text
from derive.model import symbols as s
from derive.model.design import Design
from derive.model.model import Model
from derive.prover.justification import Quote
from derive.prover.prover import Prover
from derive.rules import presenting, quoting
from derive.rules.derivation import Derivation, Inference, Stage
from derive.rules.fingerprints import fingerprint
from derive.rules.knowledge import Knowledge, Known, families
from derive.rules.lemmas.syllabus import syllabus
from derive.rules.matrix_algebra import push_transpose
from derive.rules.polishing import polished
from derive.rules.refolding import refolded, with_estimates_named
from derive.rules.roots import from_zero, solving
from derive.rules.rule import Link
from derive.rules.search import MOST_LINES, Line, Route, condensed, explore, meet, reach, settled
from derive.rules.side_results import SideResults
from derive.rules.straight_through import meet_straight, worked_through
from derive.rules.strategy import Budget, Strategy
from derive.rules.summands import is_zero, simplified, size, zero
from derive.rules.summation import split_sum
from derive.rules.textbook_forms import UNFINISHED, Judge, is_worked_out
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.shapes import has_matrix, shape
from numeric.expression.tree import Derivative, Expr, Sym, equal

_SHORT_SEARCH = 600
"""The lines of a short search: the first that is tried, or one for a derivation that quotes less."""
_FOUNDATIONS = 100
"""The lines that are always left for deriving the normal equations."""
_MOST_PARTS = 3
HEAVY = 200
"""The weight of a derivation for which a lighter one is sought."""


class Deriver:
    def __init__(
        self,
        scope: Scope,
        model: Model | Design,
        mentioned: Expr,
        given: Iterable[Known] = (),
        prover: Prover | None = None,
        *,
        is_quick: bool = False,
        budget: Budget | None = None,
    ) -> None:
        """`mentioned` holds all that the question says, and `given` what it allows to be quoted."""
        self.scope, self.model, self._mentioned, self._given = scope, model, mentioned, tuple(given)
        self._prover, self._is_quick = prover or Prover(), is_quick
        self.budget = budget or Budget()
        self.knowledge = Knowledge(scope, [*self._given, *syllabus(scope, model, mentioned)], self._prover)
        self._lemmas: dict[Known, Derivation | None] = {}

    def within(self, scope: Scope, *given: Known, mentioned: Iterable[Expr] = ()) -> Deriver:
        wider = tree.Listing((self._mentioned, *mentioned))
        return Deriver(scope, self.model, wider, (*given, *self._given), self._prover, budget=self.budget)

    def strategy(self, *sides: Expr, banned: Iterable[Known] = ()) -> Strategy:
        """Its targets are the nodes of the sides, and of the definitions of their symbols."""
        nodes = {node for side in sides for node in side.walk()}
        facts = [match.fact for x in nodes if isinstance(x, Sym) for match in self.knowledge.matches(x)]
        nodes.update(x for fact in facts if fact.kind == "definition" for x in fact.right.walk())
        nodes.update([y for x in nodes for y in simplified(x).walk() if isinstance(x, tree.Add)])
        patience = 12 if self._is_quick else 60
        return Strategy(
            self.knowledge, frozenset(banned), targets=frozenset(nodes), patience=patience, budget=self.budget
        )

    def of_fit(self) -> set[Known]:
        return quoting.of_the_fit(self.knowledge)

    # Equations

    def prove(
        self, left: Expr, right: Expr, banned: set[Known] | None = None, *, is_short: bool = False
    ) -> Derivation | None:
        """With `banned`, anything else may be quoted. Without, the claim itself may not, in any wording."""
        is_question = banned is None
        banned = quoting.answering(self.knowledge, left, right) if banned is None else banned
        has_moment = any(isinstance(x, tree.MOMENTS | Derivative) for x in equal(left, right).walk())
        if has_matrix(left) and not has_moment and self._prover.prove(Scope(), left, right):
            # What is true of any matrices needs nothing of the course, but for what it knows of ones.
            banned = {x for x in self.knowledge.facts if families(x.equation) - {s.N}}
        strategy, quoted = self.strategy(left, right, banned=banned), None
        route = meet(strategy, left, right, _SHORT_SEARCH)
        if not route and (found := self._by_length(left, right, banned)):
            return found
        if is_short and not route:
            return None
        may_need_parts = is_question and not route
        if may_need_parts and (found := self._in_parts(lambda x: x.prove(left, right), left, right)):
            return found
        route = route or meet_straight(strategy, left, right) or meet(strategy, left, right)
        if not route or quoting.quotes_itself(route.links):
            return None
        if is_question:
            # What has been found must not be lost for lack of lines to polish it.
            self.budget.lines = max(self.budget.lines, _SHORT_SEARCH)
            route, quoted = self._with_own_idea(left, right, route, banned)
        shown = quoted.result.children if quoted else ()
        is_reordered = [*map(fingerprint, shown)] == [fingerprint(left), fingerprint(right)]
        if quoted and (is_reordered or (len(route.links) == 1 and not quoting.rearranges(route.links[0]))):
            return replace(quoted, name=())
        found = self._along(route, left, right, quoted)
        if found.weight > HEAVY and not quoted and not self._is_quick:
            straight = meet_straight(strategy, left, right)
            allowed = None if is_question else set[Known]()
            parts = self._by_moments(lambda x: x.prove(left, right, allowed, is_short=True), left, right)
            others = [self._along(straight, left, right) if straight else None, parts]
            return min([found, *filter(None, others)], key=lambda x: x.weight)
        return found

    def _along(self, route: Route, left: Expr, right: Expr, quoted: Derivation | None = None) -> Derivation:
        stages = presenting.stages(self.scope, left, right, route)
        return self._with_foundations(Derivation(equal(left, right), stages, (), (quoted,) if quoted else ()))

    def _by_moments(self, attempt: Callable[[Deriver], Derivation | None], *sides: Expr) -> Derivation | None:
        """Each moment that the rules lead to is found on its own. One that both sides have may be left."""
        strategy = self.strategy()
        ends = (settled(strategy, Line(x)).expr for x in sides)
        each = [x for end in ends for x in dict.fromkeys(end.walk()) if isinstance(x, tree.MOMENTS)]
        choices = dict.fromkeys([tuple(x for x in each if each.count(x) == 1), tuple(dict.fromkeys(each))])
        worthwhile = (x for x in choices if 0 < len(x) <= _MOST_PARTS + 1 and set(sides).isdisjoint(x))
        found = (self.after_finding(x, attempt) for x in worthwhile if not self._has_parts)
        return min(filter(None, found), key=lambda x: x.weight, default=None)

    @property
    def _has_parts(self) -> bool:
        return any(x.kind == "result" and isinstance(x.left, tree.MOMENTS) for x in self._given)

    def _by_length(self, left: Expr, right: Expr, banned: set[Known]) -> Derivation | None:
        """Two products are equal if their difference D has D′D = 0, or DD′ = 0."""
        is_pair = "1" not in shape(left) and all(
            isinstance(x, tree.Mul | Sym | tree.Transpose) for x in (left, right)
        )
        gap = tree.Add((left, tree.Neg(right)))
        for square in (gap.T * gap, gap * gap.T) if is_pair and self._of_user() else ():
            nothing = zero(shape(square))
            if route := meet(self.strategy(square, banned=banned), square, nothing, _FOUNDATIONS):
                fact = Known(left, right, kind="result", name=("only a zero matrix has such a product zero",))
                last = Inference(fact.equation, "no length", fact.name, (left, Quote(fact), right), (fact,))
                stages = presenting.stages(self.scope, square, nothing, route)
                return Derivation(last.statement, (*stages, Stage(self.scope, (), (last,))))
        return None

    def _with_own_idea(
        self, left: Expr, right: Expr, route: Route, banned: set[Known]
    ) -> tuple[Route, Derivation | None]:
        """A route that does more than quote one lemma or rule, or else the derivation of that lemma."""
        first = route
        while crux := quoting.crux(route.links):
            others = {x.name for link in route.links for x in link.facts} - {crux.name}
            banned = banned | {x for x in quoting.from_lemma_on(self.knowledge, crux) if x.name not in others}
            is_solved_for = quoting.primary(self.knowledge, crux).source is not None
            if is_solved_for and route is not first:
                # The claim was a later result than the estimate's formula, which may then be quoted.
                break
            strategy = self.strategy(left, right, banned=banned)
            if is_solved_for or not (longer := meet(strategy, left, right, _SHORT_SEARCH)):
                return route, self.of_lemma(crux)
            route = longer
        if quoting.is_one_rule(route.links) and not isinstance(left, tree.Div):
            # To put in the model, or E(y) = Xβ, would hide the deviation y − E(y).
            used = {x for link in route.links for x in link.facts}
            banned = set(self.knowledge.facts) - used
            strategy = replace(self.strategy(left, right, banned=banned), from_definitions=True)
            if longer := meet(strategy, left, right, _SHORT_SEARCH):
                return longer, None
            general = [x.after for x in takewhile(lambda x: not x.facts, route.left.links)]
            strategy = replace(strategy, banned=frozenset(self.knowledge.facts), budget=Budget())
            is_named = general and used and shape(left) != tree.SCALAR
            if is_named and (rule := meet(strategy, left, general[-1], _SHORT_SEARCH)):
                return route, self._along(rule, left, general[-1])
        return route, None

    # Quantities

    def find(
        self, quantity: Expr, most: int = MOST_LINES, *, may_quote: bool = False, like: Expr | None = None
    ) -> Derivation | None:
        """The quantity in the simplest terms that the rules reach, if possible in those of `like`."""
        facts = (x.fact for x in self.knowledge.matches(quantity) if not may_quote)
        if solved := next((x for x in facts if x.source and self.knowledge.holds(x)), None):
            return self._estimate(solved, most)
        banned = set() if may_quote else quoting.answering(self.knowledge, quantity)
        banned |= (
            quoting.of_the_solution(self.knowledge)
            if isinstance(quantity, Derivative) and not quantity.variables[0].indices
            else set()
        )
        found = self._best(quantity, banned, most, like)
        if found and not (may_quote or like) and (recited := quoting.recited(found)):
            banned |= quoting.from_lemma_on(self.knowledge, recited)
            own = self._best(quantity, banned, min(most, _SHORT_SEARCH), like)
            general = self.of_lemma(recited) if not own and recited.left == quantity else None
            found = own or (general and replace(general, name=())) or found
        if found and found.weight > HEAVY and most > _SHORT_SEARCH:
            self.budget.lines = max(self.budget.lines, _SHORT_SEARCH)
            parts = self._by_moments(lambda x: x.find(quantity, _SHORT_SEARCH), quantity)
            is_as_good = parts and size(parts.result) <= size(found.result)
            found = parts if parts and is_as_good and parts.weight < found.weight else found
        return found or (self._best(quantity, set(), min(most, _SHORT_SEARCH), like) if banned else None)

    def _estimate(self, solved: Known, most: int) -> Derivation | None:
        """From its normal equation, and then in the form that the user's premises give it."""
        general = self.of_lemma(solved)
        own = self._of_user()
        special = self._best(solved.left, set(), min(most, _SHORT_SEARCH)) if general and own else None
        is_special = special and (self.scope.listed or not own.isdisjoint(special.facts))
        if (
            general
            and special
            and is_special
            and solved in special.facts
            and special.result != general.result
        ):
            return replace(special, rests_on=(general,))
        return general and replace(general, name=())

    def _of_user(self) -> set[Known]:
        """What the user says about the data."""
        return {
            x
            for x in self.knowledge.facts
            if x.stated or (x.is_own and x.subject in (s.X.family, s.Y.family))
        }

    def _best(
        self, quantity: Expr, banned: set[Known], most: int, like: Expr | None = None
    ) -> Derivation | None:
        strategy = self.strategy(quantity, banned=banned)
        judge = Judge(strategy, quantity, like)
        lines = reach(strategy, quantity, judge.merit, min(most, _SHORT_SEARCH), good=UNFINISHED)
        if not lines or (judge.merit(lines[0]) or 0) >= UNFINISHED:
            straight = (x for x in worked_through(strategy, quantity) if judge.merit(x) is not None)
            lines = sorted([*lines, *straight], key=lambda x: judge.merit(x) or 0)
        if most > _SHORT_SEARCH and (not lines or (judge.merit(lines[0]) or 0) >= UNFINISHED):
            if found := self._in_parts(lambda x: x.find(quantity, _SHORT_SEARCH), quantity):
                return found
            lines = lines or reach(strategy, quantity, judge.merit, most, good=UNFINISHED)
        if not lines:
            return None
        merits = {line: judge.merit(line) or 0 for line in lines[:3]}
        close = [line for line, merit in merits.items() if merit < merits[lines[0]] + 3]
        best = min(close, key=lambda x: merits[x] - size(x.expr) + size(polished(x.expr)))
        best = condensed(strategy, _without_loops(quantity, judge.shortened(judge.with_data_put_in(best))))
        # An estimate that the question names needs no formula, as in the difference of two fitted values.
        named = {x for x in quantity.walk() if x in self.scope.solutions and x != quantity}
        if ends := [at for at, x in enumerate(best.links, 1) if x.after in named and not self._of_user()]:
            best = Line(quantity).then(best.links[: ends[0]], 0)
        if (link := refolded(best.expr, self.knowledge)) and not isinstance(quantity, Sym):
            best = best.then((link,), 0) if fingerprint(link.after) != fingerprint(quantity) else best
        is_of_fit = not families(quantity).isdisjoint((s.ESTIMATES, s.HAT)) or quantity == s.FITS
        if not is_of_fit and (link := with_estimates_named(best.expr, self.knowledge)):
            best = best.then((link,), 0)
        result = polished(best.expr)
        stage = Stage(self.scope, (), tuple(presenting.chain(best.links, result)))
        return self._with_foundations(Derivation(equal(quantity, result), (stage,)))

    def _in_parts(self, attempt: Callable[[Deriver], Derivation | None], *asked: Expr) -> Derivation | None:
        """Where a standard moment has not its usual value, first find the value that it has."""
        failed = (x.left for x in self.knowledge.failed if isinstance(x.left, tree.MOMENTS))
        moments = [x for x in dict.fromkeys(failed) if x not in asked and not self._has_parts]
        return self.after_finding(moments[:_MOST_PARTS], attempt)

    def after_finding(
        self, moments: Iterable[Expr], attempt: Callable[[Deriver], Derivation | None]
    ) -> Derivation | None:
        """The attempt, which may quote what each moment has been found to be."""
        inner, parts = self, SideResults()
        for moment in moments:
            if found := inner.find(moment, _SHORT_SEARCH):
                inner = inner.within(self.scope, parts.noted(found))
        whole = attempt(inner) if inner is not self else None
        return whole and parts.under(whole)

    def summed(self, total: Expr) -> Derivation | None:
        """The first line without a sum, on the way straight through."""
        strategy = self.strategy(total)
        for line in worked_through(strategy, total):
            if tree.Sum not in map(type, line.expr.walk()):
                steps = tuple(presenting.chain(condensed(strategy, line).links))
                return Derivation(equal(total, line.expr), (Stage(self.scope, (), steps),))
        return None

    def slope(self, derivative: Derivative) -> Line | None:
        """A criterion's derivative, with its brackets kept."""
        strategy = self.strategy(banned=self.of_fit())
        lines = islice(explore(strategy, derivative), _SHORT_SEARCH)
        line = next((x for _, x in lines if is_worked_out(x.expr)), None)
        left_for_later = (split_sum, push_transpose) if shape(derivative) == tree.SCALAR else (split_sum,)
        while line and (link := strategy.forced(line.expr)) and link.rule not in left_for_later:
            line = line.then((link,), 0)
        return line

    # What a derivation rests on

    def of_lemma(self, lemma: Known) -> Derivation | None:
        """From the facts that come before it."""
        lemma = quoting.primary(self.knowledge, lemma)
        if lemma not in self._lemmas and lemma in self.knowledge.facts:
            banned = quoting.from_lemma_on(self.knowledge, lemma)
            found = self._solved(lemma, banned) if lemma.source else self._by_elimination(lemma, banned)
            found = found or (None if lemma.source else self.prove(lemma.left, lemma.right, banned))
            self._lemmas[lemma] = found and replace(found, name=lemma.name)
        return self._lemmas.get(lemma)

    def _by_elimination(self, lemma: Known, banned: set[Known]) -> Derivation | None:
        """Of an estimate that is a ratio of determinants. The numerator combines the normal equations."""
        match lemma.equation.children:
            case (Sym() as estimate, tree.Div(tree.Add() as top, tree.Add() as bottom)):
                found = self.prove(top, estimate * bottom, banned)
            case _:
                return None
        if not found:
            return None
        last = solving(top - estimate * bottom, estimate, lemma.right, -bottom)
        lead = text("Combine the normal equations so that only {} is left.", estimate)
        equations = filter(None, (self.of_lemma(x) for x in found.facts if x.source))
        steps = (*(step for stage in found.stages for step in stage.inferences), last)
        return Derivation(lemma.equation, (Stage(self.scope, lead, steps),), (), tuple(equations))

    def in_full(self, derivation: Derivation) -> Derivation:
        """With the derivation of every lemma that it quotes, and of those that they quote."""
        quoted = set(derivation.facts)
        lemmas = (x for x in self.knowledge.facts if x.kind == "lemma" and x in quoted)
        earlier = [*derivation.rests_on, *filter(None, map(self.of_lemma, lemmas))]
        return replace(derivation, rests_on=tuple(map(self.in_full, earlier)))

    def _with_foundations(self, derivation: Derivation) -> Derivation:
        """A normal equation is never only quoted: where it comes from is the point of the question."""
        self.budget.lines = max(self.budget.lines, _FOUNDATIONS)
        equations = (self.normal_equation(fact) for fact in derivation.facts if fact.criterion)
        shown = [fact for fact in derivation.facts if fact.is_shown]
        self.budget.lines = max(self.budget.lines, _SHORT_SEARCH * bool(shown))
        own = map(self.of_lemma, shown)
        conditions = (self._condition(x.needs) for x in derivation.facts if x.needs)
        worked = (x for x in conditions if x and any(y.inferences[1:] or x.rests_on for y in x.stages))
        return replace(
            derivation, rests_on=(*derivation.rests_on, *filter(None, (*equations, *own, *worked)))
        )

    def _condition(self, needed: tree.Relation) -> Derivation | None:
        """The course's results may be quoted for it, but none about the user's own symbols."""
        is_own = any(x.is_own and x.subject in families(needed) for x in self.knowledge.facts)
        return self.prove(needed.left, needed.right, None if is_own else set())

    def normal_equation(self, fact: Known) -> Derivation | None:
        assert isinstance(self.model, Model) and fact.criterion
        body, variable = fact.criterion
        scope = self.scope.defining(tree.Definition(s.Q, body), source="instructor")
        if not (slope := self.within(scope).slope(Derivative(s.Q, (variable,)))):
            return None
        gap = fact.left if is_zero(fact.right) else tree.Group(fact.left - tree.Group(fact.right))
        at_estimates = tree.substitute(self.model.at_estimates(slope.expr), {s.BETAS: s.ESTIMATES})
        multiple = (2 if fingerprint(at_estimates) == fingerprint(2 * gap) else -2) * gap
        evidence = at_estimates, multiple, multiple
        last = Inference(
            fact.equation, "stationary point", ("the estimates make the derivative zero",), evidence
        )
        lead = text("Least squares minimizes {}.", equal(s.Q, body))
        return Derivation(
            fact.equation, (Stage(scope, lead, (*presenting.chain(slope.links), last)),), fact.name
        )

    def _solved(self, lemma: Known, banned: set[Known]) -> Derivation | None:
        """Of a lemma that solves a normal equation."""
        assert lemma.source
        unknown, start = lemma.left, lemma.source.left

        def merit(line: Line) -> float | None:
            at_solution = tree.substitute(line.expr, {unknown: lemma.right})
            is_solved = fingerprint(at_solution) == fingerprint(tree.ZERO) != fingerprint(line.expr)
            return line.cost if is_solved else None

        if not (lines := reach(self.strategy(banned=banned | self.of_fit() | self._of_user()), start, merit)):
            return None
        source = next(x for x in self.knowledge.facts if x.criterion and x.left == start)
        steps = (*from_zero(source, lines[0]), solving(lines[0].expr, unknown, lemma.right))
        return self._with_foundations(Derivation(lemma.equation, (Stage(self.scope, (), steps),)))


def _without_loops(start: Expr, line: Line) -> Line:
    """A search that goes on from an answer may come back to a line that it has had."""
    links: list[Link] = []
    for link in line.links:
        earlier = [start, *(x.after for x in links)]
        is_back = link.after in earlier and link.after != earlier[-1]
        links = links[: earlier.index(link.after)] if is_back else [*links, link]
    return Line(start).then(tuple(links), 0) if links and len(links) < len(line.links) else line
