"""Judges a link that claims something, under every reading that the student may fairly have meant."""

from dataclasses import replace

from derive.homework.judging import rounding
from derive.homework.judging.context import Context, ruling
from derive.homework.judging.links import Link
from derive.homework.judging.literals import is_numeric, literals
from derive.homework.judging.refuting import false_step
from derive.homework.judging.settings import at_setting, is_setting
from derive.homework.judging.trial import Trial
from derive.homework.verdicts import JudgedStep
from numeric.tree import Expr, Relation, substitute


def claimed(context: Context, link: Link) -> JudgedStep:
    step = _as_written(context, link)
    if step.verdict in ("proved", "holds") or not context.conditions.settings:
        return step
    # A step that still names the predictor has left its value behind, unless the same sentence sets it.
    near = {x.left for x in _conditions_beside(context, link)}
    named = set(link.equation.walk()) - near
    values = {x: value for x, value in context.conditions.settings.items() if x not in named}
    left, right = (at_setting(context.vocabulary, values, side) for side in link.sides)
    if not values or (left, right) == link.sides:
        return step
    there = _as_written(context, replace(link, left=left, right=right, others=()))
    is_meant = there.verdict in ("proved", "holds") or step.verdict == "wrong" or not near.isdisjoint(values)
    return there if is_meant else step


def _as_written(context: Context, link: Link) -> JudgedStep:
    trial = context.conditions.trial
    if _has_free_estimates(context, link):
        link = replace(
            link, left=context.vocabulary.freed(link.left), right=context.vocabulary.freed(link.right)
        )
    findings = [trial.test(*link.sides)]
    for other in [] if findings[0].is_right else _other_trials(context, link):
        findings.append(other.test(*link.sides))
        if findings[-1].is_right:
            break
    if not findings[-1].is_right:
        general = tuple(map(context.vocabulary.as_quantities, link.sides))
        others = [*link.others, *([general] if general != link.sides else [])]
        findings += [found for sides in others if (found := trial.test(*sides)).is_right]
    if findings[-1].state == "proved":
        return ruling("proved")
    if findings[-1].is_right:
        worked = _by_arithmetic(context, link) if any(map(is_numeric, link.sides)) else None
        return worked if worked and context.figures.given else ruling("holds")
    unsure = next((found for found in findings if found.state == "unknown"), None)
    return _by_arithmetic(context, link) or false_step(context, link, unsure or findings[0])


def _has_free_estimates(context: Context, link: Link) -> bool:
    """In the student's own criterion, until it has been minimized, b₀ and b₁ are variables."""
    is_own = link.is_of_criterion and "#" in getattr(link.head, "of", "")
    return is_own and not link.derivatives and not context.conditions.is_at_solution


def _other_trials(context: Context, link: Link) -> list[Trial]:
    conditions = context.conditions
    if link.is_at_solution:
        trials = [conditions.at_estimates()]
    else:
        trials = [] if link.derivatives else conditions.other_readings(*link.sides)
    equations = [x for x in _conditions_beside(context, link) if not is_setting(context.vocabulary, x)]
    return [*trials, conditions.with_conditions(equations)] if equations else trials


def _conditions_beside(context: Context, link: Link) -> list[Relation]:
    sentence = link.statement.formula.sentence
    nearby = [x for x in context.statements if x.role == "condition" and x.formula.sentence == sentence]
    return [equation for statement in nearby for equation in context.equations(statement)]


def _as_predictions(context: Context, link: Link) -> list[tuple[Expr, Expr]]:
    """Ŷ = 2 + 3(4) is the fitted line at one of the numbers in it."""
    model = context.vocabulary.course.model
    if link.left != model.fitted or not is_numeric(link.right) or len(model.variables) != 1:
        return []
    line, x = model.at_estimates(model.mean), model.variables[0].symbol
    return [(substitute(line, {x: value}), link.right) for value in dict.fromkeys(literals(link.right))]


def _by_arithmetic(context: Context, link: Link) -> JudgedStep | None:
    figures, chain = context.figures, link.chain
    if not (figures.has_data or figures.given or figures.stated or link.is_arithmetic):
        return None
    head = chain.members[0] if chain.members and chain.first_false is None else None
    for left, right in (link.sides, *link.others, *_as_predictions(context, link)):
        has_number = is_numeric(left) or is_numeric(right)
        if has_number and (figures.missing(left) or figures.missing(right)):
            continue
        if rounding.is_right(figures, left, right, head=head, loosely=link.is_approximate):
            if figures.has_data and not any(literals(left - right)):
                return ruling("holds", "true for this problem's data, though not for all")
            return ruling("proved")
    return None
