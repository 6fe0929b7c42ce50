"""Puts a table's responses into a design's array, with one axis for each index of Y."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from derive.model.design import Design
from numeric.exact import Exact
from numeric.tables import Table
from numeric.tree import Expr


@dataclass(frozen=True)
class Layout:
    values: dict[Expr, Any]
    """Y and the counts. Short groups of an unbalanced one-way design are padded with zeros."""
    sizes: tuple[int, ...]
    positions: Any
    """Each row's place along each axis."""


def ranks_within(groups: Any, codes: Any) -> Any:
    """Number each row's code from 0 among the codes that its group holds."""
    pairs, inverse = np.unique(np.column_stack([groups, codes]), axis=0, return_inverse=True)
    return (np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0]))[inverse.ravel()]


def cell_numbers(columns: list[Any], rows: int) -> Any:
    return np.unique(np.column_stack([np.zeros(rows, int), *columns]), axis=0, return_inverse=True)[1].ravel()


def lay_out(table: Table, factors: list[str], response: Exact, design: Design) -> Layout | None:
    """None where the data do not fill the design evenly. A nested factor may have its own labels in each cell."""
    rows, codes = len(table), [table.levels(name)[1] for name in factors]
    if not len(design.slots) - 1 <= len(factors) <= len(design.slots):
        return None
    places = [
        ranks_within(cell_numbers([codes[parent] for parent in design.parents(slot)], rows), own)
        for slot, own in enumerate(codes)
    ]
    if len(factors) < len(design.slots):
        places.append(ranks_within(cell_numbers(codes, rows), np.arange(rows)))
    sizes = tuple(int(place.max()) + 1 for place in places)
    if len(set(cell_numbers(places, rows).tolist())) < rows or (design.is_balanced and prod(sizes) != rows):
        return None
    array = np.full(sizes, Fraction(0), dtype=object)
    array[tuple(places)] = response.fractions()
    values: dict[Expr, Any] = {count.family: size for count, size in zip(design.counts, sizes, strict=True)}
    if not design.is_balanced:
        values[design.counts[1].family] = np.bincount(places[0]).astype(object)
    return Layout(values | {design.observation().family: array}, sizes, np.array(places))
