"""Which files are data, in which format, and which must be refused as what they are."""

import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from evaluators.errors import InputError

_FORMATS = {
    "parquet": (".parquet", ".pq", ".parq"),
    "feather": (".feather", ".arrow", ".ipc"),
    "orc": (".orc",),
    "json": (".jsonl", ".ndjson", ".json"),
    "sheet": (".xlsx", ".xlsm", ".xls", ".ods"),
    "delimited": (".csv", ".tsv", ".txt", ".tab"),
}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd", ".zip": "zip"}
# A table's folder keeps the files of its earlier states, and only its own log says which are live.
_TABLE_FORMATS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata/*.metadata.json": "an Iceberg"}
_SIGNATURES = {
    b"PAR1": "a Parquet file, whose name must end in .parquet",
    b"ARROW1": "a Feather file, whose name must end in .feather",
    b"ORC\n": "an ORC file, whose name must end in .orc",
    b"\x1f\x8b": "compressed with gzip, so its name must end in .gz",
    b"BZh9": "compressed with bzip2, so its name must end in .bz2",
    b"\x28\xb5\x2f\xfd": "compressed with zstd, so its name must end in .zst",
    b"PK\x03\x04": "a zip archive or a workbook, whose name must end in .zip or .xlsx",
    b"\xfd7zXZ": "compressed with xz, which is not read",
    b"SQLite format": "a SQLite database, which is not read",
    b"Obj\x01": "an Avro file, which is not read",
    b"\x89HDF": "an HDF5 file, which is not read",
    b"\x93NUMPY": "a NumPy array, which only evaluate() takes",
    b"%PDF": "a PDF document, which is not read",
    b"\x89PNG": "a PNG image, which is not read",
    b"\xff\xd8\xff": "a JPEG image, which is not read",
    **{b"\x80" + bytes([protocol]): "a Python pickle, which is never loaded" for protocol in range(2, 6)},
}


def format_of(name: str) -> str | None:
    stem, ending = os.path.splitext(name.lower())
    bare = stem if ending in COMPRESSIONS else stem + ending
    return next((format_ for format_, endings in _FORMATS.items() if bare.endswith(endings)), None)


def find_files(patterns: str | Sequence[str], root: Path) -> dict[str, Path]:
    """The files that paths, folders or globs match, by their name as seen from `root`."""
    found: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        pattern = os.path.expanduser(pattern)
        if (root / pattern).is_file():
            found.add(pattern)
            continue
        matches = set[str]()
        for match in [pattern] if (root / pattern).exists() else glob.glob(pattern, root_dir=root, recursive=True):
            if (root / match).is_dir():
                inside = glob.glob(f"{glob.escape(match)}/**", root_dir=root, recursive=True)
                matches.update(
                    name for name in inside if _is_data(name) and format_of(name) and (root / name).is_file()
                )
            elif _is_data(match):
                matches.add(match)
        _refuse_table_formats(root / folder for folder in {os.path.dirname(name) for name in matches})
        found |= matches
    return {os.path.normpath(name): root / name for name in sorted(found)}


def _is_data(name: str) -> bool:
    """Writers leave markers, lock files and unfinished output beside the data."""
    path = Path(name)
    unfinished = path.suffix in (".crc", ".tmp", ".part") or "_temporary" in path.parts
    return not (unfinished or path.name.startswith(("_", "~$")))


def _refuse_table_formats(folders: Iterable[Path]) -> None:
    for folder in sorted({above for own in folders for above in (own.absolute(), *own.absolute().parents)}):
        for marker, kind in _TABLE_FORMATS.items():
            if glob.glob(marker, root_dir=folder):
                raise InputError(
                    f"{folder} is {kind} table, which cannot be read yet: its files hold deleted rows too. "
                    "Export its current rows to Parquet."
                )


def refuse_binary(start: bytes, name: str, encoding: str) -> None:
    """`start` is the first bytes of what is about to be read as text."""
    kind = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), None)
    if start[8:12] == b"DUCK":
        kind = "a DuckDB database. A run reads its tables with predictions: {table: NAME, database: FILE}"
    # Text has no such bytes but in UTF-16 and UTF-32, where every other one may be NUL.
    controls = sum(0 < byte < 9 or 13 < byte < 27 for byte in start)
    if (
        not kind
        and controls > len(start) / 20
        and encoding.lower().startswith("utf-8")
        and not start.startswith(b"\xff\xfe")
    ):
        kind = "a binary file, of no format that is read"
    if kind:
        raise InputError(f"{name} is {kind}.")
