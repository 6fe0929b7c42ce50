"""The experimental design that a question in dot notation is about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.model import symbols as s
from derive.model.design import LETTERS, Design, Slots
from derive.model.experiment import has_only_factors, read_experiment
from derive.model.problem import Problem
from derive.model.standard_spellings import variance_label, with_indices
from derive.questions.as_typed import Item
from derive.questions.typed_question import Parts
from derive.questions.typed_symbols import symbols_in, ungrouped
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import DOT, Expr, Sym

_OF_SOURCE = re.compile("[SM]S([Tt][Rr][a-z]*|[ABC]+|W|[Bb]etween|[Ww]ithin)")


def with_equal_groups(parts: Parts) -> Parts:
    """nᵢ = n makes the design a balanced one, whose groups all have the size n."""
    sizes = (Sym("n", "i"), Sym("n"))
    stated = [x for x in parts.premises if x.relations == ("=",) and {*x.sides} == {*sizes}]
    if not stated:
        return parts
    named = Item(stated[0].place, sizes[1:], kind="constant")
    others = replace(parts, premises=[named, *(x for x in parts.premises if x not in stated)])
    return others.mapped(lambda side: tree.substitute(side, {sizes[0]: sizes[1]}))


def with_no_effects(parts: Parts) -> Parts:
    """Y_ij = μ + ε_ij says of the one-way model that every effect is zero."""

    def restated(item: Item) -> Item:
        terms = stated_terms([item])
        is_null = len(terms) == 2 and terms[0] == Sym("mu") and terms[1].at() in map(Sym, ("epsilon", "u"))
        return (
            replace(item, sides=(Sym("alpha", "i"), tree.ZERO))
            if is_null and len(terms[1].indices) == 2
            else item
        )

    return replace(parts, premises=list(map(restated, parts.premises)))


def implied_design(problem: Problem, everything: Sequence[Item]) -> Design | None:
    """None for a question about a regression."""
    nodes = [node for item in everything for node in item.nodes()]
    symbols = [with_indices(x) for x in nodes if isinstance(x, Sym)]
    observations = (
        x for x in symbols if x.name in ("y", "Y", "epsilon") and (not x.label or DOT in x.indices)
    )
    widths = (len(x.indices) + bool(x.label) for x in observations)
    width = max((x for x in widths if x > 1), default=0)
    sums = {found[1] for x in symbols if (found := _OF_SOURCE.fullmatch(x.name + x.label))}
    names_sources = bool(sums)
    # With no data to say otherwise, A, B and C are factors.
    names_sources |= not problem.has_numbers and bool(re.fullmatch(r"\w+ *~[ ABC*:+]+", problem.text))
    is_of_factors = has_only_factors(problem) or (bool(width or names_sources) and "x" not in problem.text)
    if not (width or names_sources or (is_of_factors and not any(map(_is_of_regression, symbols)))):
        return None
    if is_of_factors:
        design = read_experiment(replace(problem, given=None), None, True).design
    else:
        # Beside SSW, the B of SSB is for "between".
        has_second = "AB" in sums or ("B" in sums and ("A" in sums or "W" not in sums))
        has_second |= Sym("b") in symbols or any(x.indices[:2] == (DOT, "j") for x in symbols)
        factors = max(width, 2 + has_second) - 1
        design = Design.crossed((*map(Sym, "abcdfghm"[:factors]), s.N), factors)
        if sources := tuple(filter(None, map(_slots, stated_terms(everything)[:-1]))):
            factors = max(map(max, sources)) + 1
            design = Design((*map(Sym, "abcdfghm"[:factors]), s.N), sources)
    counts = _counts(design, width, nodes, symbols)
    design = Design(counts, tuple(x for x in design.sources if len(x) < len(counts)))
    names = names_of_terms(design, everything)
    varied: list[Expr] = [
        x.sides[0] for x in everything if isinstance(x.sides[0], tree.Variance) and x.relations
    ]
    varied += [x.sides[0] for x in everything if x.kind == "random"]
    labels = {variance_label(x.label) for x in symbols if x.name == "sigma"}
    # An interaction of two fixed factors has no variance.
    if "alpha beta" in labels and labels.isdisjoint(("alpha", "beta")) and not varied:
        labels |= {"alpha", "beta"}
    labels |= {names.get(x.name, variance_label(x.name)) for x in symbols_in(*varied)}
    return replace(design, random=_random_factors(design, labels))


def stated_terms(everything: Sequence[Item]) -> list[Sym]:
    """Those of a model such as Y_ij = μ + τ_i + ε_ij, with the error last."""
    for item in (x for x in everything if x.relations == ("=",) and isinstance(x.sides[0], Sym)):
        (response,), terms = symbols_in(item.sides[0]), list(map(ungrouped, tree.terms_of(item.sides[1])))
        symbols, indices = (
            [with_indices(x) for x in terms if isinstance(x, Sym)],
            with_indices(response).indices,
        )
        are_plain = len(symbols) == len(terms) and not any(
            x.accent or x.label for x in (*symbols, with_indices(response))
        )
        if are_plain and response.name in "xXyY" and indices[1:] and symbols[-1].indices == indices:
            return symbols if all(set(x.indices) <= set(indices) <= set(LETTERS) for x in symbols) else []
    return []


def _slots(term: Sym) -> Slots:
    return tuple(sorted(map(LETTERS.index, term.indices)))


def names_of_terms(design: Design, everything: Sequence[Item]) -> dict[str, str]:
    """The design's letter for each that the stated model has for an effect or for the error."""
    *effects, error = stated_terms(everything) or [Sym("epsilon")]
    own = (x for x in effects if _slots(x) in design.sources and x.name != "mu")
    return {x.name: design.effect(_slots(x)).name for x in own} | {error.name: "epsilon"}


def _is_of_regression(symbol: Sym) -> bool:
    return (
        symbol.name in ("x", "X", "H", "h")
        or (symbol.name in ("b", "beta") and symbol.label.isdigit())
        or (symbol.name in ("y", "Y", "e") and len(symbol.indices) == 1)
    )


def _counts(design: Design, width: int, nodes: list[Expr], symbols: list[Sym]) -> tuple[Sym, ...]:
    """What each index runs to, in the user's letters. `width` is how many indices an observation has."""
    counts = list(design.counts)
    if width == len(counts) - 1 > 1:
        counts.pop()
    is_one_way = len(design.counts) == 2
    if is_one_way and (s.N not in symbols or s.N.at("i") in symbols):
        counts[1] = s.N.at("i")
    for node in (x for x in nodes if isinstance(x, tree.Sum) and x.index in LETTERS[: len(counts)]):
        if isinstance(node.limit, Sym) and node.limit != UNSTATED:
            counts[LETTERS.index(node.index or "i")] = with_indices(node.limit)
    if is_one_way and counts[0] not in symbols:
        counts[0] = next((Sym(x) for x in "rktI" if Sym(x) in symbols), counts[0])
    return tuple(counts)


def _random_factors(design: Design, varied: set[str]) -> frozenset[int]:
    """A factor is random if the question says so, or names its variance."""
    own = ((design.own(x), design.effect(x).name) for x in design.sources)
    return frozenset(slots[0] for slots, name in own if len(slots) == 1 and name in varied)
