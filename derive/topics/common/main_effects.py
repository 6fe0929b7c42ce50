"""A factor beside its interaction with another factor is tested as its ANOVA main effect."""

from collections.abc import Iterable

from derive.document import listed
from derive.model.model import Model
from derive.model.terms import Term
from derive.steps.work import Work


def among(model: Model, terms: Iterable[Term]) -> list[str]:
    """The names of those terms that sit inside an interaction with a further factor."""
    return [
        term.name
        for term in terms
        if any(term.key < other.key and len(other.factors) > len(term.factors) for other in model.terms)
    ]


def explain(work: Work, names: list[str], subject: str) -> None:
    work.say(
        "Because {} also {} with another factor, the factors are in sum-to-zero coding. "
        "{} the ANOVA main effect, an average over the other factor's levels.",
        listed(list(names)),
        "interacts" if len(names) == 1 else "interact",
        subject,
    )
