"""Text files and workbooks, copied to plain UTF-8 that DuckDB reads with no guessing."""

import csv
import errno
import gzip
import re
import zlib
from collections.abc import Callable, Iterable
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evaluators.errors import InputError, listing

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 100
_BLANK_LINE = re.compile(rf"\n[ {SEPARATORS}]+(?=\n|$)")
IsKnown = Callable[[str], bool]


class Header(NamedTuple):
    names: tuple[str, ...]
    separator: str
    lines: int  # up to and including the header


def copy_text(source: Path, copy: Path, name: str, encoding: str) -> bool:
    """Unzip, decode and even out the line ends. Says whether the text has a NUL, as a crashed writer leaves."""
    opener = gzip.open if source.suffix.lower() == ".gz" else open
    try:
        with opener(source, "rt", encoding=encoding) as text, copy.open("w", encoding="utf-8") as out:
            lines, has_nul = text.readline().lstrip("\ufeff"), False
            while lines := lines + text.read(1 << 20) + text.readline():
                out.write(_without_blanks(lines))
                lines, has_nul = "", has_nul or "\0" in lines
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with "
            "`encoding` (--encoding), such as cp1252, utf-16 or gb18030."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):  # the copy's disk, not the file
            raise
        raise InputError(f"{name} cannot be read: {error}") from None
    return has_nul


def _without_blanks(lines: str) -> str:
    """Empty the lines that have only spaces and separators: they rarely have as many as the header."""
    return _BLANK_LINE.sub("\n", "\n" + lines)[1:]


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
    return best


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
