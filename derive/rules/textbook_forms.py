"""How far a line is from the form in which a textbook would give a quantity."""

from derive.model import symbols as s
from derive.rules.brackets import expansions
from derive.rules.knowledge import Known, families
from derive.rules.polishing import polished
from derive.rules.rule import Link
from derive.rules.search import SIMPLIFY, Line, reach, settled
from derive.rules.strategy import EXPAND, Strategy
from derive.rules.summands import simplified, size
from derive.rules.summation import split_sum, write_out
from numeric.expression import tree
from numeric.expression.random_variables import is_stated
from numeric.expression.shapes import shape
from numeric.expression.tree import Derivative, Expr, Sym

UNFINISHED = 100
"""Counts against an answer that has a parameter inside a sum, or to which a rule still applies."""
_OF_THE_FIT = frozenset({s.FITS, s.RESIDUALS, s.ESTIMATES})
"""An answer brings these in only as a last resort."""


def has_standard_error(expr: Expr) -> bool:
    return any(isinstance(x, tree.Call) and x.name in ("s", "s2") for x in expr.walk())


def is_worked_out(expr: Expr) -> bool:
    is_open = any(isinstance(x, Derivative) or getattr(x, "name", "") == "rank" for x in expr.walk())
    return not is_open and not has_standard_error(expr)


