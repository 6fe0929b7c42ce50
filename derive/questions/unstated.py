"""What a question takes for granted, written out as items of its own or as plainer symbols."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations

from derive.model.standard_spellings import with_indices
from derive.questions.as_typed import Item
from derive.questions.blocks import with_blocks
from derive.questions.case_notation import with_one_notation
from derive.questions.conditions import with_conditions
from derive.questions.count_letters import with_counts_defined
from derive.questions.defining_premises import with_usual_error, with_variables_defined
from derive.questions.deleted_case import with_deleted_case
from derive.questions.factored_design import with_factors_of_design
from derive.questions.implied_design import with_equal_groups, with_no_effects
from derive.questions.lags import has_lags, with_lags
from derive.questions.laws import with_laws_as_moments
from derive.questions.left_out import (
    with_new_row,
    with_ones,
    with_pairs_summed,
    with_projections,
    with_small_design,
)
from derive.questions.named_subscripts import with_named_subscripts
from derive.questions.over_predictors import with_cases_below, with_rows_as_x, with_vectors
from derive.questions.own_functions import with_functions_applied, with_values_named
from derive.questions.partial_sums import with_whole_sums
from derive.questions.sample_summaries import with_summaries_defined
from derive.questions.simultaneous import with_system
from derive.questions.spelled_moments import with_moments_spelled
from derive.questions.stating_definitions import with_data_stated, with_values_stated
from derive.questions.typed_question import Parts, defined_by
from derive.questions.typed_symbols import (
    has_conditions,
    is_of_sample,
    stem,
    symbols_in,
    ungrouped,
)
from derive.syntax.unsaid import BOLD, UNSTATED
from numeric.expression import tree
from numeric.expression.tree import Call, Expr, Sym

_WITH_ROOTS = ("Sigma", "Omega", "Lambda", *"ADGVW")
_LEAST_SQUARES = re.compile(r",?(?<![A-Za-z])(OLS|ols|LSE?|ls)\b,?")
_HALF = tree.Div(tree.ONE, tree.TWO)


def completed(parts: Parts, predictors: set[str]) -> Parts:
    """`predictors` has the names of the model's variables."""
    parts = with_conditions(replace(parts, premises=list(map(_as_constant, _shared(parts.premises)))))
    if has_conditions(parts.nodes()):
        return parts
    parts = with_values_stated(_with_primed_definitions(parts))
    parts = with_values_named(with_functions_applied(_with_criterion(parts)))
    parts = with_rows_as_x(with_cases_below(with_small_design(with_new_row(parts))))
    parts = with_blocks(with_projections(with_vectors(parts)))
    parts = with_named_subscripts(with_pairs_summed(_without_method(parts)))
    parts = with_one_notation(with_whole_sums(with_no_effects(with_equal_groups(parts))))
    parts = with_counts_defined(with_summaries_defined(parts, predictors))
    parts = _with_given_fixed(with_moments_spelled(parts))
    if has_lags(parts):
        return with_laws_as_moments(with_lags(parts))
    parts = with_laws_as_moments(with_system(parts))
    parts = _with_every_case(with_index_i(parts), predictors)
    if _has_primed_names(parts):
        parts = parts.mapped(_prime_as_mark)
    parts, roots = _with_count(parts), _matrix_roots(parts)
    parts = with_deleted_case(parts.mapped(lambda side: tree.substitute(side, roots)))
    parts = with_variables_defined(with_ones(with_data_stated(with_factors_of_design(parts), predictors)))
    parts = with_usual_error(parts)
    letters = dict.fromkeys(x for root in roots.values() for x in root.walk() if isinstance(x, Sym))
    premises = [*parts.premises, *(x for root in letters for x in _about_root(root))]
    premises += [x for item in premises for x in _implied(item)]
    premises += _unit_eigenvectors(parts)
    premises += [Item("a probability", (x, tree.ONE), ("<",)) for x in _probabilities(parts)]
    return replace(parts, premises=premises)


def _shared(premises: list[Item]) -> list[Item]:
    """In "U, W ~ N(0, 1)" and in "a, c > 0", what is said of the last letter is said of each."""
    found: list[Item] = []
    for item in reversed(premises):
        after = found[0] if found else item
        is_listed = after.place == item.place and not item.relations and isinstance(after.sides[0], Sym)
        if is_listed and (after.relations == ("~",) or not item.says_independent):
            item = replace(item, sides=(*item.sides, *after.sides[1:]), relations=after.relations)
        found.insert(0, item)
    return found


def _as_constant(premise: Item) -> Item:
    """What has no variance is a constant."""
    match premise.sides, premise.relations:
        case (tree.Variance(Sym() as letter), tree.ZERO), ("=",) if not is_of_sample(letter):
            return Item(premise.place, (letter,), kind="constant")
    return premise


