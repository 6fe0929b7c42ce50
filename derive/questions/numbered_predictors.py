"""With no --model, a question that numbers its predictors, as in SSR(X₂ | X₁) or r₁₂, is about their fit."""

import re

from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import stem, symbols_in
from numeric.expression.tree import Sym

_OF_PAIR = re.compile("[1-9],?[1-9y]|y,?[1-9]")
_OF_CASE = re.compile("i,?[1-9]|[1-9],?i")


def model_of_numbered(parts: Parts) -> str:
    """Its formula, or else "". A question that has its own model or criterion may mean a shorter fit."""
    if parts.criteria or any(getattr(x.sides[0], "name", "") in ("y", "Y") for x in parts.premises):
        return ""
    own = {stem(defined_by(x)) for x in parts.lets}
    symbols = [x for x in symbols_in(*parts.nodes()) if stem(x) not in own]
    estimates = _numbers([x for x in symbols if (x.name, x.accent) in (("b", ""), ("beta", "hat"))]) - {"0"}
    numbers = _numbers([x for x in symbols if _names_predictors(x)])
    is_of_fit = any(x.name in ("e", "R") or x.accent == "hat" or x.name[:2] in ("SS", "MS") for x in symbols)
    columns = _numbers([x for x in symbols if x.name in "xX" and (x.accent or _OF_CASE.fullmatch(x.label))])
    if estimates - {"1"} or (is_of_fit and not estimates):
        numbers |= columns
    if not (estimates or is_of_fit) or not numbers - {"1"}:
        return ""
    # In some books the response is variable 1, so correlations alone tell nothing of three.
    if max(numbers) > "2" and all(x.name == "r" for x in symbols if _names_predictors(x)) and not columns:
        return ""
    first = 2 if min(numbers) == "2" and max(numbers) > "2" else 1
    return "y ~ " + " + ".join(f"x{at}" for at in range(first, int(max(numbers)) + 1))


def _names_predictors(symbol: Sym) -> bool:
    is_extra_sum = symbol.name[:2] in ("SS", "MS") and bool(re.search("[xX]_?[1-9]", symbol.of))
    return is_extra_sum or (symbol.name in ("S", "r") and bool(_OF_PAIR.fullmatch(symbol.label)))


def _numbers(symbols: list[Sym]) -> set[str]:
    return {digit for x in symbols for digit in re.findall(r"\d", x.label + x.of)}
