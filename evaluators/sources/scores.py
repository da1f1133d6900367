"""A log's scores and ranked labels, and the predicted label that they give where it has none."""

import json
import re
from collections.abc import Collection, Iterable, Sequence

from evaluators.config.options import Options
from evaluators.errors import InputError, listing
from evaluators.labels.spellings import same_class
from evaluators.sources.table import NO_COLUMN, USUAL_NAMES, Column, Table, key, keys
from evaluators.sources.values import number
from evaluators.sql.dialect import Dialect

MOST_CLASSES = 1000
DEFAULT_THRESHOLD = 0.5
DEFAULT_TOP_K = 3


def score_names(table: Table, options: Options) -> list[str]:
    """The classes that the table has a score for, as it writes them. A score or a confidence has the name ''."""
    role = options.score_role
    if role != "probabilities":
        return [""] if role and table.named(str(options.column(role))) else []
    column = table.named(options.columns["probabilities"])
    names = _members(table, column, options) if column else list(_prefixed(table, options))
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"{table.name} has probabilities for {len(names):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Give the confidence and the ranked labels instead."
        )
    return names


def in_order(names: Iterable[str]) -> list[str]:
    """As scikit-learn sorts classes, which decides between equal probabilities."""
    own = set(names)
    return sorted(own, key=int) if all(re.fullmatch(r"-?\d+", name) for name in own) else sorted(own)


def require_scores(table: Table, options: Options, names: Collection[str]) -> None:
    """`names` are those of all the log's tables, since an older one may lack the columns."""
    role = options.score_role
    if role == "probabilities" and not names:
        raise InputError(
            f"{table.name} has no probabilities: no column starts with '{options.column(role)}', and none of that "
            f"name holds a map or a list. {table.found()}"
        )
    if role and not names:
        table.require(str(options.column(role)))


def top_k(options: Options, names: Collection[str]) -> int | None:
    """Every truth is among the first k of k classes, so the default stays below that."""
    if "ranked_labels" in options.columns:
        return options.top_k or DEFAULT_TOP_K
    if options.is_multilabel or len(names) <= (1 if options.top_k else 2):
        return None
    return options.top_k or min(DEFAULT_TOP_K, len(names) - 1)


def scores(table: Table, options: Options, names: Sequence[str]) -> list[str]:
    """SQL for each name's score: null where there is none, and NaN where it is no number."""
    macros, role = table.dialect.macros, options.score_role
    column = table.named(options.column(role or "") or "") if role else None
    if role == "probabilities" and column:
        whole, places = macros.as_json(table.text(column)), _places(table, column, options)
        members = [places.index(name) if name in places else table.dialect.quote(name) for name in names]
        return [macros.value_as_number(macros.json_member(whole, member), "text") for member in members]
    columns = _prefixed(table, options) if role == "probabilities" else {"": column} if column else {}
    return [number(table, own, options) if (own := columns.get(name)) else macros.as_double("null") for name in names]


def ranked_labels(table: Table, options: Options) -> list[str]:
    """SQL for the first k, from a list or from text with separators."""
    if not (name := options.column("ranked_labels")):
        return []
    macros, text = table.dialect.macros, table.text(table.named(name))
    parted = f"replace(replace({text}, ';', '|'), ',', '|')"
    return [
        f"case when {text} like '[%' then {macros.json_member(macros.as_json(text), place)} "
        f"else nullif(trim(split_part({parted}, '|', {place + 1})), '') end"
        for place in range(top_k(options, ()) or 0)
    ]


def prediction_column(table: Table, options: Options) -> Column | None:
    """None where the scores decide: the log has no such column, or the settings give a threshold."""
    chosen, role = options.columns.get("predicted_label"), options.score_role
    deciding = [options.column(own) for own in ("score", "probabilities", "ranked_labels")]
    is_there = any(table.named(name) for name in deciding if name)
    if chosen not in (None, NO_COLUMN) or not (is_there or (role == "probabilities" and _prefixed(table, options))):
        return table.require_role("predicted_label", chosen)
    usual = table.usual("predicted_label") if chosen is None and options.threshold is None else None
    return None if usual in [table.named(name) for name in deciding if name] else usual


