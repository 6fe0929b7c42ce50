"""A premise such as X ~ N(μ, Σ), as its mean, its variance, and the word that it is normal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts
from derive.questions.typed_symbols import is_moment
from numeric.expression import tree
from numeric.expression.numerals import exactly
from numeric.expression.tree import Call, Expr, Sym

_AS_SUMS: dict[Expr, Expr] = {tree.ONE: Sym("n") - 1, **{Sym("s", x): Sym("S", x * 2) for x in "xyXY"}}
"""s_x = s_y, or s_x = 1, has no root in it when it is said of the sums of squares."""


def with_laws_as_moments(parts: Parts) -> Parts:
    premises = [x for premise in parts.premises for x in _spelled_out(premise, parts)]
    normal = [x for x in parts.premises if x.relations == ("~",) and isinstance(x.sides[1], Call)]
    # Two variables that are each normal need not be so jointly.
    if len(normal) == 1 or all(x.says_independent for x in normal):
        is_used = (x for x in normal if any(x.sides[0] in y.nodes() for y in premises))
        premises += [Item(x.place, x.sides[:1], kind="normal") for x in is_used]
    return replace(parts, premises=premises)


def _spelled_out(premise: Item, parts: Parts) -> Iterator[Item]:
    match premise.relations, premise.sides:
        case ("~",), (subject, Call("normal", (mean, spread)) | tree.Listing((mean, spread))):
            _require_a_variance(premise, spread)
            wholes = [(tree.Expectation(subject), mean), (tree.Variance(subject), spread)]
            for sides in (x for whole in wholes for x in _of_entries(*whole, parts) or [whole]):
                yield replace(premise, sides=sides, relations=("=",), says_independent=False)
            if premise.says_independent:
                yield Item(premise.place, (subject,), says_independent=True)
            return
        case ("=",), (Call("sd", (operand,)), value):
            premise = replace(premise, sides=(tree.Variance(operand), _squared(value)))
        case relations, sides if (
            {*relations} == {"="} and all(x in _AS_SUMS for x in sides) and sides[0] != tree.ONE
        ):
            premise = replace(premise, sides=tuple(_AS_SUMS[x] for x in sides))
        case ("=",), (spread, tree.ZERO) if spread in (Sym("sigma"), Sym("sigma") ** 2):
            # That the errors are then zero is not used.
            premise = replace(premise, sides=(Sym("sigma") ** 2, tree.ZERO), in_part_of=premise.place)
        case ("=",), (Sym("sigma", "", (), "", ""), value):
            premise = replace(premise, sides=(Sym("sigma") ** 2, _squared(value)))
        case ("=",), (tree.Pow(Sym() as binary, tree.TWO), same) if same == binary:
            if _varies(binary, parts):
                means = (x.sides[-1] for x in parts.premises if x.sides[0] == tree.Expectation(binary))
                yield from (Item(premise.place, (x, tree.ONE), ("<",)) for x in means if isinstance(x, Sym))
                premise = replace(
                    premise, sides=tuple(map(tree.Expectation, premise.sides)), in_part_of=premise.place
                )
        case ("=",), (tree.Variance() | tree.Expectation() as moment, value):
            if isinstance(moment, tree.Variance):
                _require_a_variance(premise, value)
            if of_entries := _of_entries(moment, value, parts):
                yield from (replace(premise, sides=sides) for sides in of_entries)
                return
    if "~" in premise.relations:
        raise premise.error("write a distribution as N(mean, variance), or give E and Var.")
    yield premise


def _varies(variable: Sym, parts: Parts) -> bool:
    """Whether it is random in this question. A column of the design is not, even inside a moment."""
    if not variable.label:
        return any(is_moment(x) and variable in x.walk() for x in parts.nodes())
    is_response = variable.name in "yY" and any(map(is_moment, parts.nodes()))
    return is_response or any(is_moment(x) and x.children == (variable,) for x in parts.nodes())


def _squared(value: Expr) -> Expr:
    return exactly(value.value**2) if isinstance(value, tree.Num) else value**2


def _of_entries(moment: Expr, value: Expr, parts: Parts) -> list[tuple[Expr, Expr]]:
    """The moments of X₁, X₂, ..., where X's are written out and the question names only such entries."""
    (vector,), asked = moment.children, [*parts.subjects, *parts.lets, *parts.criteria]
    nodes = {x for item in asked for x in item.nodes()}
    if not (isinstance(vector, Sym) and isinstance(value, tree.Grid)) or vector in nodes:
        return []
    count = len(value.children if isinstance(moment, tree.Expectation) else value.rows)
    numbered = [vector.but(label=str(at), shape=tree.SCALAR) for at in range(count + 1)]
    # A regression's estimates start from 0, unless the last one shows that they do not.
    starts_at_zero = numbered[0] in nodes or (vector.name in ("b", "beta") and numbered[-1] not in nodes)
    if nodes.isdisjoint(entries := numbered[:-1] if starts_at_zero else numbered[1:]):
        return []
    if isinstance(moment, tree.Expectation):
        return [*zip(map(tree.Expectation, entries), value.children, strict=True)]
    pairs = combinations_with_replacement(range(count), 2) if len(value.children) == count**2 else ()
    return [
        (tree.Variance(entries[x]) if x == y else tree.Covariance(entries[x], entries[y]), value.rows[x][y])
        for x, y in pairs
    ]


def _require_a_variance(premise: Item, spread: Expr) -> None:
    """Only a square matrix that is written out in numbers is looked at."""
    if isinstance(spread, tree.Grid) and all(len(row) == len(spread.rows) for row in spread.rows):
        matrix = np.array([list(map(_number, row)) for row in spread.rows])
        is_known = np.isfinite(matrix).all()
        if is_known and ((matrix != matrix.T).any() or np.linalg.eigvalsh(matrix)[0] < -1e-9):
            raise premise.error("a covariance matrix is symmetric and has no negative eigenvalue.")


def _number(entry: Expr) -> float:
    if isinstance(entry, tree.Neg):
        return -_number(entry.operand)
    return float(entry.value) if isinstance(entry, tree.Num) else np.nan
