"""The small files that describe a model: its references and its taxonomy."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date
from math import isclose, isfinite
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from evaluators.config.options import SCORE_ROLES, Options, PathLabels
from evaluators.errors import InputError, listing
from evaluators.labels.reference import Reference
from evaluators.labels.rules import LabelRules, normalise
from evaluators.labels.sets import split_label_sets
from evaluators.labels.taxonomy import Taxonomy
from evaluators.metrics.scheme import Scheme
from evaluators.sources.files import FileReader
from evaluators.sources.formats import find_files
from evaluators.sources.table import USUAL_NAMES, Column, Names, Table, key, keys
from evaluators.sources.values import number

LABEL: Names = (*USUAL_NAMES["true_label"], "class class_name category intent")
_COUNT: Names = ("count counts", "n rows row_count support frequency freq examples num_examples", "share proportion")
_SPLIT: Names = ("split", "subset partition")
_SCORE: Names = ("score", "explainability explainability_score e value")
_TOTALS = ("total", "totals", "grandtotal", "sum", "all")
_CHILD: Names = ("label", "child node class category name")
_PARENT: Names = ("parent", "parent_label parent_class parent_category parent_node")


def load_scheme(connection: duckdb.DuckDBPyConnection, options: Options, root: Path) -> Scheme:
    dated = options.dated_references
    if len({reference.start for reference in dated}) < len(dated):
        raise InputError("Each reference after the first needs a `from` date of its own.")
    references = [_read_reference(connection, own.file, own.start, options, root) for own in dated]
    taxonomy = None
    if isinstance(options.taxonomy, PathLabels):
        taxonomy = Taxonomy(separator=options.taxonomy.separator)
        if options.level_weights:
            taxonomy = taxonomy.weighted(options.level_weights, len(options.level_weights))
    elif options.taxonomy:
        taxonomy = _read_taxonomy(connection, options.taxonomy, options, root)
    scores: list[tuple[str, float]] | str = []
    if isinstance(options.explainability, Path):
        try:
            scores = _read_scores(connection, options.explainability, options, root)
        except InputError as error:
            scores = str(error)
    return Scheme(options, references, taxonomy, scores)


@contextmanager
def open_side_file(
    connection: duckdb.DuckDBPyConnection, path: Path, options: Options, root: Path, known: set[str]
) -> Iterator[list[Table]]:
    """A small file, or a glob of them, as tables. It must exist and have a header."""
    files = find_files(str(path), root)
    if not files:
        raise InputError(f"{path} does not exist (looked in {root.absolute()}).")
    with TemporaryDirectory() as scratch:
        reader = FileReader(connection, files, replace(options, sheet=None), known, Path(scratch))
        with reader.errors():
            if not (tables := reader.tables(files)):
                raise InputError(f"{path} is empty.")
            yield tables


def side_file_signature(path: Path, root: Path) -> list[tuple[str, str]]:
    """Changes when the file does, and tells without opening it."""
    stats = {name: file.stat() for name, file in find_files(str(path), root).items() if file.exists()}
    return [(name, f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}") for name, stat in stats.items()]


def required(table: Table, role: str, names: Names) -> Column:
    if column := table.usual(role, names):
        return column
    raise InputError(f"{table.name} needs a column named '{role}'. {table.found()}")


def _read_scores(
    connection: duckdb.DuckDBPyConnection, path: Path, options: Options, root: Path
) -> list[tuple[str, float]]:
    found = []
    with open_side_file(connection, path, options, root, keys(LABEL + _SCORE)) as tables:
        for table in tables:
            label, score = table.text(required(table, "label", LABEL)), required(table, "score", _SCORE)
            columns = f"{label}, {number(table, score, options)}, {table.text(score)}"
            found += connection.execute(f"select {columns} from {table.sql} where trim({label}) <> ''").fetchall()
    for label, value, text in found:
        if value is not None and not isfinite(value):
            raise InputError(f"{path}: the score of '{label}' is '{text}', which is not a number from 0 to 1.")
    if not (scores := [(label, value) for label, value, _ in found if value is not None]):
        raise InputError(f"{path} has no scores.")
    return scores


def _read_taxonomy(connection: duckdb.DuckDBPyConnection, path: Path, options: Options, root: Path) -> Taxonomy:
    edges: list[tuple[str, str | None]] = []
    with open_side_file(connection, path, options, root, keys(_CHILD + _PARENT)) as tables:
        for table in tables:
            child, parent = required(table, "label", _CHILD), required(table, "parent", _PARENT)
            rows = connection.execute(f"select {table.text(child)}, {table.text(parent)} from {table.sql}")
            edges += [(normalise(c or ""), normalise(p or "") or None) for c, p in rows.fetchall()]
    try:
        return taxonomy_from_edges([edge for edge in edges if edge[0]], options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def taxonomy_from_edges(edges: list[tuple[str, str | None]], options: Options) -> Taxonomy:
    if not edges:
        raise InputError("The taxonomy has no labels.")
    # Databases and data frames write a root's missing parent as a word.
    blanks = {"null", "none", "nan", "na", "n/a"} - {label.casefold() for label, _ in edges}
    blanks -= {"na", "none"} if any(parent is None for _, parent in edges) else set()
    nodes = LabelRules(Options(), [label for label, _ in edges])
    taxonomy = Taxonomy.from_parents(
        (label, None if (parent or "").casefold() in blanks else nodes.resolve(parent or "")) for label, parent in edges
    )
    return taxonomy.weighted(options.level_weights, max(map(len, taxonomy.paths.values())))


def open_reference(
    connection: duckdb.DuckDBPyConnection, path: Path, options: Options, root: Path
) -> AbstractContextManager[list[Table]]:
    known = keys(LABEL + _COUNT + _SPLIT + USUAL_NAMES["predicted_label"])
    return open_side_file(connection, path, options, root, known | set(map(key, options.columns.values())))


def reference_label(table: Table, options: Options) -> Column:
    return table.named(options.column("true_label") or "true_label") or required(table, "label", LABEL)


def held_out(tables: list[Table], options: Options) -> tuple[list[Table], Options]:
    """A reference's rows that were not trained on, and the options by which they read as a log."""
    roles = {"true_label": reference_label(tables[0], options), "sample_weight": tables[0].usual("count", _COUNT)}
    columns = {role: name for role, name in options.columns.items() if role in SCORE_ROLES or tables[0].named(name)}
    columns |= {role: column.name for role, column in roles.items() if column}  # type: ignore[misc]
    kept = [
        replace(table, sql=f"(from {table.sql} where not starts_with({_split(table)}, 'train'))") for table in tables
    ]
    plain = replace(options, columns=columns, loss_tiers=[], unlabeled=None, top_k=None)
    return kept, plain


