"""From the links that a search found to the lines that a teacher would write."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from derive.document import Text, listed, text
from derive.notation.plain import look_alike
from derive.rules.brackets import multiplied_out
from derive.rules.derivation import Inference, Stage
from derive.rules.knowledge import Known
from derive.rules.rule import Link
from derive.rules.school_algebra import algebra_reason
from derive.rules.search import SIMPLIFY, Route
from derive.rules.summands import is_identity, simplified, size, summands
from derive.scope.scope import Scope
from numeric.expression import tree
from numeric.expression.tree import Expr, Relation, equal

_ONE_THOUGHT = (
    {"sum of a constant", "constant factor", "split a sum"},
    {"constant in E", "E is linear"},
    {"constant in Var", "scale in Var"},
    {"constant in Var", "variance of a sum", "Cov is bilinear"},
    {"constant in Var", "variance of Ay"},
    {"trace is linear", "trace"},
    {"cancel an inverse"},
    {"transpose"},
    {"logarithm"},
    {"entry"},
)
"""Two steps in a row whose rules are in one of these sets share a line."""
_COVERING = {"split a sum", "E is linear", "variance of a sum", "Cov is bilinear", "variance of Ay"}
"""The reasons of these rules also explain a small step that follows them."""
_READS_BACKWARDS = {
    "use a definition", "use a lemma", "use a premise", "use a result", "constant factor", "split a sum",
    "expand", "transpose", "inverse of a product", "definition of Var", "logarithm", "rotate a trace",
    "number's transpose", "inner product",
}  # fmt: skip
_DEFINITION = "definition of "
_COLLECTING = ("collect terms",)
_MOST_GROWTH, _LONG_LINE = 5, 36


def _names(facts: Sequence[Known]) -> Text:
    kinds = Counter(common for common, _ in {(x.common_name, x.name) for x in facts} if common)
    names = list(dict.fromkeys((x.common_name,) if kinds[x.common_name] > 1 else x.name for x in facts))
    defined = [name[1] for name in names if name[0] == _DEFINITION]
    if len(defined) > 1:
        names = [text("definitions of {}", listed(list(defined))), *(x for x in names if x[0] != _DEFINITION)]
    return text("; ".join(["{}"] * len(names)), *names) if names else ()


def _reason(link: Link, is_backwards: bool = False) -> Text:
    if link.rule is SIMPLIFY and not is_backwards:
        return (algebra_reason(link.before, link.after),)
    own, names = (is_backwards and link.rule.backwards) or link.rule.reason, _names(link.facts)
    if not own:
        return names
    return text("{}, so {}", names, own) if names else text(own, *link.parts)


def _inference(link: Link, after: Expr) -> Inference:
    rule = link.rule.name if link.rule.reason else f"use a {link.facts[0].kind}"
    statement = equal(link.before, after)
    # A result that is quoted as its formula need not be printed twice on one line.
    is_verbatim = [x.name for x in link.facts if x.kind == "lemma"] == [text("{}", statement)]
    reason = ("a standard result",) if is_verbatim else _reason(link)
    return Inference(statement, rule, reason, (link.before, link.template, after), link.facts)


def _ending_in(step: Inference, end: Expr) -> Inference:
    assert step.evidence
    return replace(step, statement=equal(step.statement.left, end), evidence=(*step.evidence[:2], end))


def rearranged(before: Expr, after: Expr) -> list[Inference]:
    """School algebra: one step, or two where much that is multiplied out then cancels."""
    kept = set(simplified(after).walk()) - {simplified(after)}
    opened = multiplied_out(simplified(before), lambda bracket: bracket not in kept)
    old, most, new = len(summands(before)), len(tree.terms_of(opened)), len(summands(after))
    if most <= old or most < new + 2:
        return [_by_algebra(before, after, algebra_reason(before, after))]
    return [
        _by_algebra(before, opened, "multiply out"),
        _by_algebra(opened, after, algebra_reason(opened, after)),
    ]


def _by_algebra(before: Expr, after: Expr, reason: str) -> Inference:
    return Inference(equal(before, after), "school algebra", (reason,), (before, after, after))


def _joined(earlier: Inference, link: Link) -> Inference | None:
    """One line for two small steps, where a teacher would write one."""
    if link.cancels and not (earlier.rule == link.rule.name == "cancel an inverse"):
        return None
    later = _inference(replace(link, before=earlier.statement.left), link.after)
    if any({earlier.rule, link.rule.name} <= rules for rules in _ONE_THOUGHT):
        if link.rule.is_idea:
            return later
        is_covered = earlier.rule in _COVERING or later.reason[0] in earlier.reason
        return replace(
            later,
            rule=earlier.rule,
            reason=earlier.reason if is_covered else text("{}; {}", earlier.reason, later.reason),
        )
    drops_primes = link.facts and all(isinstance(x.left, tree.Transpose) for x in link.facts)
    if earlier.rule == "transpose" and drops_primes:
        return replace(later, rule=earlier.rule, reason=text("transpose; {}", later.reason))
    is_moment = earlier.facts and all(isinstance(x.left, tree.MOMENTS) for x in earlier.facts)
    if link.rule.name == "constant factor" and (is_moment or earlier.rule == "chain rule"):
        return _ending_in(earlier, link.after)
    if link.rule.name == "derivative of a sum" and earlier.rule == "use a definition":
        return replace(
            _ending_in(earlier, link.after),
            rule=later.rule,
            reason=text("{}; {}", earlier.reason, later.reason),
        )
    return None


def chain(links: Sequence[Link], end: Expr | None = None) -> list[Inference]:
    """The links as lines. With `end`, which differs by school algebra, the last line is that."""
    steps: list[Inference] = []
    start = links[0].before if links else end
    for link in links:
        link = replace(link, before=steps[-1].statement.right if steps else links[0].before)
        if link.rule is SIMPLIFY and size(link.before) - size(link.after) < 3:
            continue
        if steps and steps[-1].reason == _COLLECTING and size(link.before) > _LONG_LINE:
            # So long a line is not written again for so little.
            step = _inference(replace(link, before=steps.pop().statement.left), link.after)
            steps.append(replace(step, reason=text("{}; collect terms", step.reason)))
            continue
        if steps and (joined := _joined(steps[-1], link)):
            steps[-1] = joined
        elif not look_alike(link.before, link.after):
            shown = link.written if link.cancels and link.rule is not SIMPLIFY else link.after
            steps.append(_inference(link, shown))
            steps += [_inference(Link(SIMPLIFY, shown, shown), link.after)] * (shown != link.after)
    if end is None or start is None:
        return steps
    last = steps[-1].statement.right if steps else start
    is_short_tidying = bool(steps) and steps[-1].rule == "simplify" and size(steps[-1].statement.left) < 16
    if steps and _is_cosmetic(last, end):
        return [*steps[:-1], _ending_in(steps[-1], end)]
    if is_short_tidying:
        return [*steps[:-1], *rearranged(steps[-1].statement.left, end)]
    return steps if look_alike(last, end) else [*steps, *rearranged(last, end)]


def _is_cosmetic(one: Expr, other: Expr) -> bool:
    """The same terms and factors, perhaps in another order."""

    def leaves(expr: Expr) -> list[str]:
        found = (x for x in expr.walk() if not x.children and x != tree.ONE)
        return sorted(repr(x.at() if isinstance(x, tree.Sym) else x) for x in found)

    return simplified(one) == simplified(other) or (
        leaves(one) == leaves(other) and len(tree.terms_of(one)) == len(tree.terms_of(other))
    )


def _reads_backwards(steps: Sequence[Inference]) -> bool:
    """Whether each step could be thought of by someone who is going the other way."""
    conjures = any(_removes_something(x) for step in steps for x in step.facts)
    return len(steps) <= 3 and not conjures and all(step.rule in _READS_BACKWARDS for step in steps)


def _removes_something(fact: Known) -> bool:
    """As Σe = 0 and HX = X do. Read backwards, it would bring that in from nowhere."""
    is_neutral = fact.right == tree.ZERO or is_identity(fact.right)
    return is_neutral or (fact.is_eager and fact.right in tree.factors_of(fact.left))


def _backwards(links: Sequence[Link]) -> list[Inference]:
    reasons = {link.rule.name: _reason(link, True) for link in links if not link.facts}
    return [
        replace(
            step,
            statement=Relation(step.statement.right, "=", step.statement.left),
            reason=step.reason if step.facts else reasons.get(step.rule, step.reason),
        )
        for step in reversed(chain(links))
    ]


def stages(scope: Scope, left: Expr, right: Expr, route: Route) -> tuple[Stage, ...]:
    """One chain where that reads well, and else each side worked out on its own."""
    sides = [(left, route.left.links), (right, route.right.links)]
    for (start, forward), (finish, backward) in (sides, sides[::-1]):
        tail = _backwards(backward)
        end = tail[0].statement.left if tail else finish
        # School algebra that makes a line much longer is a leap, though it is easy the other way round.
        swells = bool(tail) and size(end) > size(forward[-1].after if forward else start) + _MOST_GROWTH
        if _reads_backwards(chain(backward)) and not swells:
            head = chain(forward or [Link(SIMPLIFY, start, start, is_final=True)], end)
            lead = () if start == left else text("Start from the right side.")
            return (Stage(scope, lead, (*head, *tail) or tuple(rearranged(left, right))),)
    common = min(route.left.expr, route.right.expr, key=size)
    return (
        Stage(scope, text("On the one hand,"), tuple(chain(route.left.links, common))),
        Stage(scope, text("On the other hand,"), tuple(chain(route.right.links, common))),
    )
