"""Recognizes dot notation, and takes the design's counts from the limits of the student's sums."""

import re
from collections import Counter
from collections.abc import Sequence

from derive.homework.reading.statements import Statement
from derive.model.design import LETTERS, MOST_FACTORS, Design
from derive.model.model import Model
from derive.model.standard_spellings import variance_label, with_indices
from derive.syntax.unsaid import UNSTATED
from numeric.expression import tree
from numeric.expression.tree import DOT, Sym


def _subscripts(statements: Sequence[Statement]) -> list[tuple[str, ...]]:
    symbols = (node for statement in statements for node in statement.nodes if isinstance(node, Sym))
    found = (with_indices(symbol, "qrt") for symbol in symbols if symbol.name in ("y", "Y", "epsilon"))
    return [symbol.indices for symbol in found if len(symbol.indices) > 1 and not symbol.label]


def slots_of_indices(statements: Sequence[Statement]) -> dict[str, int]:
    """Which position of Y's subscript each letter stands in."""
    spellings = (LETTERS, *_subscripts(statements))
    return {index: slot for indices in spellings for slot, index in enumerate(indices) if index != DOT}


def named_levels(statements: Sequence[Statement]) -> int:
    """The highest level that the file names, if it speaks of a group's mean by number, as in Ȳ₂.."""
    symbols = [node for statement in statements for node in statement.nodes if isinstance(node, Sym)]
    if not any(x.name in "yY" and re.fullmatch(r"[1-9]\.", x.label) and x.accent == "bar" for x in symbols):
        return 0
    numbered = (x for x in symbols if x.name in ("y", "Y", "mu", "n", "tau", "alpha"))
    return max(int(x.label[0]) for x in numbered if re.fullmatch(r"[1-9]\.?", x.label))


def with_numeric_factors(model: Model) -> list[str]:
    """The factors of a design that has a subscript for each column, numeric or not."""
    names = [part.columns[0] for term in model.terms for part in term.parts]
    return list(dict.fromkeys(names)) if model.levels else []


def design_of(model: Model, own: Sequence[Statement], whole_file: Sequence[Statement]) -> Design | None:
    """A problem that has no sums of its own takes the counts from the rest of the file."""
    has_sums = any(isinstance(node, tree.Sum) for statement in own for node in statement.nodes)
    found = _design(model, own)
    return found if has_sums or not found else _design(model, whole_file) or found


def _design(model: Model, statements: Sequence[Statement]) -> Design | None:
    nodes = [node for statement in statements for node in statement.nodes]
    symbols = [node for node in nodes if isinstance(node, Sym)]
    subscripts = _subscripts(statements)
    factors = list(model.levels)
    # A full stop after Y_i ends a sentence more often than it marks a total.
    has_dots = any(x[1:] != (DOT,) and set(x) != {DOT} for x in subscripts) or any(
        x.name in "yY" and x.accent == "bar" and re.fullmatch(r"[ij]\.", x.label) for x in symbols
    )
    names_sources = any(re.fullmatch("(SS|MS)(T[Rr]|[ABC]+)", x.name) for x in symbols)
    is_numbered = len(factors) == 1 and named_levels(statements) > 0
    if not (has_dots or is_numbered or (factors and (subscripts or names_sources))):
        return None
    widths = Counter(len(indices) for indices in subscripts).most_common(1)
    width = min(widths[0][0] if widths else len(factors) + 1, MOST_FACTORS + 1)
    names = {symbol.name for symbol in symbols}
    if width > 2 and len(with_numeric_factors(model)) <= width and names.isdisjoint("xX"):
        factors = with_numeric_factors(model)
    count = 2 if width == 2 and "beta" in names else width - 1
    count = len(factors) if width - 1 <= len(factors) <= width else count
    counts = [Sym(name) for name in "abcdfghm"[:count]] + [Sym("n")] * (width - count)
    slots, stated = slots_of_indices(statements), set()
    for node in nodes:
        if not (isinstance(node, tree.Sum) and isinstance(node.limit, Sym) and node.limit != UNSTATED):
            continue
        if (slot := slots.get(node.index, width)) < width and slot not in stated:
            stated.add(slot)
            limit = with_indices(node.limit)
            is_by_group = (limit.indices or limit.label.isdigit()) and (slot, width) == (1, 2)
            counts[slot] = limit.but(label="").at("i") if is_by_group else limit.at()
    if count == 1 and 1 not in stated and {Sym("n", "i"), Sym("n", "1" if is_numbered else "i")} & {*symbols}:
        counts[1] = Sym("n", indices=("i",))
    if len(set(counts)) < len(counts):
        counts = [Sym(f"n{slot}") if name in counts[:slot] else name for slot, name in enumerate(counts)]
    design = Design.crossed(tuple(counts), count)
    terms = [[part.columns[0] for part in term.parts] for term in model.terms]
    if len(factors) == count and all(column in factors for term in terms for column in term):
        sources = (tuple(sorted(map(factors.index, term))) for term in terms)
        design = Design(design.counts, tuple(source for source in sources if len(source) < width))
    labels = {variance_label(symbol.label) for symbol in symbols if symbol.name == "sigma"}
    main = (x for x in design.sources if len(design.own(x)) == 1)
    random = {design.own(x)[0] for x in main if design.effect(x).name in labels}
    return Design(design.counts, design.sources, frozenset(random))