def _with_every_case(parts: Parts, predictors: set[str]) -> Parts:
    """Where there is a column w_i and no other w, "w is positive" is said of each case."""
    alone = [x for x in parts.premises if x.relations and len({*symbols_in(*x.sides)}) == 1]
    others = symbols_in(*(y for x in parts.everything if x not in alone for y in x.sides))
    own = (x.name for x in others if stem(x).indices or x.accent == "bar")
    columns = {*own, *predictors, "X"} - set("nNp")

    def of_each(item: Item) -> Item:
        letter = symbols_in(*item.sides)[0]
        is_plain = all(isinstance(x, Sym | tree.Num | tree.Pow | tree.Neg) for x in item.nodes())
        is_column = letter == Sym(letter.name) and letter.name in columns and letter not in map(stem, others)
        each = item.mapped(lambda side: tree.substitute(side, {letter: letter.but(label="i")}))
        is_value = item.relations == ("=",) and not symbols_in(item.sides[-1])
        return each if is_plain and is_column and not is_value else item

    return replace(parts, premises=[of_each(x) if x in alone else x for x in parts.premises])


def _with_criterion(parts: Parts) -> Parts:
    """An argmin in the claim or the quantity is its variables, and brings its criterion."""
    extremes = {x for x in parts.nodes() if isinstance(x, Call) and x.name in ("argmin", "argmax")}
    if len(extremes) != 1 or parts.criteria or len((extreme := extremes.pop()).arguments) < 2:
        return parts
    body, *variables = extreme.arguments
    defining = [x for x in parts.lets if x.sides[1] == extreme and not variables[1:]]
    if defining:
        body = tree.substitute(body, {variables[0]: defining[0].sides[0]})
    subjects = []
    for item in parts.subjects:
        named = item.mapped(lambda side: variables[0] if side == extreme else side)
        subjects += [Item(item.place, (x,)) for x in variables] if item.sides == (extreme,) else [named]
    typed = replace(parts.typed, is_maximum=extreme.name == "argmax")
    lets = [x for x in parts.lets if x not in defining]
    return replace(parts, typed=typed, subjects=subjects, lets=lets, criteria=[Item(extreme.name, (body,))])


def _without_method(parts: Parts) -> Parts:
    """β̂_OLS is the usual estimate, unless the question says what it is."""
    own = set(map(defined_by, parts.lets))
    marked = (x for x in parts.nodes() if isinstance(x, Sym) and x not in own)
    usual = {
        x: x.but(label=_LEAST_SQUARES.sub("", x.label), mark=_LEAST_SQUARES.sub("", x.mark))
        for x in marked
        if _LEAST_SQUARES.search(x.label + x.mark)
    }
    return parts.mapped(lambda side: tree.substitute(side, usual))


def _with_given_fixed(parts: Parts) -> Parts:
    """In a question about moments given X, that X is a constant."""
    given = dict.fromkeys(x for x in parts.nodes() if x in (Sym("x"), Sym("X")))
    if not any(x.conditioned for x in parts.subjects):
        return parts
    fixed = [Item("a condition", (x,), kind="constant") for x in given]
    predictors = [(Sym(name, label),) for name in "xX" for label in ("", "i")]
    others = (x for x in parts.premises if x.kind != "random" or x.sides not in predictors)
    return replace(parts, premises=[*others, *fixed])


def _with_count(parts: Parts) -> Parts:
    """Sums that all run to 10 say that n = 10."""
    limits = {x.limit for x in parts.nodes() if isinstance(x, tree.Sum)} - {UNSTATED}
    is_design = any(
        isinstance(x, Sym) and x.name in "yY" and with_indices(x).indices[1:] for x in parts.nodes()
    )
    if is_design or len(limits) != 1 or not isinstance(count := limits.pop(), tree.Num):
        return parts

    def to_n(expr: Expr) -> Expr:
        return (replace(expr, limit=Sym("n")) if isinstance(expr, tree.Sum) else expr).map(to_n)

    stated = Item("the limit of a sum", (Sym("n"), count), ("=",))
    return replace(parts, premises=[*parts.premises, stated]).mapped(to_n)


def _with_primed_definitions(parts: Parts) -> Parts:
    """The prime is part of the name in β̂′ = ..."""
    names = {x.sides[0]: _prime_as_mark(x.sides[0]) for x in parts.lets if isinstance(x.sides[0], Call)}
    return parts.mapped(lambda side: tree.substitute(side, names)) if names else parts


