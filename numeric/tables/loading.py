"""Loads a table from a file of any format, a bundled data set or a frame."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from numeric.datasets import dataset_files
from numeric.errors import InputError
from numeric.tables import cell_values
from numeric.tables.column import Column
from numeric.tables.delimited import read_delimited
from numeric.tables.frames import read_frame
from numeric.tables.from_grid import lay_out
from numeric.tables.grid import CellGrid
from numeric.tables.r_files import R_SIGNATURE, read_r_file
from numeric.tables.stata_spss_sas import PROGRAM_SIGNATURE, read_stata_spss_sas
from numeric.tables.table import Table
from numeric.tables.table_limits import MAX_BYTES
from numeric.tables.totals import refuse_summaries
from numeric.tables.workbook import WORKBOOK_SIGNATURES, read_workbook

_R_OBJECT = re.compile(r"(.+\.(?:rdata|rda|rds)):([^/\\]+)", re.IGNORECASE)
"""course.RData:cars names one of the data frames in a file."""


def load_table(data: object, columns: str | Sequence[str] | None = None, base: Path | None = None) -> Table:
    """Read a file, a bundled data set, a pandas or polars frame, or a dict of columns.

    `columns` names the columns of a file with no header. A relative path starts from `base`.
    """
    names = None if columns is None else _split_names(columns)
    if isinstance(data, str | PathLike):
        found = _read_file(str(data) if isinstance(data, str) else str(Path(data)), base or Path(), names)
    else:
        _refuse_names(names)
        if isinstance(data, Table):
            return data
        found = read_frame(data)
    refuse_summaries(found)
    return Table(found)


def table_from_csv(name: str, text: str) -> Table:
    """The table in CSV text that the program wrote, in which every row is a case."""
    rows = list(csv.reader(io.StringIO(text)))
    return Table(lay_out(CellGrid(name, rows, list(range(1, len(rows) + 1)), ","), None))


def table_from_columns(columns: Mapping[str, Sequence[object]]) -> Table:
    """A table that the program made, in which every row is a case."""
    return Table(read_frame(columns))


def _read_file(written: str, base: Path, names: list[str] | None) -> list[Column]:
    chosen = _R_OBJECT.fullmatch(written)
    name, content = _read(chosen[1] if chosen else written, base)
    if chosen or R_SIGNATURE.match(content):
        _refuse_names(names)
        return read_r_file(name, content, chosen[2] if chosen else None)
    if PROGRAM_SIGNATURE.match(content):
        _refuse_names(names)
        return read_stata_spss_sas(name, content)
    if content.startswith(WORKBOOK_SIGNATURES):
        return lay_out(read_workbook(name, content), names)
    return lay_out(read_delimited(name, content, len(names) if names else None), names)


def _refuse_names(names: list[str] | None) -> None:
    if names is not None:
        raise InputError("--columns is only for a file with no header: these columns already have names.")


def _read(written: str, base: Path) -> tuple[str, bytes]:
    """The short name and the bytes of a file or, where there is no such file, of a bundled data set."""
    bundled = dataset_files()
    try:
        path = base / Path(written).expanduser()
        if written.lower() in bundled and not path.is_file():
            return written.lower(), bundled[written.lower()].read_bytes()
        if path.is_dir():
            raise InputError(f"'{written}' is a folder, not a data file.")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(_not_found(written, path, list(bundled))) from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The data file {cell_values.quote(written)} cannot be read: {reason}.") from None
    if content is None or len(content) > MAX_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    return path.name, content


def _not_found(written: str, path: Path, bundled: list[str]) -> str:
    message = f"There is no file {'' if path.suffix else 'or bundled data set '}'{written}'."
    neighbours = [other.name for other in path.parent.glob("*.*")]
    if near := get_close_matches(path.name, neighbours, n=1, cutoff=0.75):
        return f"{message} Did you mean '{Path(written).with_name(near[0])}'?"
    if near := get_close_matches(path.stem.lower(), bundled, n=1, cutoff=0.75):
        return f"{message} Did you mean the bundled data set '{near[0]}'?"
    return message if path.suffix else f"{message} The bundled sets are: {', '.join(bundled)}."


def _split_names(columns: str | Sequence[str]) -> list[str]:
    if isinstance(columns, str):
        columns = columns.split("," if "," in columns else None)
    names = [cell_values.tidy(str(name).strip().strip("`")) for name in columns]
    if not names or not all(names):
        raise InputError('--columns has an empty name: write it like --columns "size, hours".')
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"--columns gives the name '{name}' twice.")
    return names
