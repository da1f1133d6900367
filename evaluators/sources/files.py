"""The one reader of users' files: logs, labels, references and taxonomies."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import unquote

import duckdb

from evaluators.config.options import Options
from evaluators.errors import InputError
from evaluators.sources.broken_lines import drop_broken_lines, settle_dialect
from evaluators.sources.formats import format_of
from evaluators.sources.table import Column, Table, describe, key, reading
from evaluators.sources.text_files import (
    Header,
    Oddities,
    copy_sheet,
    copy_text,
    find_header,
    mute_title,
    rows_from_columns,
    unreadable,
)
from evaluators.sql.dialect import DUCKDB, Kind
from evaluators.sql.workbench import fetch

_COLUMNAR = ("parquet", "feather", "orc")
_scratch_names = count()


@dataclass(frozen=True)
class _Layout:
    """Files with equal layouts are read by one scan."""

    format: str
    columns: tuple[tuple[str, Kind], ...]
    header: Header | None = None
    # Spark and Hive store instants as INT96, which has no way to say that they are in UTC.
    instants: frozenset[str] = frozenset()


class FileReader:
    """`known` are the keys of the column names that mark a line as the header."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        files: dict[str, Path],
        options: Options,
        known: set[str],
        scratch: Path,
    ) -> None:
        self.connection, self.files = connection, files
        self.numbers = {name: number for number, name in enumerate(files)}
        self._options, self._known, self._scratch = options, known, scratch
        self._opened: dict[str, tuple[Path, _Layout | None]] = {}
        self._copies: dict[str, str] = {}
        # For each forgiven file, the lines that were left out.
        self.broken_lines: dict[str, list[int]] = {}

    def forgive(self, name: str) -> bool:
        """From now on, leave out a text file's few broken lines. Says whether that is worth another try."""
        if name in self.broken_lines or format_of(name) in (*_COLUMNAR, "sheet"):
            return False
        self.broken_lines[name] = []
        self._opened.pop(name, None)
        return True

    def tables(self, names: Iterable[str]) -> list[Table]:
        """The named files, grouped by layout. An empty file is in no group."""
        names = sorted(names)
        with self.errors(*names[:1]):
            self._open([name for name in names if name not in self._opened])
        groups = defaultdict(list)
        for name in names:
            if layout := self._opened[name][1]:
                groups[layout, tuple(_folder_values(name))].append(name)
        return [self._table(layout, members) for (layout, _), members in groups.items()]

    def errors(self, name: str | None = None) -> AbstractContextManager[None]:
        """`name` is blamed for an error that names no file."""
        return reading(name or next(iter(self.files), ""), self._aliases)

    def scratch_file(self, ending: str) -> Path:
        return self._scratch / f"{next(_scratch_names)}{ending}"

    def _aliases(self) -> dict[str, str]:
        return self._copies | {str(path): name for name, path in self.files.items()}

    def _open(self, names: list[str]) -> None:
        self._open_parquet([name for name in names if format_of(name) in _COLUMNAR])
        for name in names:
            if name not in self._opened:
                self._opened[name] = self._open_text(name)

    def _open_parquet(self, names: list[str]) -> None:
        if not names:
            return
        by_path = {str(self._as_parquet(name)): name for name in names}
        shapes = self.connection.execute(
            "select list(file_name), [part.name for part in shape if part.type = 'INT96'] "
            "from (select file_name, list(struct_pack(name, type, logical_type, converted_type, "
            f"num_children) order by column_id) as shape from parquet_schema({path_list(by_path)}) "
            "group by file_name) group by shape"
        ).fetchall()
        for paths, int96 in shapes:
            kinds = describe(self.connection, _read_parquet(paths[:1]))
            instants = frozenset(column for column in int96 if kinds.get(column) == "timestamp")
            for path in paths:
                self._opened[by_path[path]] = Path(path), _Layout("parquet", tuple(kinds.items()), instants=instants)

    def _as_parquet(self, name: str) -> Path:
        if format_of(name) == "parquet":
            return self.files[name]
        import pyarrow as pa
        from pyarrow import dataset, parquet

        copy = self.scratch_file(".parquet")
        self._copies[str(copy)] = name
        with unreadable(name, pa.ArrowException):
            rows = dataset.dataset(self.files[name], format=format_of(name))
            with parquet.ParquetWriter(copy, rows.schema, compression="none") as out:
                for batch in rows.to_batches():
                    out.write_batch(batch)
        return copy

    def parquet_path(self, name: str) -> Path:
        return self._opened[name][0]

    def _open_text(self, name: str) -> tuple[Path, _Layout | None]:
        copy, format_, oddities = self.scratch_file(".txt"), format_of(name), Oddities()
        self._copies[str(copy)] = name

        def is_known(column: str) -> bool:
            return key(column) in self._known

        if format_ == "sheet":
            copy_sheet(self.files[name], copy, name, self._options.sheet, is_known)
        else:
            inner, oddities = copy_text(self.files[name], copy, name, self._options.encoding)
            format_ = format_of(inner)
        header = None if format_ == "json" else find_header(copy, is_known)
        if header:
            mute_title(copy, header)
            header = settle_dialect(copy, header, oddities)
        if name in self.broken_lines:
            self.broken_lines[name] = drop_broken_lines(copy, header)
        if oddities.has_nul and not self.broken_lines.get(name):
            raise InputError(
                f"{name} has NUL bytes, so it is damaged or is not UTF-8 text. "
                "If it is in another encoding, such as utf-16-le, name that with `encoding` (--encoding)."
            )
        if format_ != "json":
            return copy, header and _Layout("delimited", tuple((c, "text") for c in header.names), header)
        keys = f"select flatten(list(distinct json_keys(json))), count(*) from {_read_json_objects(copy)}"
        ((found, records),) = self.connection.execute(keys).fetchall()
        # One line of JSON Lines whose values are all lists can be one multi-label row.
        if records == 1 and not (self._options.is_multilabel and ".json" not in Path(inner).suffixes):
            rows_from_columns(copy)
        return copy, _Layout("json", tuple((column, "text") for column in sorted(set(found)))) if found else None

    def _table(self, layout: _Layout, names: list[str]) -> Table:
        paths = [self._opened[name][0] for name in names]
        if layout.header:
            columns = [Column(name, f"c{place}", kind) for place, (name, kind) in enumerate(layout.columns)]
            scan = _read_delimited(paths, layout.header)
        else:
            columns = [
                Column(name, f"try(make_timestamptz(epoch_us({DUCKDB.name(name)})))", "instant")
                if name in layout.instants
                else Column(name, DUCKDB.name(name), kind)
                for name, kind in layout.columns
            ]
            scan = _read_parquet(paths) if layout.format == "parquet" else _read_json(paths, columns)
        own = {key(column.name) for column in columns}
        for folder in _folder_values(names[0]):
            if key(folder) not in own:
                columns.append(Column(folder, per_file(_folder_values(n)[folder] for n in names), "text"))
        return Table(
            sql=f"(select *, file_index as _file from {scan})",
            columns=columns,
            parts={self.numbers[name]: name for name in names},
            dialect=DUCKDB,
            run=partial(fetch, self.connection),
            part=per_file(self.numbers[name] for name in names),
            is_parquet=layout.format == "parquet",
            separator=layout.header.separator if layout.header else None,
        )