class Judge:
    def __init__(self, strategy: Strategy, quantity: Expr, like: Expr | None = None) -> None:
        """An answer should keep to the symbols of `like`, if that has any."""
        self._strategy, self._knowledge, self._quantity = strategy, strategy.knowledge, quantity
        self._own = {fact.subject for fact in self._knowledge.facts if fact.is_own}
        self._wanted = families(like) | {Sym("n")} if like and families(like) else None

    def merit(self, line: Line) -> float | None:
        """The lower the better. None while anything is left to work out."""
        if not self._is_answer(line):
            return None
        strange = len(families(line.expr) - self._wanted) if self._wanted else 0
        only_unfolds = all(link.facts and all(x.is_own for x in link.facts) for link in line.links)
        strange += UNFINISHED // 8 * (only_unfolds and not self._own.isdisjoint(families(line.expr)))
        return size(line.expr) + self._faults(line.expr) + 8 * strange + 0.35 * line.cost

    def shortened(self, line: Line) -> Line:
        """After any multiplying out that makes something vanish. The search may have stopped short of it."""
        for expanded in expansions(line.expr, self._knowledge.is_random):
            further = settled(self._strategy, line.then((Link(EXPAND, line.expr, expanded),), 0))
            quotes = any(link.facts for link in further.links[len(line.links) :])
            if quotes and self._is_better(further, line):
                return self.shortened(further)
        return line

    def with_data_put_in(self, line: Line) -> Line:
        """The answer, worked out for what the user says that the data are: x_i = i, or X′X = [...]."""
        knowledge = self._knowledge
        given = {x for x in self._own if x in (s.X.family, s.Y.family)}
        written_out = {
            x
            for x in knowledge.facts
            if (x.stated or x.is_own) and (isinstance(x.right, tree.Grid) or x.left == s.DESIGN)
        }

        def is_open(expr: Expr) -> bool:
            reaches = map(knowledge.scope.reach, families(expr))
            rests_on_given = any(x & given and s.Y.family not in x - given for x in reaches)
            rests_on_given |= s.Y.family in given and not families(expr).isdisjoint(knowledge.scope.solutions)
            return rests_on_given or not written_out.isdisjoint(knowledge.facts_in(expr))

        def has_trend(expr: Expr) -> bool:
            """In a sum that may have a closed form."""
            sums = (families(x) for x in expr.walk() if isinstance(x, tree.Sum))
            return any(s.CASE_NUMBER.family in x and s.Y.family not in x for x in sums)

        def merit(further: Line) -> float | None:
            is_finished = not is_open(further.expr) and self._strategy.forced(further.expr) is None
            return size(further.expr) + further.cost + 20 * has_trend(further.expr) if is_finished else None

        is_wanted = is_open(line.expr) or has_trend(line.expr)
        found = reach(self._strategy, line.expr, merit, 600, good=20) if is_wanted else []
        return self._with_numbers_put_in(line.then(found[0].links, 0) if found and found[0].links else line)

    def _with_numbers_put_in(self, line: Line) -> Line:
        """As a number, if the premises give some that settle it."""
        stated = (x.stated.right for x in self._knowledge.facts if x.stated)
        if not families(line.expr) or not any(isinstance(x, tree.Num) and x.value for x in stated):
            return line
        if self._knowledge.scope.listed:
            return self._with_cases_put_in(line)
        found = reach(self._strategy, line.expr, lambda x: None if families(x.expr) else x.cost, 600)
        return line.then(found[0].links, 0) if found else line

    def _with_cases_put_in(self, line: Line) -> Line:
        """With every sum written out, if the premises give the value of each case."""
        knowledge, quoting, further = self._knowledge, self._strategy.quoting, line
        given = {y for x in knowledge.facts if x.stated for y in families(x.stated) if y.indices}

        def unfolds(fact: Known) -> bool:
            """Towards the given values. Where the responses are not given, only the corrected sums are."""
            own, reach = fact.subject, knowledge.scope.reach(fact.left)
            if own is None or own in (s.Y.family, s.ERROR.family) or fact.folds or fact.beside:
                return False
            if fact.kind != "definition":
                return fact.source is not None or (own.name == "h" and s.S_XX in families(fact.right))
            return s.Y.family in given or (own.name == "S" and not given.isdisjoint(reach))

        while link := (
            quoting(further.expr, lambda x: bool(x.stated or x.subject) and not families(x.right))
            or write_out.apply(further.expr, knowledge)
            or quoting(further.expr, unfolds)
        ):
            further = further.then((link,), 0)
        # Predictors that are not given are better left in their sums.
        is_done = not any(x in given or (x.name == "X" and x.indices) for x in families(further.expr))
        return further if is_done else line

    def _is_better(self, one: Line, other: Line) -> bool:
        is_finished = not self._wanted and self._faults(one.expr) <= self._faults(other.expr)
        return is_finished and size(polished(one.expr)) < size(polished(other.expr))

    def _is_answer(self, line: Line) -> bool:
        quantity, nodes = self._quantity, list(line.expr.walk())
        is_open = any(isinstance(x, tree.MOMENTS) and not self._is_unknown(x) for x in nodes)
        is_start = all(link.rule is SIMPLIFY for link in line.links) and size(line.expr) >= size(quantity)
        is_circular = simplified(quantity) in nodes and not isinstance(quantity, tree.MOMENTS)
        return is_worked_out(line.expr) and is_stated(line.expr) and not (is_open or is_start or is_circular)

    def _faults(self, expr: Expr) -> float:
        symbols = [x for x in expr.walk() if isinstance(x, Sym)]
        # The data are put in afterwards.
        faults = sum(
            6 * (x.family in self._own - {s.X.family} and x.shape[1] == "1") + 0.5 * (x.accent == "bar")
            for x in symbols
        )
        faults += 6 * sum(isinstance(x, tree.Call) and x.children[0] in self._own for x in expr.walk())
        faults += 12 * (sum(isinstance(x, tree.Entry) for x in expr.walk()) + (expr == s.ESTIMATES))
        faults += 12 * (shape(expr) == tree.SCALAR) * sum(isinstance(x, tree.Grid) for x in expr.walk())
        faults += 18 * len((families(expr) & _OF_THE_FIT) - self._knowledge.scope.reach(self._quantity))
        # A residual is not found by giving its definition.
        faults += 18 * (self._quantity == s.RESIDUAL and s.fitted(s.Y).family in families(expr))
        link = self._strategy.forced(expr)
        if isinstance(self._quantity, Derivative):
            # A derivative keeps its brackets, and so its parameters inside its sums.
            return faults + 2 * UNFINISHED * (link is not None and link.rule is not split_sum)
        summed = {x for node in expr.walk() if isinstance(node, tree.Sum) for x in families(node)}
        hides_parameter = any(x.name in ("beta", "b", "sigma") and not x.indices for x in summed)
        return faults + UNFINISHED * (hides_parameter + 2 * (link is not None))

    def _is_unknown(self, moment: Expr) -> bool:
        """Whether it is a moment of which the premises say nothing."""
        knowledge = self._knowledge
        variables = knowledge.scope.moments.families + knowledge.scope.in_matrices.moments.families
        is_plain = all(isinstance(x, Sym) and x.family in variables for x in moment.children)
        return is_plain and not any(
            x.fact.is_eager and knowledge.holds(x.fact) for x in knowledge.matches(moment)
        )