def predicted_label(table: Table, options: Options, by_name: dict[str, str], ranked: Sequence[str]) -> str:
    """SQL over the columns that `scores` and `ranked_labels` gave. An unusable score predicts nothing."""
    dialect, quote = table.dialect, table.dialect.quote
    if options.score_role in (None, "confidence") or not by_name:
        return ranked[0] if ranked else table.text(None)
    threshold = dialect.literal(DEFAULT_THRESHOLD if options.threshold is None else float(options.threshold))
    highest = f"greatest({', '.join([*by_name.values()] * (1 if len(by_name) > 1 else 2))})"
    if options.is_multilabel:
        members = (f"case when {sql} >= {threshold} then {quote(json.dumps(n))} end" for n, sql in by_name.items())
        label = f"concat('[', concat_ws(',', {', '.join(members)}), ']')"
    elif len(by_name) == 1:
        if not options.positive:
            raise InputError(f"{table.name} has one column of probabilities. Name it as the score instead.")
        label = f"case when {highest} >= {threshold} then {quote(options.positive)} else {quote(options.negative)} end"
    elif options.threshold is None:
        label = _likeliest(table, by_name)
    elif (positive := same_class(str(options.positive), by_name)) is None:
        raise InputError(f"{table.name} has no probability of '{options.positive}', only of {listing(by_name)}.")
    else:
        others = _likeliest(table, {name: sql for name, sql in by_name.items() if name != positive})
        label = f"case when {by_name[positive]} >= {threshold} then {quote(positive)} else {others} end"
    return f"case when abs({highest}) < 1e150 then {label} end"


def judged(dialect: Dialect, options: Options, columns: Sequence[str]) -> dict[str, str]:
    """SQL for what dbt is told of a row's scores, which are in these columns."""
    role, adds_up = options.score_role, len(columns) > 1 and not options.is_multilabel
    return {
        "score_role": f"cast({dialect.literal(role)} as {dialect.string})",
        "score_count": str(len(columns)),
        "score_fault": dialect.macros.score_fault(columns, role, adds_up) if columns else "cast(null as integer)",
    }


def check_default_threshold(table: Table, options: Options, names: Sequence[str]) -> None:
    """Logits or percentages that were cut at 0.5 would give wrong labels."""
    is_cut = options.threshold is None and (options.is_multilabel or len(names) == 1)
    if not (is_cut and names and prediction_column(table, options) is None) or options.score_role == "confidence":
        return
    rows = f"(select {table.part} as part, {scores(table, options, names)[0]} as score from {table.sql} as given)"
    for row in table.run(
        f"select part, min(score) as low, max(score) as high from {rows} as scored where abs(score) < 1e150 "
        "group by part having count(case when score < 0 or score > 1.000001 then 1 end) "
        f"> {table.dialect.macros.stray_share()} * count(*)"
    ):
        raise InputError(
            f"{table.parts[row['part']]} has no predicted label, and its scores run from {row['low']:.3g} to "
            f"{row['high']:.3g}, like {'logits' if row['low'] < 0 else 'percentages'}, so 0.5 is no threshold for "
            "them. Set threshold (--threshold)."
        )


def _likeliest(table: Table, by_name: dict[str, str]) -> str:
    choices = " ".join(f"when {sql} then {table.dialect.quote(name)}" for name, sql in by_name.items())
    return f"case greatest({', '.join([*by_name.values(), next(iter(by_name.values()))])}) {choices} end"


def _prefixed(table: Table, options: Options) -> dict[str, Column]:
    prefix = options.columns["probabilities"]
    taken = keys(tier for names in USUAL_NAMES.values() for tier in names) | set(map(key, options.columns.values()))
    return {
        column.name[len(prefix) :].removeprefix("" if not prefix[-1:].isalnum() else "_"): column
        for column in table.columns
        if column.name.casefold().startswith(prefix.casefold()) and key(column.name) not in taken
    }


def _members(table: Table, column: Column, options: Options) -> list[str]:
    each_key = table.dialect.macros.each_json_key(table.dialect.macros.as_json(table.text(column)))
    found = f"select distinct name from (select {each_key} as name from {table.sql} as given) as named"
    return _places(table, column, options) or [row["name"] for row in table.run(f"{found} limit {MOST_CLASSES + 1}")]


def _places(table: Table, column: Column, options: Options) -> list[str]:
    """The classes of a list's places, or none if the column holds no lists. Unless they are named, they are 0, 1..."""
    text, names = table.text(column), options.probability_labels
    whole = table.dialect.macros.as_text(table.dialect.macros.as_json(text))
    for row in table.run(f"select {whole} as text from {table.sql} as given where trim({text}) <> '' limit 1"):
        if (row["text"] or "").lstrip().startswith("["):
            if "{" in row["text"]:
                raise InputError(f"{table.name}: '{column.name}' holds lists of objects. Give a map of class to score.")
            width = row["text"].count(",") + 1
            if names and len(names) != width:
                raise InputError(
                    f"{table.name}: '{column.name}' has {width} places for {len(names)} probability_labels."
                )
            return names or [str(place) for place in range(width)]
    return []
