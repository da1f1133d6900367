"""Something to select from, and which of its columns plays which part."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import duckdb

from evaluators.errors import InputError, listing, suggestion
from evaluators.labels.sets import NESTED, is_object
from evaluators.sql.dialect import Dialect, Kind

# Names for a role, in tiers. The first tier that fits any column must fit just one.
Names = tuple[str, ...]
USUAL_NAMES: dict[str, Names] = {
    "true_label": (
        "true_label true_labels",
        "y_true actual actuals actual_label actual_class true true_class truth ground_truth "
        "ground_truth_label gold gold_label gt",
        "label labels target expected y",
    ),
    "predicted_label": (
        "predicted_label predicted_labels",
        "y_pred y_hat pred preds predicted pred_label pred_class predicted_class prediction_label",
        "prediction predictions",
    ),
    "predicted_at": (
        "predicted_at",
        "prediction_time prediction_timestamp prediction_date scored_at",
        "timestamp ts datetime event_time",
        "created_at date day dt",
        "time",
    ),
    "prediction_id": ("prediction_id", "pred_id request_id inference_id", "id"),
    "model_version": ("model_version", "version"),
    "sample_weight": ("sample_weight", "sample_weights"),
    "labeled_at": (
        "labeled_at labelled_at",
        "label_time reviewed_at annotated_at updated_at",
        "timestamp ts datetime created_at date",
    ),
}
# As the name of a role's column, it says that the usual name is not to be taken.
NO_COLUMN = "none"
TIME_KINDS = ("instant", "instant_ns", "timestamp", "timestamp_ns")
_FLAGS = {"true_label": "--true", "predicted_label": "--pred", "sample_weight": "--weight"}


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    kind: Kind


@dataclass(frozen=True)
class Table:
    """One table, or several files with one layout. `part` is SQL for the number of a row's file."""

    sql: str
    columns: list[Column]
    parts: dict[int, str]
    dialect: Dialect
    run: Callable[[str], list[dict[str, Any]]]
    part: str = "0"
    is_parquet: bool = False
    separator: str | None = None

    @property
    def name(self) -> str:
        return next(iter(self.parts.values()))

    def named(self, name: str) -> Column | None:
        exact = [column for column in self.columns if column.name == name]
        return self._only(name, exact or [c for c in self.columns if key(c.name) == key(name)])

    def usual(self, role: str, names: Names | None = None) -> Column | None:
        for tier in names or USUAL_NAMES.get(role, ()):
            if fits := [column for column in self.columns if key(column.name) in keys([tier])]:
                return self._only(role, fits)
        return None

    def role(self, role: str, chosen: str | None) -> Column | None:
        """The column that the user chose for a role, or else the one with a usual name."""
        if chosen == NO_COLUMN and not self.named(chosen):
            return None
        return self.require(chosen) if chosen else self.usual(role)

    def require(self, name: str) -> Column:
        if column := self.named(name):
            return column
        hint = suggestion(name, [column.name for column in self.columns])
        raise InputError(f"{self.name} has no column '{name}'. {self.found()}{hint}")

    def require_role(self, role: str, chosen: str | None) -> Column:
        if column := self.role(role, chosen):
            return column
        advice = _how_to_name(role)
        scores = [own.name for own in self.columns if re.match(r"(y_?)?(prob|score|logit|p_)", own.name, re.IGNORECASE)]
        if scores and role == "predicted_label":
            advice += (
                f" To take it from {listing(scores, 3)}, name the positive class's score (--score COLUMN), or what "
                "each class's column starts with (--probabilities PREFIX), under `columns`."
            )
        raise InputError(f"{self.name} has no column for {role}. {self.found()} {advice}")

    def found(self) -> str:
        """For a message about a missing column. What is wanted may be inside another."""
        names = [column.name for column in self.columns]
        sentences = [f"Its columns are {listing(names, 30)}."]
        shown = ", ".join(f"{self.text(column)} as c{place}" for place, column in enumerate(self.columns))
        for row in self.run(f"select {shown} from {self.sql} as given limit 1") if names else ():
            if nested := [name for name, text in zip(names, row.values(), strict=True) if is_object(text or "")]:
                sentences.append(f"{listing(nested, 3)} holds objects. {NESTED}")
        return " ".join(sentences)

    def text(self, column: Column | None) -> str:
        if column is None:
            return f"cast(null as {self.dialect.string})"
        return column.sql if column.kind == "text" else self.dialect.macros.value_as_text(column.sql, column.kind)

    def identifier(self, column: Column | None) -> str:
        """An id as text that is the same for 12, "12" and 12.0."""
        if column is None or column.kind in ("integer", "float"):
            return self.text(column)
        return self.dialect.macros.without_zero_fraction(f"nullif(trim({self.text(column)}), '')")

    def _only(self, wanted: str, fits: list[Column]) -> Column | None:
        if len(fits) > 1:
            names = [column.name for column in fits]
            fix = _how_to_name(wanted) if len(set(names)) > 1 else "Rename or remove one."
            raise InputError(f"{self.name} has several columns that fit {wanted}: {listing(names)}. {fix}")
        return fits[0] if fits else None


@lru_cache(4096)
def key(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return re.sub(r"[\W_]", "", folded) or folded


def keys(tiers: Iterable[str]) -> set[str]:
    return {key(name) for tier in tiers for name in tier.split()}


def duckdb_kind(type_name: str) -> Kind:
    patterns: dict[Kind, str] = {
        "list": r".*\[\d*\]|(STRUCT|MAP)\(.*",
        "text": r"VARCHAR|JSON",
        "integer": r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER",
        "float": r"FLOAT|DOUBLE|DECIMAL.*",
        "instant_ns": r"TIMESTAMPTZ_NS",
        "timestamp_ns": r"TIMESTAMP_NS",
        "instant": r"TIMESTAMP.*(WITH TIME ZONE|TZ.*)",
        "timestamp": r"TIMESTAMP.*|DATE",
    }
    return next((kind for kind, pattern in patterns.items() if re.fullmatch(pattern, type_name)), "other")


def describe(connection: duckdb.DuckDBPyConnection, relation: str) -> dict[str, Kind]:
    described = connection.execute(f"describe select * from {relation}").fetchall()
    return {name: duckdb_kind(type_name) for name, type_name, *_ in described}


def _how_to_name(role: str) -> str:
    flag = f" ({_FLAGS[role]} COLUMN)" if role in _FLAGS else ""
    return f"Name the right one with columns: {{{role}: COLUMN}}{flag}."


@contextmanager
def reading(name: str, aliases: Callable[[], dict[str, str]] = dict) -> Iterator[None]:
    """Turn a reader's failure into a message. `aliases` give the user's name for each scratch copy."""
    try:
        yield
    except duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        text = str(error)
        if "Could not write" in text or "No space left" in text:
            raise
        name = next((shown for path, shown in aliases().items() if path in text), name)
        for path, shown in aliases().items():
            text = text.replace(path, shown)
        if ragged := re.search(r"Line: (\d+).*Expected Number of Columns: (\d+) Found: (\d+)", text, re.S):
            line, expected, found = ragged.groups()
            raise InputError(
                f"{name}, line {line}: {'more' if int(found) > int(expected) else 'fewer'} values than "
                f"the header's {expected}. Put quotes around a value that holds the separator, and "
                "remove notes, totals or a cut-off last line."
            ) from None
        cause = " ".join(text.split("Possible")[0].split("\nLINE")[0].split())
        raise InputError(f"{name} cannot be read: {cause[:400]}") from None
