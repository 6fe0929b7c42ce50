"""Tells an index that counts predictors, as in Σⱼ βⱼxᵢⱼ, from one that counts cases."""

from functools import lru_cache

from derive.homework.reading.spelled import parted
from derive.homework.reading.statements import Statement
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Expr, Sym

_COEFFICIENTS = ("beta", "b", "theta", "gamma")
_OF_CASES = ("y", "Y", "e", "epsilon", "u", "h")


@lru_cache(maxsize=256)
def predictor_indices(statement: Statement) -> tuple[str, ...]:
    symbols = list(map(parted, statement.symbols))
    of_cases = {index for x in symbols if x.name in _OF_CASES for index in x.indices}
    found = [x.indices[0] for x in symbols if x.name in _COEFFICIENTS and len(x.indices) == 1]
    found += [x.indices[1] for x in symbols if x.name in ("x", "X") and len(x.running) == 2]
    limits = [x for x in statement.nodes if isinstance(x, tree.Sum) and x.index]
    of_cases |= {x.index for x in limits if x.index == "i" and x.limit in (Sym("n"), Sym("N"))}
    found += [x.index for x in limits if not {*x.limit.walk()}.isdisjoint(map(Sym, "pK"))]
    return tuple(x for x in dict.fromkeys(found) if x not in of_cases and x != tree.DOT)


def numbered(symbol: Sym, values: dict[str, int]) -> Sym:
    """βⱼ as β₂ and xᵢⱼ as xᵢ₂, where j is 2."""
    label = "".join(str(values[x]) for x in symbol.indices if x in values)
    kept = tuple(x for x in symbol.indices if x not in values)
    return symbol.but(label=symbol.label + label, indices=kept) if label else symbol


@lru_cache(maxsize=256)
def case_limits(statement: Statement) -> frozenset[Expr]:
    sums = (x for x in statement.nodes if isinstance(x, tree.Sum | tree.Product))
    return frozenset(x.limit for x in sums if x.index not in predictor_indices(statement)) - {UNSTATED}
