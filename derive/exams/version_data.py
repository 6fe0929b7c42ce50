"""One version's data for one question: sampled rows, or responses simulated from a true model.

What a seed gives is promised to stay the same in every release, so the order of the draws is fixed.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from derive.exams.spec import MOST_ROWS, Question, Range, Simulation
from derive.model import symbols as s
from derive.model.assignments import pairs, parameter_values, require_all
from derive.model.building import Typed, build
from derive.model.new_case import back_transformed
from derive.model.sample import complete_rows, values_of
from derive.syntax.wilkinson import columns_in
from numeric.errors import InputError
from numeric.expression.tree import Words
from numeric.fits.design_cells import cell_numbers
from numeric.probability.randomness import Stream
from numeric.tables import Table, table_from_columns, table_from_csv
from numeric.tables.column_names import loose
from numeric.tables.table import as_csv
from numeric.witness import FLOATS, Evaluator, World

Streams = Callable[[str], Stream]
"""A stream for each purpose, so that one kind of draw never shifts another."""


def draw_table(
    question: Question, model: str, shared: Mapping[str, str], other_text: str, streams: Streams
) -> tuple[str, Table]:
    """The student's CSV file, and its table. `other_text` holds the options that may name further columns."""
    simulation, table = question.simulation, question.table
    cells = _predictors(simulation, streams) if simulation and table is None else {}
    if simulation:
        (response, *more) = columns_in(Typed.read(model, None).response)
        if more:
            raise InputError("A simulated response must be one column.")
        if table is not None:
            cells = {name: own for name, own in _clean(table).items() if name != table.find(response)}
        rows = simulation.rows or len(next(iter(cells.values())))
        table = table_from_columns(cells | {response: ["1"] * rows})
    assert table is not None
    typed, used, table = _usable(table, model, other_text)
    if question.sample:
        if question.sample > len(table):
            raise InputError(f"'sample' is {question.sample}, and the data have {len(table)} complete rows.")
        table = table.take(sorted(streams("rows").sample(range(len(table)), question.sample)))
    cells = {name: values for name, values in _clean(table).items() if name in used}
    if simulation:
        is_binary = any(part.topic == "logistic" for part in question.topic_parts)
        cells[columns_in(typed.response)[0]] = _responses(
            simulation, typed, table, shared, streams, is_binary
        )
    written = as_csv(cells, cells.values())
    drawn = table_from_csv(f"{question.file_stem}.csv", written)
    if question.sample and (source := question.table) is not None:
        # A sample that loses a level would ask about another model.
        for name in drawn.names:
            is_factor = f"C({name})" in model or not drawn.is_numeric(name)
            if is_factor and len(drawn.levels(name)[0]) < len(source.levels(name)[0]):
                raise InputError(f"The sample lacks a level of {name}.")
    return written, drawn


@lru_cache(maxsize=16)
def _usable(table: Table, model: str, other_text: str) -> tuple[Typed, set[str], Table]:
    """The model, the columns that are used, and the complete rows. Versions that sample share them."""
    typed = Typed.read(model, table)
    used = {*typed.columns(table), *(name for name in table.names if loose(name) in loose(other_text))}
    table = complete_rows(table, [name for name in table.names if name in used])
    # Judged before rows are drawn, so that a doubtful number is named at its place in the author's file.
    for name in typed.columns(table):
        if Words(name) not in typed.marked and table.is_numeric(name):
            table.numbers(name)
    return typed, used, table


def _clean(table: Table) -> dict[str, Sequence[str]]:
    return dict(zip(table.names, table.clean_columns(), strict=True))


def _fixed(values: Sequence[float], decimals: int) -> list[str]:
    return [f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values]


def _predictors(simulation: Simulation, streams: Streams) -> dict[str, Sequence[str]]:
    lists = {name: values for name, values in simulation.predictors.items() if not isinstance(values, Range)}
    count = (simulation.rows or prod(map(len, lists.values()))) * simulation.replicates
    if count > MOST_ROWS:
        raise InputError(f"The simulation would have more than {MOST_ROWS:,} rows, which is the limit.")
    crossed = [cell for cell in product(*lists.values()) for _ in range(simulation.replicates)]
    found: dict[str, Sequence[str]] = {}
    for name, values in simulation.predictors.items():
        if isinstance(values, Range):
            shares = streams(f"predictor {name}").uniform(count)
            drawn = float(values.low) + float(values.high - values.low) * shares
            found[name] = _fixed(drawn.tolist(), simulation.decimals)
        else:
            found[name] = [cell[list(lists).index(name)] for cell in crossed]
    return found


def _responses(
    simulation: Simulation,
    typed: Typed,
    table: Table,
    shared: Mapping[str, str],
    streams: Streams,
    is_binary: bool,
) -> list[str]:
    levels = pairs(shared.get("reference", {}), "reference")
    references = {table.resolve(name): level for name, level in levels.items()}
    model, rows = build(typed, table, references, shared.get("coding") == "effect"), len(table)
    truth = parameter_values(model, simulation.truth, "truth", {"sigma": s.SIGMA})
    numeric = [p.symbol for p in model.parameters if not (p.term and (p.term.factors or simulation.effects))]
    require_all(model, truth, [*numeric, *([] if is_binary else [s.SIGMA])], "truth")
    values = {beta: float(truth[beta].value) if beta in truth else 0.0 for beta in (*model.betas, s.SIGMA)}
    columns = {variable.symbol.family: values_of(variable, table) for variable in model.variables}
    mean = np.zeros(rows) + Evaluator(World({**columns, **values}), FLOATS).evaluate(model.mean).data.ravel()
    for term, spread in simulation.effects.items():
        cells = cell_numbers([table.levels(name.strip())[1] for name in term.split(":")], rows)
        mean += spread * streams(f"effect {term}").normal(int(cells.max()) + 1)[cells]
    if is_binary:
        chances = 1 / (1 + np.exp(-np.clip(mean, -700, 700)))
        return [str(int(success)) for success in streams("errors").uniform(rows) < chances]
    drawn = mean + values[s.SIGMA] * streams("errors").normal(rows)
    if model.response_formula:
        if (back := back_transformed(model.response_formula, model.response)) is None:
            raise InputError(f"{model.response_name} cannot be undone, so it cannot be simulated.")
        drawn = Evaluator(World({model.response.family: drawn}), FLOATS).evaluate(back).data.ravel()
    if not np.all(np.abs(drawn) < 1e15):
        raise InputError("The true model gives a response that is undefined or out of range.")
    return _fixed(drawn.tolist(), simulation.decimals)
