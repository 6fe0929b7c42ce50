"""Decides a claim or finds a quantity, and verifies the derivation. Nothing is printed here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from derive.document import text
from derive.model import symbols as s
from derive.model.example_data import GENERATED
from derive.model.model import Model
from derive.model.setting import Setting
from derive.model.small_worlds import obedient_world
from derive.notation.plain import plain
from derive.prover.prover import Prover
from derive.questions.contradictions import require_consistent
from derive.questions.each_predictor import is_of_any_size
from derive.questions.expected_routes import (
    as_normal_equations,
    by_updating,
    least_squares,
    line_from_matrices,
)
from derive.questions.given_totals import from_totals
from derive.questions.question import Question
from derive.questions.rival_readings import Rival
from derive.questions.two_groups import by_groups
from derive.questions.typed_symbols import is_moment
from derive.questions.unattainable import NoData
from derive.questions.unclear import (
    require_clear,
    require_connected,
    require_definitions_used,
    require_formulas,
    require_random,
    require_signs,
)
from derive.rules import inequalities
from derive.rules.clearing_inverses import by_multiplying
from derive.rules.convexity import within_bounds
from derive.rules.derivation import Derivation
from derive.rules.deriver import Deriver
from derive.rules.eigenvalues import by_eigenvector
from derive.rules.entry_by_entry import with_rule_shown
from derive.rules.fingerprints import fingerprint
from derive.rules.first_order import from_derivative
from derive.rules.from_premises import from_a_premise
from derive.rules.knowledge import Known, definition, families
from derive.rules.lemmas.syllabus import quotable, writes_out_data
from derive.rules.minimizing import minimum, solved_together
from derive.rules.search import MOST_LINES
from derive.rules.stationarity import stationary
from derive.rules.summands import size
from derive.rules.written_out import gives_value, put_in
from derive.scope.facts import Equation, Indicator, NonNegative
from derive.scope.scope import Scope
from derive.steps.counterexample import Counterexample, Trial, tried
from derive.steps.verifier import VerificationError, Verifier
from derive.steps.vouching import vouch_for_all
from numeric.errors import InputError
from numeric.expression import tree
from numeric.expression.shapes import shape
from numeric.expression.tree import SCALAR, Expr, Relation

_Way = Callable[[Deriver, Expr, Expr], Derivation | None]
_FEW_LINES = 300
_FEW_WORLDS, _MANY_WORLDS = 6, 72


@dataclass(frozen=True)
class Finding:
    """What became of one claim or quantity."""

    subject: Expr
    derivation: Derivation | None = None
    """Of the subject. For a false claim, of what its left side really is."""
    counterexample: Counterexample | None = None
    is_proved: bool = False
    """The prover shows it, with or without a derivation."""
    agreements: int = 0
    proviso: Rival | None = None
    """Another reading, under which a false claim holds."""


class Answerer:
    def __init__(self, question: Question, numbers: Setting | None, is_full: bool) -> None:
        """Steps are confirmed on the user's data, or on made-up cases if premises restrict the data."""
        self.question, self.scope, self._is_full = question, question.scope, is_full
        stated = (x for premise in question.premises if premise.is_own for x in premise.premises)
        self._is_restricted = any(isinstance(x, Equation | Indicator | NonNegative) for x in stated)
        has_rows = numbers is not None and question.problem.table is not None and bool(numbers.values)
        self._data = numbers if has_rows and not self._is_restricted else None
        self._prover, self.checked_on = Prover(), GENERATED
        self._drawn: dict[object, Setting | None] = {}
        self._parts: dict[Known, Derivation] = {}
        """Results that were derived beforehand, for whichever answer quotes them."""
        self._lines_of_minimum: set[Relation] = set()
        self.faults: list[VerificationError] = []
        """Why derivations that were found could not be printed."""
        self.deriver = Deriver(self.scope, question.course, question.mentioned, self._allowed(), self._prover)

    def findings(self) -> list[Finding]:
        question = self.question
        require_definitions_used(question)
        require_consistent(question, tree.Listing(question.subjects))
        is_written_out = any(map(writes_out_data, self.scope.equations))
        worlds = chain(self._worlds(_FEW_WORLDS * is_written_out, least=6), self._worlds(_MANY_WORLDS))
        if self._is_restricted and next(worlds, None) is None:
            raise NoData
        for dates in question.stationary:
            self.deriver, parts = stationary(self.deriver, dates)
            self.scope, self._parts = self.deriver.scope, self._parts | parts
        if at_extreme := self._from_derivatives():
            return at_extreme
        found = [self._solve()] if question.unknowns else []
        if not all(finding.derivation for finding in found):
            return found
        rest = (x for x in question.subjects if x not in question.unknowns)
        after_minimum = max(self.deriver.budget.lines, MOST_LINES / 2) if found else MOST_LINES
        for subject in rest:
            self.deriver.budget.lines = after_minimum
            found.append(self._prove(subject) if isinstance(subject, Relation) else self._find(subject))
            self._remember(found[-1])
        return found

    def _from_derivatives(self) -> list[Finding]:
        """If each claim only says that a derivative is zero, the unknowns need not be solved for."""
        question, found = self.question, []
        own = (x.statement for x in question.premises if x.is_own)
        if (
            not question.criterion
            or question.constraints
            or families(tree.Listing((*own,))) & {*question.unknowns}
        ):
            return []
        for claim in question.subjects:
            if not isinstance(claim, Relation) or claim.operator != "=" or claim.left in question.unknowns:
                return []
            self.deriver.budget.lines = MOST_LINES
            criterion, is_maximum = question.criterion.symbol, question.typed.is_maximum
            derivation = from_derivative(self.deriver, criterion, question.unknowns, claim, is_maximum)
            found.append(Finding(claim, self._verified(derivation), is_proved=True))
        return found if all(x.derivation for x in found) else []

    def _remember(self, finding: Finding) -> None:
        """A moment that has been found may be quoted in the parts that follow."""
        results = finding.derivation.equations if finding.derivation and not finding.counterexample else []
        later = self.question.subjects[self.question.subjects.index(finding.subject) + 1 :]
        asked = {x.left if isinstance(x, Relation) else x for x in later}
        if finding.derivation and any(x.left in asked for x in finding.derivation.facts):
            # A part may not rest on one that quoted its answer.
            return
        for result in (x for x in results if x.operator == "=" and isinstance(x.left, tree.MOMENTS)):
            if len(self.question.subjects) > 1 and not any(map(is_moment, result.right.walk())):
                name = text("{} from above", result.left)
                fact = Known(result.left, result.right, kind="result", name=name, is_eager=True)
                self.deriver = self.deriver.within(self.scope, fact)

    def _allowed(self) -> list[Known]:
        found: list[Known] = []
        for statement in self.question.quotable:
            if not self._prover.prove(self.scope, *statement.children):
                fault = (
                    "is false" if self._tried(statement, _FEW_WORLDS).counterexample else "cannot be proved"
                )
                raise InputError(f"--using gives {plain(statement)}, which {fault} under the premises.")
            found += (replace(x, kind="result") for x in quotable(statement, ()))
        return found

    def _worlds(self, count: int, least: int = 0) -> Iterator[Setting]:
        """Worlds that obey equations take a search to find, so fewer are tried and each is kept."""
        question, tries = self.question, min(count, _MANY_WORLDS // 4) if self._is_restricted else count
        rows = question.letters.last_cases.count if not least or question.letters.has_trend else 0
        for attempt in range(tries):
            if (key := (self.scope, attempt, least)) not in self._drawn:
                self._drawn[key] = obedient_world(
                    self.scope, question.course, question.mentioned, attempt, least, rows
                )
            yield from filter(None, [self._drawn[key]])

    def _tried(self, claim: Relation, count: int) -> Trial:
        """Worlds are not drawn to obey a premise with ≠ or about n, so those that fail it are left out."""
        stated = (x.statement for x in self.question.premises if x.is_own)
        unsought = [x for x in stated if x.operator == "!=" or (x.operator == "=" and x.left == s.N)]

        def obeys(setting: Setting) -> bool:
            trials = ((x, tried(tree.equal(*x.children), self.scope, [setting])) for x in unsought)
            return not any(y.counterexample if x.operator == "=" else y.agreements for x, y in trials)

        return tried(claim, self.scope, filter(obeys, self._worlds(count)))

    def _verified(self, derivation: Derivation | None) -> Derivation | None:
        """It must be confirmed in one world in which every line is defined."""
        if derivation is None:
            return None
        quoted = (self._parts[x] for x in derivation.facts if x in self._parts)
        derivation = replace(
            derivation, rests_on=(*self._workings(derivation), *quoted, *derivation.rests_on)
        )
        if self._is_full:
            self.deriver.budget.lines = math.inf
            derivation = self.deriver.in_full(derivation)
        faults = []
        worlds = self._worlds(
            12, 6 if not isinstance(self.question.course, Model) else self.question.course.p + 4
        )
        for setting in (x for group in ([self._data] if self._data else [], worlds) for x in group):
            verifier = Verifier(setting, self._prover)
            try:
                vouch_for_all(verifier, derivation)
            except VerificationError as error:
                faults.append(error)
                if str(error).startswith("no proof") or len(faults) > 4:
                    break
            else:
                if faults and self._is_refuted(derivation):
                    break
                self.checked_on = setting.checked_on
                return derivation
        self.faults += faults[:1]
        return None

    def _workings(self, derivation: Derivation) -> list[Derivation]:
        """Those of the premises whose equations it uses."""
        facts = [x for part in derivation.in_order() for x in part.facts]
        used = {x.stated for x in facts}
        needs_variance = any(isinstance(x.left, tree.Variance) for x in facts)
        workings = (x.working for x in self.question.premises if x.working and x.premises)
        return [
            working
            for working in workings
            if working.stages != derivation.stages
            and any(
                x in used or (needs_variance and isinstance(x.left, tree.Variance)) for x in working.equations
            )
        ]

    def _is_refuted(self, derivation: Derivation) -> bool:
        """A world in which unknown covariances are zero may confirm what another has refuted."""
        results = (x for x in derivation.equations if isinstance(x.left, tree.MOMENTS))
        return any(self._tried(x, _FEW_WORLDS).counterexample for x in results)

    def _solve(self) -> Finding:
        """From then on the unknowns have their solutions."""
        question, self.deriver.budget.lines = self.question, MOST_LINES
        unknowns, equations = question.unknowns, question.constraints
        if question.criterion:
            require_random(self.scope, question.criterion.body)
            require_signs(self.scope, question.criterion.body, unknowns)
            found = minimum(
                self.deriver, question.criterion.symbol, unknowns, equations, question.typed.is_maximum
            )
        else:
            found = solved_together(self.deriver, unknowns, equations)
        if found and question.criterion:
            found = replace(found, derivation=within_bounds(found.derivation, found.solutions, self.scope))
        workings = (x.working for x in question.premises if x.working and not x.premises)
        for working in workings if found else ():
            assert found
            # Its equations are constraints, so they hold where the unknowns have their solutions.
            last = replace(working.stages[-1], scope=found.scope)
            earlier = replace(working, stages=(*working.stages[:-1], last)), *found.derivation.rests_on
            found = replace(found, derivation=replace(found.derivation, rests_on=earlier))
        derivation = self._verified(found.derivation if found else None)
        if found and derivation:
            self._lines_of_minimum = {x.statement for stage in derivation.stages for x in stage.inferences}
            self.scope = found.scope
            solved = (
                definition(*x, "found above", is_given=True, is_own=True) for x in found.solutions.items()
            )
            self.deriver = self.deriver.within(self.scope, *solved)
        return Finding(tree.Listing(unknowns), derivation)

    def _find(self, quantity: Expr) -> Finding:
        require_random(self.scope, quantity)
        require_formulas(self.question, quantity)
        if in_general := self._in_general_first(quantity):
            return Finding(quantity, in_general)
        require_connected(self.question, quantity)
        if in_groups := self._verified(by_groups(self.question.lets, self.deriver, quantity)):
            return Finding(quantity, in_groups)
        found = (
            least_squares(self.deriver, quantity)
            or line_from_matrices(self.deriver, quantity)
            or by_updating(self.question.lets, self.deriver, quantity)
            or self.deriver.find(quantity)
        )
        found = self._in_terms_of_p(quantity, found) or from_totals(self.deriver, quantity, found) or found
        if found and found.facts and fingerprint(found.equations[0].right) == fingerprint(quantity):
            # It has only gone round in a circle.
            found = None
        stated = [fact for fact in found.facts if fact.stated] if found else []
        is_written_out = self.scope.listed or any(
            isinstance(x.right, tree.Grid) or x.left == s.DESIGN for x in stated
        )
        if found and stated and not is_written_out:
            # An equation that does not shorten the result would only clutter its derivation.
            equations = (x for own in self.question.premises if own.is_own for x in own.premises[:1])
            fewer = self.scope.without(*(x for x in equations if isinstance(x, Equation)))
            general = self.deriver.within(fewer).find(quantity, _FEW_LINES)
            found = min(filter(None, (general, found)), key=lambda x: _length(x.equations[0].right))
        return Finding(quantity, self._verified(found))

    def _in_terms_of_p(self, quantity: Expr, found: Derivation | None) -> Derivation | None:
        """In place of one that counts the default model's coefficients, where the question names no model."""
        question, count = self.question, tree.as_expr(self.question.problem.model.p)
        is_counted = found and any(count in x.right.walk() for x in found.facts if not (x.is_own or x.stated))
        if not is_counted or question.problem.has_numbers or not is_of_any_size(question.letters.usage.parts):
            return None
        sizes = (x for x in self.scope.premises if isinstance(x, Equation) and x.statement.left == s.P)
        general = self.deriver.within(self.scope.without(*sizes), mentioned=[s.P]).find(quantity, _FEW_LINES)
        return general if general and s.P in families(general.result) else None

    def _in_general_first(self, quantity: Expr) -> Derivation | None:
        """A moment is found for any data, and the values that are given then go in."""
        question = self.question
        has_matrices = any(map(writes_out_data, self.scope.equations))
        values = [x for x in question.premises if x.is_own and gives_value(self.scope, x.statement)]
        if not values or self.scope.listed or question.unknowns:
            return None
        if not any(isinstance(x, tree.MOMENTS) for x in quantity.walk()):
            return self._verified(put_in(self.deriver, quantity)) if has_matrices else None
        general = copy(self)
        general.question = replace(question, premises=tuple(x for x in question.premises if x not in values))
        general.scope = self.scope.without(*(x for stated in values for x in stated.premises))
        general.deriver = self.deriver.within(general.scope)
        if not (formula := general._find(quantity).derivation):
            return None
        self.deriver.budget.lines = MOST_LINES
        value = self._verified(put_in(self.deriver, formula.equations[0].right))
        found = formula.then(value) if value else formula
        # What the formula still holds may follow from the values by a longer way.
        is_open = not has_matrices and s.X.family in {
            x.but(label="") for x in self.scope.reach(found.result.children[1])
        }
        return None if is_open and any(x.statement.left != s.N for x in values) else found

    def _prove(self, claim: Relation) -> Finding:
        left, right = claim.children
        if claim.operator != "=" and shape(left) != SCALAR:
            raise InputError("An inequality is between numbers. For matrices, compare a′Aa for a vector a.")
        require_formulas(self.question, claim)
        if claim.operator == "=" and any(map(writes_out_data, self.scope.equations)):
            found = self._in_general_first(left)
            if found and self._prover.prove(self.scope, found.equations[0].right, right):
                return Finding(claim, found, is_proved=True)
        is_proved = claim.operator == "=" and self._prover.prove(self.scope, left, right) is not None
        trial = Trial() if is_proved else self._tried(claim, 2 if self._is_restricted else _FEW_WORLDS)
        if trial.counterexample is None:
            if derivation := self._verified(self._derived(claim, is_proved)):
                return Finding(claim, derivation, is_proved=True)
            trial = self._tried(claim, _FEW_WORLDS if is_proved else _MANY_WORLDS)
        if trial.counterexample is None or is_proved:
            # Where the prover and the data disagree, neither is believed.
            return Finding(
                claim, is_proved=is_proved and not trial.counterexample, agreements=trial.agreements
            )
        proviso = require_clear(self.question, claim, _holds)
        truth = self.deriver.find(left, 400, like=right) if claim.operator == "=" else None
        truth = self._verified(truth if truth and _is_news(truth, claim) else None)
        return Finding(claim, truth, trial.counterexample, proviso=proviso)

    def solved_scope(self) -> Scope | None:
        """In which the unknowns have their solutions, if they are found."""
        return self.scope if self._solve().derivation else None

    def refutes(self, claim: Expr) -> bool:
        return isinstance(claim, Relation) and bool(self._tried(claim, _FEW_WORLDS).counterexample)

    def survives(self, claim: Relation) -> bool:
        """Whether it is proved, or holds on all the data that are tried."""
        if self.question.unknowns and not self.solved_scope():
            return False
        if claim.operator == "=" and self._prover.prove(self.scope, *claim.children):
            return True
        trial = self._tried(claim, _FEW_WORLDS if claim.operator == "=" else _MANY_WORLDS)
        return trial.counterexample is None and trial.agreements > 0

    def _derived(self, claim: Relation, is_proved: bool) -> Derivation | None:
        if of_matrix := by_eigenvector(self.deriver, claim, _shown):
            return of_matrix
        if claim.operator != "=":
            return inequalities.shown(self.deriver, claim)
        for working in (x.working for x in self.question.premises if x.working):
            if claim in working.equations:
                return replace(working, result=claim, name=())
        deriver = self._with_needed_premises(claim) if is_proved else self.deriver
        # The long search comes last, since it is slow to give up.
        quick: list[_Way] = (
            [
                as_normal_equations,
                partial(by_updating, () if self.question.quotable else self.question.lets),
                partial(Deriver.prove, is_short=True),
            ]
            if is_proved
            else []
        )
        if self.question.criterion and is_proved:
            # The minimum was the work, so what the course knows may be quoted.
            quick.insert(0, partial(Deriver.prove, banned=set(), is_short=True))
        ways: list[_Way] = [*quick, by_multiplying, from_a_premise, Deriver.prove]
        if is_proved and all(any(map(is_moment, x.walk())) for x in claim.children):
            ways.append(_quoting_anything)
        found = next(filter(None, (way(deriver, claim.left, claim.right) for way in ways)), None)
        if found is None:
            return None
        rules = [x.rule for stage in found.stages for x in stage.inferences]
        is_rule = (
            isinstance(claim.left, tree.Inverse)
            and rules == ["use a lemma"]
            and found.facts[0] not in deriver.knowledge.facts
        )
        if is_rule or rules == ["inverse of a product"] or (rules == ["transpose"] and _turns_inverse(claim)):
            # The claim is that rule, which is shown by multiplying.
            found = by_multiplying(deriver, claim.left, claim.right) or found
        if own := self._verified(with_rule_shown(self.scope, found)):
            return own
        steps = [x.statement for stage in found.stages for x in stage.inferences]
        if claim.left in self.question.unknowns and (steps == [claim] or claim in self._lines_of_minimum):
            # The minimum has had this very line.
            return replace(found, stages=())
        only_defines_b = len(steps) == 1 and [x.left for x in found.facts] == [s.ESTIMATES]
        return (least_squares(self.deriver, s.ESTIMATES) if only_defines_b else None) or found

    def _with_needed_premises(self, claim: Relation) -> Deriver:
        """An equation that the claim can do without would only clutter its proof."""
        scope = self.scope
        for stated in (x for x in self.question.premises if x.is_own and x.premises):
            fewer = scope.without(*stated.premises)
            if isinstance(stated.premises[0], Equation) and self._prover.prove(fewer, *claim.children):
                scope = fewer
        return self.deriver if scope is self.scope else self.deriver.within(scope)


def _turns_inverse(claim: Relation) -> bool:
    return {tuple(map(type, (x, *x.children))) for x in claim.children} == {
        (tree.Transpose, tree.Inverse),
        (tree.Inverse, tree.Transpose),
    }


def _quoting_anything(deriver: Deriver, left: Expr, right: Expr) -> Derivation | None:
    """In E(MSE/Sxx) = Var(b₁) the right side is not what is asked, so its formula may be quoted."""
    deriver.budget.lines = max(deriver.budget.lines, _FEW_LINES)
    return deriver.prove(left, right, set(), is_short=True)


def _shown(deriver: Deriver, claim: Relation) -> Derivation | None:
    if claim.operator != "=":
        return inequalities.shown(deriver, claim)
    return deriver.prove(claim.left, claim.right, set())


def _length(answer: Expr) -> tuple[int, int]:
    """A number is the shortest, and is better than a letter."""
    return size(answer) if families(answer) else 0, len(families(answer))


def _holds(question: Question, claim: Relation) -> bool:
    return Answerer(question, None, is_full=False).survives(claim)


def _is_news(derivation: Derivation, claim: Relation) -> bool:
    """Whether it does more than unfold or reorder the left side, and ends in something like a right side."""
    rules = {step.rule for stage in derivation.stages for step in stage.inferences}
    is_idle = rules <= {"use a definition", "number's transpose", "expand", "transpose", "school algebra"}
    is_idle |= rules <= {"use a definition", "split a sum", "school algebra"}
    is_same_kind = _depth(derivation.result) <= max(_depth(claim.right), 1)
    return not is_idle and is_same_kind and size(derivation.result) <= 2 * size(claim) + 8


def _depth(expr: Expr) -> int:
    """Of sums within sums."""
    return isinstance(expr, tree.Sum) + max(map(_depth, expr.children), default=0)