def _folder_values(name: str) -> dict[str, str | None]:
    """Hive-style folders, as in region=apac/part-0.parquet."""
    pairs = (folder.split("=", 1) for folder in name.split(os.sep)[:-1] if "=" in folder)
    return {column: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for column, value in pairs}


def per_file(values: Iterable[object]) -> str:
    """SQL for one value for each of a table's files, in the order of its `parts`."""
    return f"[{', '.join(map(DUCKDB.literal, values))}][cast(_file as bigint) + 1]"


def path_list(paths: Iterable[Path | str]) -> str:
    return "[" + ", ".join(DUCKDB.quote(glob.escape(str(path))) for path in paths) + "]"


def _read_parquet(paths: Iterable[Path | str]) -> str:
    return f"read_parquet({path_list(paths)}, hive_partitioning = false)"


def _read_json_objects(path: Path) -> str:
    return f"read_json_objects({path_list([path])}, format = 'auto', hive_partitioning = false)"


def _read_json(paths: list[Path], columns: list[Column]) -> str:
    types = ", ".join(f"{DUCKDB.quote(column.name)}: 'varchar'" for column in columns)
    options = "format = 'auto', records = true, hive_partitioning = false"
    return f"read_json({path_list(paths)}, columns = {{{types}}}, {options})"


def _read_delimited(paths: list[Path], header: Header) -> str:
    """Every column is text: DuckDB's sniffer would turn the label 01 into 1."""
    places = range(len(header.names))
    types = ", ".join(f"'c{place}': 'varchar'" for place in places)
    # A CASE stops at its first match, so a usual row costs one test of each kind.
    is_filled = " ".join(f"when trim(c{place}) <> '' then true" for place in places)
    # Files that were joined end to end repeat their header.
    is_data = " ".join(
        f"when c{place} is null or not contains(c{place}, {name}) then true "
        f"when trim(c{place}, ' \ufeff') <> {name} then true"
        for place, name in enumerate(map(DUCKDB.quote, header.names))
        if header.names[place]
    )
    return (
        f"read_csv({path_list(paths)}, columns = {{{types}}}, delim = {DUCKDB.quote(header.separator)}, "
        f"skip = {header.lines}, header = false, auto_detect = false, quote = '\"', escape = '{header.escape}', "
        f"hive_partitioning = false) where case {is_filled} end and case {is_data} end"
    )
