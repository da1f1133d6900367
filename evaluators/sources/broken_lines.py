"""Going through a text file's scratch copy record by record, for the lines that make no row."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path

from evaluators.sources.text_files import SEPARATORS, Header, Oddities

# With more of them than this share, or than one, the lines that are left may not stand for the file.
MOST_BROKEN_SHARE = 0.05
Record = tuple[list[str], bool]  # its lines, and whether they make a row


def settle_dialect(path: Path, header: Header, oddities: Oddities) -> Header:
    """Spark writes \\" for a quote. Blank lines rarely have as many separators as the header, and are emptied."""
    if oddities.has_backslash_quote:
        header = min((header, header._replace(escape="\\")), key=lambda own: _count_broken(path, own))
    if any(line.count(header.separator) != len(header.names) - 1 for line in oddities.blank_lines):
        tidied = path.with_suffix(".tidied")
        with path.open(encoding="utf-8") as text, tidied.open("w", encoding="utf-8") as out:
            for lines, _ in _delimited_records(text, header):
                out.writelines(lines if "".join(lines).strip(f" \n{SEPARATORS}") else "\n" * len(lines))
        tidied.replace(path)
    return header


def _count_broken(path: Path, header: Header) -> int:
    with path.open(encoding="utf-8") as text:
        return sum(len(lines) for lines, is_row in _delimited_records(text, header) if not is_row)


def drop_broken_lines(path: Path, header: Header | None) -> list[int]:
    """The numbers of the lines that were emptied: none, if there are too many. No header means JSON Lines."""
    mended, broken, count = path.with_suffix(".mended"), list[int](), 0
    with path.open(encoding="utf-8") as text, mended.open("w", encoding="utf-8") as out:
        for lines, is_row in _delimited_records(text, header) if header else _json_records(text):
            if is_row and not any("\0" in line for line in lines):
                out.writelines(lines)
            else:
                out.write("\n" * len(lines))
                broken += range(count + 1, count + 1 + len(lines))
            count += len(lines)
    if len(broken) > max(MOST_BROKEN_SHARE * count, count > 1):
        return []
    mended.replace(path)
    return broken


def _delimited_records(text: Iterable[str], header: Header) -> Iterator[Record]:
    lines = iter(text)
    yield list(islice(lines, header.lines)), True
    parsed, written = tee(lines)
    escape = None if header.escape == '"' else header.escape
    reader = csv.reader(
        parsed,
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
        escapechar=escape,
        doublequote=not escape,
    )
    done = 0
    while True:
        try:
            is_row = len(next(reader)) in (0, len(header.names))
        except csv.Error:
            is_row = False
        except StopIteration:
            return
        yield list(islice(written, reader.line_num - done)), is_row
        done = reader.line_num


def _json_records(text: Iterable[str]) -> Iterator[Record]:
    for line in text:
        try:
            yield [line], not line.strip() or isinstance(json.loads(line), dict)
        except ValueError:
            yield [line], False