def _has_primed_names(parts: Parts) -> bool:
    """Whether α′ is a number's name, as it must be where it is subtracted from y_i."""
    for node in (x for x in parts.nodes() if isinstance(x, tree.Add)):
        terms = [x.operand if isinstance(x, tree.Neg) else x for x in node.terms]
        has_case = any(x in (Sym("y", "i"), Sym("Y", "i"), Sym("epsilon", "i")) for x in terms)
        if has_case and any(x != _prime_as_mark(x) for x in terms if isinstance(x, Call)):
            return True
    return False


def _prime_as_mark(expr: Expr) -> Expr:
    match expr := expr.map(_prime_as_mark):
        case Call("prime", (Sym() as symbol,)):
            return symbol.but(mark="'" + symbol.mark)
    return expr


def _matrix_roots(parts: Parts) -> dict[Expr, Expr]:
    """V^(1/2) as a symbol, and V^(-1/2) as its inverse, for the letters that are matrices by custom."""
    found: dict[Expr, Expr] = {}
    for node in parts.nodes():
        match node:
            case tree.Pow(Sym(name, "") as matrix, exponent) if name in _WITH_ROOTS:
                root = matrix.but(mark="1/2", shape=BOLD)
                powers = {_HALF: root, tree.Neg(_HALF): tree.Pow(root, tree.Neg(tree.ONE))}
                bare = exponent.inner if isinstance(exponent, tree.Group) else exponent
                found |= {node: powers[bare]} if bare in powers else {}
    return found


def _about_root(root: Sym) -> Iterator[Item]:
    place, square = "the square root of a matrix", root.but(mark="", shape=tree.SCALAR)
    yield Item(place, (square, root * root), ("=",))
    yield Item(place, (Call("prime", (root,)), root), ("=",))


def _implied(premise: Item) -> Iterator[Item]:
    """The P of Ω⁻¹ = P′P is a square root, and so square and invertible."""
    for one, other in permutations(premise.sides, 2):
        letters = {x for x in other.walk() if isinstance(x, Sym)}
        is_inverse = isinstance(one, tree.Pow) and tree.Neg(tree.ONE) in one.exponent.walk()
        is_square = len(tree.factors_of(other)) == 2 and len(letters) == 1
        if is_inverse and is_square and any(isinstance(x, Call) for x in other.children):
            yield Item(premise.place, (tree.call("det", *letters), tree.ZERO), ("!=",))


def _unit_eigenvectors(parts: Parts) -> Iterator[Item]:
    """Where the question is about the λ of Av = λv, and says nothing else of v."""
    asked = symbols_in(*(x for item in parts.subjects for x in item.sides))
    for item in (x for x in parts.premises if x.relations == ("=",)):
        match item.sides:
            case (tree.Mul((*_, vector)), tree.Mul((Sym("lambda") as value, same))) if same == vector:
                is_alone = sum(vector in x.nodes() for x in parts.everything) == 1
                if is_alone and value in asked:
                    yield Item(item.place, (Call("prime", (vector,)) * vector, tree.ONE), ("=",))


def _probabilities(parts: Parts) -> list[Expr]:
    """The p of log(1 − p) and of (1 − p)ʸ."""
    powers = (x for x in parts.nodes() if isinstance(x, tree.Pow) and symbols_in(x.exponent))
    logs = (x for x in parts.nodes() if isinstance(x, Call) and x.name == "log")
    bases = {ungrouped(x.children[0]) for x in (*powers, *logs)}
    defined = set(map(defined_by, parts.lets))
    return [
        x for x in dict.fromkeys(parts.nodes()) if isinstance(x, Sym) and 1 - x in bases and x not in defined
    ]


def with_index_i(parts: Parts, is_any_case: bool = False) -> Parts:
    """Where t numbers the cases, or n does: in a sum, in a definition, or because `is_any_case` says so."""
    summed = {x.index for x in parts.nodes() if isinstance(x, tree.Sum)}
    labels = summed | {x.label for x in parts.nodes() if isinstance(x, Sym)}
    is_any_case |= "n" in summed or any(defined_by(x).label == "n" for x in parts.lets)
    letter = "" if "i" in labels else "t" if "t" in labels else "n" * is_any_case
    return replace(parts.mapped(partial(_as_i, letter)), case_letter=letter) if letter else parts


def _as_i(letter: str, expr: Expr) -> Expr:
    if expr == Sym(letter):
        return Sym("i")
    if isinstance(expr, Sym) and expr.label.strip("0123456789,-()") == letter:
        return expr.but(label=expr.label.replace(letter, "i"))
    if isinstance(expr, Sym) and (letter, expr.label) == ("t", "s"):
        return expr.but(label="j")
    if isinstance(expr, tree.Sum | tree.Product) and expr.index == letter:
        expr = replace(expr, index="i")
    return expr.map(partial(_as_i, letter))