def _split(table: Table) -> str:
    return f"lower(trim(coalesce({table.text(table.usual('split', _SPLIT))}, '')))"


def _read_reference(
    connection: duckdb.DuckDBPyConnection, path: Path, start: date, options: Options, root: Path
) -> Reference:
    with open_reference(connection, path, options, root) as tables:
        union = " union all ".join(_reference_rows(table, options) for table in tables)
        connection.execute(
            "create or replace temp table reference_cells as select split, truth, prediction, "
            f"sum(coalesce(size, 'nan')), min(size) from ({union}) where trim(truth) <> '' group by all"
        )
    found = connection.execute("select * from reference_cells order by all").fetchall()
    if wrong := [truth for _, truth, _, size, least in found if not isfinite(size) or least < 0]:
        raise InputError(f"{path}: the count of {listing(wrong)} is not a number of zero or more.")
    cells = [(split, truth, prediction, size) for split, truth, prediction, size, _ in found]
    half = sum(size for *_, size in cells) / 2
    cells = [cell for cell in cells if not (key(cell[1]) in _TOTALS and isclose(cell[3], half) and len(cells) > 2)]
    sets = None
    if options.is_multilabel and not any(table.usual("count", _COUNT) for table in tables):
        texts = "select truth as text from reference_cells union select prediction from reference_cells"
        split_label_sets(connection, texts, options)
        sets = dict(connection.execute("select text, labels from label_sets").fetchall())
    training = [cell for cell in cells if cell[0].startswith("train")] or cells
    rules = LabelRules(options)
    true, predicted = (_count_labels([(c[side], c[3]) for c in training], sets, rules) for side in (1, 2))
    if not sum(true.values()):
        raise InputError(f"{path} has no labelled rows.")
    return Reference(true, predicted, start, [cell for cell in cells if cell[0] and predicted])


def _reference_rows(table: Table, options: Options) -> str:
    truth = reference_label(table, options)
    prediction = table.named(options.column("predicted_label") or "predicted_label")
    count = table.usual("count", _COUNT) or table.usual("sample_weight")
    return (
        f"select {_split(table)} as split, "
        f"{table.text(truth)} as truth, "
        f"coalesce({table.text(prediction or table.usual('predicted_label'))}, '') as prediction, "
        f"{number(table, count, options) if count else '1e0'} as size from {table.sql}"
    )


def _count_labels(
    cells: list[tuple[str, float]], sets: dict[str, list[str]] | None, rules: LabelRules
) -> dict[str, float]:
    counts: dict[str, float] = Counter()  # type: ignore[assignment]
    for text, size in cells:
        written = [text] if sets is None else sets.get(text, [])
        for label in {rules.resolve(one or "") for one in written} - {None}:
            counts[str(label)] += size
    return dict(sorted(counts.items()))
