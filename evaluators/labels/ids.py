"""Integer ids for classes and series. The kernel's big joins run several times faster on them."""

from collections.abc import Iterable
from typing import NamedTuple

from evaluators.sql.schemas import Row

ALL = "*"
NO_PREDICTION = "(no prediction)"
# The slice of all versions and segments, as a filter.
POOLED = "model_version = '*' and segment_name = '*'"


class Series(NamedTuple):
    model_name: str
    model_version: str
    segment_name: str
    segment_value: str
    level: int
    is_multilabel: bool


class Dictionary:
    def __init__(self, classes: Iterable[Row] = (), series: Iterable[Row] = ()) -> None:
        self.classes = {row["label"]: row["class_id"] for row in classes}
        self.series = {Series(*(row[name] for name in Series._fields)): row["series_id"] for row in series}
        self._added: dict[str, list[Row]] = {"classes": [], "series": []}

    def class_id(self, label: str) -> int:
        if label not in self.classes:
            self.classes[label] = len(self.classes)
            self._added["classes"].append({"class_id": self.classes[label], "label": label})
        return int(self.classes[label])

    def series_id(self, series: Series) -> int:
        if series not in self.series:
            flat = self.series_id(series._replace(level=0)) if series.level else len(self.series)
            self.series[series] = len(self.series)
            ids = {"series_id": self.series[series], "flat_series_id": flat}
            self._added["series"].append(series._asdict() | ids)
        return int(self.series[series])

    def take_added(self) -> dict[str, list[Row]]:
        """The rows that the `classes` and `series` tables still lack."""
        added, self._added = self._added, {"classes": [], "series": []}
        return added
