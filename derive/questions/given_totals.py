"""With Σx, Σx² and the like given, a line's summaries are worked out in turn, and then what is asked."""

from derive.model import symbols as s
from derive.model.model import Model
from derive.rules.derivation import Derivation
from derive.rules.deriver import Deriver
from derive.rules.knowledge import families
from derive.rules.search import MOST_LINES
from derive.rules.side_results import SideResults
from derive.scope.facts import Equation
from numeric.expression import tree
from numeric.expression.tree import Expr

_FEW_LINES = 60


def from_totals(deriver: Deriver, quantity: Expr, general: Derivation | None) -> Derivation | None:
    """None unless it comes to a number where `general` has not."""
    model, scope = deriver.model, deriver.scope
    stated = (x.statement for x in scope.premises if isinstance(x, Equation) and x.source != "custom")
    totals = (x.left for x in stated if isinstance(x.left, tree.Sum) and not families(x.right))
    has_totals = sum(families(x) <= {s.X.family, s.Y.family, s.N} for x in totals) > 1
    if not (has_totals and isinstance(model, Model) and model.is_simple) or _is_number(general):
        return None
    inner, parts = deriver, SideResults()
    means, sums = map(s.mean_of, (s.X, s.Y)), (s.S_XX, s.S_XY, s.S_YY)
    for summary in (*means, *sums, *model.estimates[::-1], quantity):
        inner.budget.lines = MOST_LINES
        found = inner.find(summary, _FEW_LINES, may_quote=True)
        if found and _is_number(found):
            if summary == quantity:
                return parts.under(found)
            inner = inner.within(scope, parts.noted(found))
    return None


def _is_number(derivation: Derivation | None) -> bool:
    return derivation is not None and not families(derivation.equations[0].right)
