"""Text files and workbooks, copied to plain UTF-8 that DuckDB reads with no guessing."""

import bz2
import csv
import errno
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from evaluators.errors import InputError, listing
from evaluators.sources.formats import COMPRESSIONS, refuse_binary

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 100
_BLANK_LINE = re.compile(rf"\n([ {SEPARATORS}]+)(?=\n|$)")
IsKnown = Callable[[str], bool]


class Header(NamedTuple):
    names: tuple[str, ...]
    separator: str
    lines: int  # up to and including the header
    escape: str = '"'  # what stands before a quote inside quotes


@dataclass
class Oddities:
    """What a glance at the text has shown, which a closer look must settle."""

    has_nul: bool = False
    has_backslash_quote: bool = False
    blank_lines: set[str] = field(default_factory=set)  # of only spaces and separators


@contextmanager
def unreadable(name: str, *errors: type[Exception]) -> Iterator[None]:
    failures: tuple[type[Exception], ...] = (OSError, *errors)
    try:
        yield
    except failures as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):  # the copy's disk, not the file
            raise
        raise InputError(f"{name} cannot be read: {error}") from None


def copy_text(source: Path, copy: Path, name: str, encoding: str) -> tuple[str, Oddities]:
    """Unpack, decode and even out the line ends. Gives the name of what was inside."""
    found = Oddities()
    try:
        with (
            unreadable(name, EOFError, zlib.error, BadZipFile, RuntimeError),
            _unpacked(source, name) as (inner, stream),
        ):
            refuse_binary((raw := io.BufferedReader(stream)).peek(512)[:512], name, encoding)
            with io.TextIOWrapper(raw, encoding) as text, copy.open("w", encoding="utf-8") as out:
                lines = text.readline().lstrip("\ufeff")
                while lines := lines + text.read(1 << 20) + text.readline():
                    out.write(lines)
                    found.has_nul |= "\0" in lines
                    found.has_backslash_quote |= '\\"' in lines
                    found.blank_lines.update(_BLANK_LINE.findall("\n" + lines))
                    lines = ""
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with "
            "`encoding` (--encoding), such as cp1252, utf-16 or gb18030."
        ) from None
    return inner, found


@contextmanager
def _unpacked(source: Path, name: str) -> Iterator[tuple[str, Any]]:
    compression = COMPRESSIONS.get(source.suffix.lower())
    if compression == "zip":
        with ZipFile(source) as archive:
            members = [own for own in archive.namelist() if not own.endswith("/") and not own.startswith("__MACOSX")]
            if len(members) != 1:
                raise InputError(f"{name} is a zip archive of {len(members)} files, not of one. Unpack it.")
            with archive.open(members[0]) as stream:
                yield members[0], stream
    elif compression == "zstd":
        import pyarrow as pa

        with pa.input_stream(source, compression) as stream:
            yield name, stream
    else:
        with {"gzip": gzip.open, "bz2": bz2.open, None: open}[compression](source, "rb") as stream:  # type: ignore[operator]
            yield name, stream


def rows_from_columns(path: Path) -> None:
    """Rewrite as JSON Lines an object of columns: lists of one length, or pandas' mappings from its index."""
    document = json.loads(path.read_text(encoding="utf-8"), parse_float=str, parse_int=str)
    if not isinstance(document, dict):
        return
    columns = [dict(enumerate(own)) if isinstance(own, list) else own for own in document.values()]
    is_table = len(columns) > 1 and all(isinstance(own, dict) and own.keys() == columns[0].keys() for own in columns)
    if is_table and all(str(place).isdecimal() for place in columns[0]):
        rows = (dict(zip(document, (own[place] for own in columns), strict=True)) for place in columns[0])
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def copy_sheet(source: Path, copy: Path, name: str, sheet: str | None, is_known: IsKnown) -> None:
    """Write the one sheet that holds the data as CSV."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(source)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet '{sheet}', only {listing(book.sheet_names)}.")
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in ([sheet] if sheet else book.sheet_names)
        }
    except (CalamineError, OSError) as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from None
    scores = {
        title: max((_score(map(str, row), is_known) for row in rows[:HEADER_SEARCH_LINES]), default=-1)
        for title, rows in sheets.items()
    }
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]] > 0:
        raise InputError(f"{name} has data on the sheets {listing(best)}. Choose with `sheet` (--sheet).")
    with copy.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(map(_cell_text, row) for row in sheets[best[0]])


def find_header(path: Path, is_known: IsKnown) -> Header | None:
    """The first line with the most column names that we know, and its separator. None if empty."""
    with path.open(encoding="utf-8") as text:
        lines = [line[:100_000] for line in islice(text, HEADER_SEARCH_LINES)]
    best, best_rank = None, (-1, False)
    for number, line in enumerate(lines, start=1):
        if not line.strip(SEPARATORS + " \n"):
            continue
        readings = [(next(csv.reader([line], delimiter=s, skipinitialspace=True)), s) for s in SEPARATORS]
        names, separator = max(readings, key=lambda found: (_score(found[0], is_known), len(found[0])))
        rank = (_score(names, is_known), sum(map(bool, names)) > 1)
        if rank > best_rank:
            best, best_rank = Header(tuple(name.strip() for name in names), separator, number), rank
    return best and _with_row_names(best, *lines[best.lines - 1 :])


def _with_row_names(header: Header, written: str, *lines: str) -> Header:
    """R writes each row's name first, in quotes or as its number, and gives that column no heading."""
    filled = [line for line in lines if line.strip()]
    rows = [next(csv.reader([line], delimiter=header.separator)) for line in filled]
    is_wider = rows and all(len(row) == len(header.names) + 1 for row in rows) and any(row[-1] for row in rows)
    # A stray separator in every row must not pass for that.
    is_quoted = all(line[0] == '"' for line in [written, *filled])
    is_numbered = [row[0] for row in rows] == [str(number + 1) for number in range(len(rows))]
    if is_wider and (is_quoted or (is_numbered and not header.names[0].lower().endswith("id"))):
        return header._replace(names=("", *header.names))
    return header


def mute_title(path: Path, header: Header) -> None:
    """Blank the lines above the header. A stray quote in one would swallow the rows below."""
    with path.open("r+b") as file:
        title = b"".join(file.readline() for _ in range(header.lines - 1))
        file.seek(0)
        file.write(title.replace(b'"', b" "))


def _score(names: Iterable[str], is_known: IsKnown) -> int:
    return sum(map(is_known, set(names)))


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, datetime | time) else str(value)
