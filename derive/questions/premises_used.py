"""Which premises an answer rests on."""

from collections.abc import Iterator, Sequence

from derive.model import symbols as s
from derive.model.design import Design
from derive.prover.prover import Prover
from derive.questions.answering import Finding
from derive.questions.question import Question
from derive.questions.stated_premises import Stated
from derive.questions.typed_symbols import has_moment
from derive.rules.knowledge import Known
from derive.rules.normal_moments import BY_NORMALITY
from derive.scope.facts import Equation, Indicator, Meaning, NonNegative, Normal
from numeric.expression import tree
from numeric.expression.shapes import has_matrix
from numeric.expression.tree import Expr, Relation, Sym, equal


def premises_used(question: Question, findings: Sequence[Finding]) -> list[Relation]:
    """With the true model first. A counterexample obeys all the premises, so it has them all stated."""
    parts = [part for finding in findings if finding.derivation for part in finding.derivation.in_order()]
    facts = list(dict.fromkeys(fact for part in parts for fact in part.facts))
    unshown = [x.subject for x in findings if x.counterexample or not x.derivation]
    errors = question.scope.statistics | {s.ERROR.family}
    needs_model = any(has_moment(x) and not question.scope.reach(x).isdisjoint(errors) for x in unshown)
    prover = Prover()
    used = [
        stated
        for stated in question.premises
        if needs_model or (unshown and stated.is_own) or _is_used(question, stated, facts, prover)
    ]
    if isinstance(question.course, Design) and any(not x.is_own for x in used):
        # Only the model says what the effects and the errors are.
        used = [
            x for x in question.premises if x in used or x.statement.left == question.course.observation()
        ]
    is_whole = has_matrix(question.mentioned) or any(has_matrix(x.equation) for x in facts)
    statements = _in_matrices(used) if is_whole else [x.statement for x in used]
    if isinstance(design := question.course, Design) and design.observation() in (x.left for x in statements):
        statements[1:1] = _side_conditions(design)
    return sorted(dict.fromkeys(statements), key=lambda statement: statement.left not in (s.Y, s.RESPONSES))


def _side_conditions(design: Design) -> Iterator[Relation]:
    """They give μ and the effects their meaning, so they go wherever the model is stated."""
    for source in design.sources:
        weight = [] if design.is_balanced else [design.size(design.others(source))]
        for slot in design.centered_slots(source):
            yield equal(design.summed(tree.multiply([*weight, design.effect(source)]), (slot,)), 0)


def _is_used(question: Question, stated: Stated, facts: list[Known], prover: Prover) -> bool:
    """Whether a step quotes it, or quotes something that cannot be proved without it."""
    meant = stated.working.equations if stated.working else [stated.statement]
    if stated.statement.operator == "!=" or any(fact.stated in meant for fact in facts):
        return True
    if stated.is_own and stated.statement.left in (s.Y, s.RESPONSES) and _has_renamed(question):
        return True
    if question.is_conditional:
        return False
    if not stated.premises:
        own = (x.definition for x in question.scope.meanings if isinstance(x, Meaning))
        return any(x.symbol in stated.statement.walk() for x in own)
    first = stated.premises[0]
    if isinstance(first, Normal):
        return any(x.name in BY_NORMALITY or x.left == tree.Expectation(s.SSE**2) for x in facts)
    if isinstance(first, NonNegative):
        return question.criterion is not None or any(
            getattr(x, "operator", "=") != "=" for x in question.subjects
        )
    equations = [x.statement for x in stated.premises if isinstance(x, Equation)]
    if any(fact.equation == stated.statement or fact.stated in equations for fact in facts):
        return True
    is_about_data = isinstance(first, Equation | Indicator)
    fewer = question.scope.without(*stated.premises)
    said = {x.statement for x in question.premises if x.is_own}
    candidates = (x for x in facts if x.kind != "definition" and x.stated is None and x.equation not in said)
    open_to_it = (x for x in candidates if is_about_data or _has_errors(x.equation))
    lost = (x for x in open_to_it if not prover.prove(fewer, x.left, x.right))
    # What was found on the way, as a stationary variance is, follows from no default.
    return any(stated.is_own or prover.prove(question.scope, x.left, x.right) for x in lost)


def _has_renamed(question: Question) -> bool:
    """Only the stated model tells a reader that β̂₂ is the slope."""
    return not set(question.letters.renamed.values()).isdisjoint(question.scope.reach(question.mentioned))


def _has_errors(expr: Expr) -> bool:
    return has_moment(expr) or any(isinstance(x, Sym) and x.name == "epsilon" for x in expr.walk())


def _in_matrices(used: Sequence[Stated]) -> list[Relation]:
    """With the defaults as a question in matrices would state them."""
    defaults = {x.statement.left for x in used if not x.is_own}
    wholes: dict[Expr, Relation] = {
        s.Y: equal(s.RESPONSES, s.DESIGN * s.BETAS + s.ERRORS),
        tree.Expectation(s.ERROR): equal(tree.Expectation(s.ERRORS), tree.Filled("zeros", s.ERRORS.shape)),
    }
    spread = {tree.Variance(s.ERROR), tree.Covariance(s.ERROR, s.ERROR.at("j"))}
    if spread <= defaults:
        wholes |= dict.fromkeys(spread, equal(tree.Variance(s.ERRORS), s.SIGMA2 * s.IDENTITY))
    return [x.statement if x.is_own else wholes.get(x.statement.left, x.statement) for x in used]
