"""A design matrix in blocks, X = [X₁ X₂], and the estimates b₁ and b₂ that go with them."""

import re
from dataclasses import replace

from derive.questions.as_typed import Item, items
from derive.questions.typed_question import Parts, defined_by
from numeric.expression import tree
from numeric.expression.tree import SCALAR, Expr, Sym, call

_BLOCKS = tuple(Sym("X", x) for x in "12")
_ESTIMATES = (Sym("b"), Sym("beta", accent="hat"))
_OF_THE_WHOLE = (*map(Sym, "XHe"), *(Sym(x, accent="hat") for x in ("y", "Y", "u", "epsilon")), *_ESTIMATES)


def with_blocks(parts: Parts) -> Parts:
    partitions = [x for x in (*parts.lets, *parts.premises) if _blocks_of(x)]
    lets, premises = ([x for x in group if x not in partitions] for group in (parts.lets, parts.premises))
    parts = _with_joint_fit(replace(parts, lets=lets, premises=premises))
    used = {_plain(x) for x in parts.nodes()}
    if used.isdisjoint(_OF_THE_WHOLE) and not any(getattr(x, "name", "")[:2] in ("SS", "MS") for x in used):
        return parts
    # Of a partition only this is used: projecting on all the columns leaves each block as it is.
    kept = [
        Item(x.place, (Sym("H") * block, block), ("=",), in_part_of=x.place)
        for x in partitions
        for block in _blocks_of(x)
        if block in used
    ]
    return replace(parts, premises=[*parts.premises, *kept])


def _plain(expr: Expr) -> Expr:
    return expr.but(shape=SCALAR) if isinstance(expr, Sym) else expr


def _blocks_of(item: Item) -> list[Expr]:
    if item.relations != ("=",) or _plain(item.sides[0]) != Sym("X"):
        return []
    right = item.sides[1]
    right = right.inner if isinstance(right, tree.Group) else right
    found = list(map(_plain, right.children))
    is_row = isinstance(right, tree.Listing) or (isinstance(right, tree.Grid) and not right.rows[1:])
    is_listed = is_row or (isinstance(right, tree.Mul) and found == list(_BLOCKS))
    return found if is_listed and all(isinstance(x, Sym) and x.name.isupper() for x in found) else []


def _with_joint_fit(parts: Parts) -> Parts:
    """A b₂ that stands beside the matrices X₁ and X₂, and that nothing defines, is from the fit of both."""
    used, defined = {_plain(x) for x in parts.nodes()}, {_plain(defined_by(x)) for x in parts.lets}
    is_transposed = any(call(name, x) in used for name in ("prime", "transpose") for x in _BLOCKS)
    has_blocks = is_transposed and used.issuperset(_BLOCKS)
    for letter in _ESTIMATES if has_blocks and not parts.criteria else ():
        first, second = (letter.but(label=x) for x in "12")
        if {first, second} & used and defined.isdisjoint((first, second)):
            response = "Y" if re.search(r"(?<![A-Za-z])Y", " ".join(parts.typed.texts)) else "y"
            (criterion,) = items("the fit of", f"||{response} - X_1 b_1 - X_2 b_2||^2")
            names = {Sym("b", "1"): first, Sym("b", "2"): second}
            # The one that is asked about is solved for last, so that its formula does not hold the other.
            unknowns = (first, second) if second in used else (second, first)
            fit = replace(criterion, sides=(tree.substitute(criterion.sides[0], names),), unknowns=unknowns)
            return replace(parts, criteria=[fit])
    return parts
