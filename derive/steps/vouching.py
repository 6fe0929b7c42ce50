"""Verifies a derivation that the rules found, and writes it on a page."""

from collections.abc import Sequence
from functools import lru_cache

from derive.document import Text
from derive.prover.justification import Justifier
from derive.prover.nonnegativity import NOT_NEGATIVE, POSITIVE, Signs
from derive.rules.derivation import Derivation, Inference
from derive.scope.scope import Scope
from derive.steps.page import Page
from derive.steps.verifier import Verifier
from numeric.expression.tree import Expr, Relation, equal

_justifier = lru_cache(maxsize=64)(Justifier)


def vouch(verifier: Verifier, scope: Scope, step: Inference) -> None:
    """The prover must show the step from what its reason names, and the data must agree."""

    def follows() -> bool:
        if step.evidence is None:
            least = NOT_NEGATIVE if "=" in step.statement.operator else POSITIVE
            return Signs(scope).of(step.statement.left) >= least
        granted = [x for x in step.facts if x.is_given or verifier.proves(scope, x.equation)]
        return _justifier(scope).follows(*step.evidence, granted)

    verifier.require(scope, step.statement, follows)


def vouch_for_all(verifier: Verifier, derivation: Derivation) -> None:
    for stage in (stage for part in derivation.in_order() for stage in part.stages):
        for step in stage.inferences:
            vouch(verifier, stage.scope, step)


def title(derivation: Derivation) -> Text:
    """Its name with a capital, or else its result."""
    first, *rest = derivation.name or (derivation.result,)
    return (first[0].upper() + first[1:] if isinstance(first, str) else first, *rest)


def quoted(step: Inference) -> list[Expr]:
    """The equations that it uses, either way round."""
    return [equal(*sides) for x in step.facts for sides in ((x.left, x.right), (x.right, x.left))]


def write(page: Page, derivation: Derivation, boxed: Sequence[Relation] = ()) -> None:
    """Its own stages, which must have been vouched for. A stage that ends in one of `boxed` gets a box."""
    for stage in derivation.stages:
        carries_on = stage is not derivation.stages[0] and not stage.lead
        if stage.lead:
            page.say("{}", stage.lead)
        for at, step in enumerate(stage.inferences):
            may_continue = step.rule == "sign" or ((at > 0 or carries_on) and step.rule != "solve")
            continues = may_continue and page.ends_with(step.statement.left)
            page.rest_on(*quoted(step))
            page.line(step.statement, step.reason, "proved", continues=continues, rule=step.rule)
        if stage.inferences and any(x.right == stage.inferences[-1].statement.right for x in boxed):
            page.box()
