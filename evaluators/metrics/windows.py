"""What the kernel is asked to score: windows, each with its classes and their weights."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from evaluators.fingerprint import fingerprint
from evaluators.labels.ids import Dictionary
from evaluators.labels.reference import Reference, reference_on
from evaluators.metrics.dynamic import Pool
from evaluators.metrics.explainable import completed
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row, day_number

PERIODS = {"day": 1, "7d": 7, "28d": 28}
LONGEST_PERIOD = max(PERIODS.values())


@dataclass(frozen=True)
class ClassList:
    reference: Reference | None
    business: dict[str, float]
    dynamic: dict[str, float]
    explainability: dict[str, float] = field(default_factory=dict)
    discovered_weight: float = 0.0

    @cached_property
    def _columns(self) -> dict[str, dict[str, float]]:
        shares = self.reference.shares if self.reference else {}
        return {
            "reference_share": shares.get("true", {}),
            "reference_predicted_share": shares.get("predicted", {}),
            "business_weight": self.business,
            "dynamic_weight": self.dynamic,
            "explainability": self.explainability,
        }

    @cached_property
    def fingerprint(self) -> str:
        size = self.reference and sum(self.reference.true.values())
        columns = [sorted(values.items()) for values in self._columns.values()]
        return fingerprint(columns, size, self.discovered_weight)

    def rows(self, labels: Collection[str]) -> dict[str, dict[str, float]]:
        rows: dict[str, dict[str, float]] = defaultdict(dict)
        columns = self._columns | {"explainability": completed(self.explainability, labels)}
        for column, values in columns.items():
            for label, value in values.items():
                rows[label][column] = value
        return rows


class ClassLists:
    """A model's class list on any day. Days between two changes share one."""

    def __init__(self, scheme: Scheme, pool: Pool | None) -> None:
        self._scheme, self._pool = scheme, pool
        starts = {reference.start for reference in scheme.references}
        self._changes = sorted(starts | (pool.change_days() if pool else set()))
        self._lists: dict[int, ClassList] = {}

    def on(self, day: date) -> ClassList:
        era = bisect_right(self._changes, day)
        if era not in self._lists:
            self._lists[era] = ClassList(
                reference_on(day, self._scheme.references),
                self._scheme.class_weights,
                self._pool.weights(day) if self._pool else {},
                self._scheme.explainability,
                self._pool.discovered_weight(day) if self._pool else 0.0,
            )
        return self._lists[era]


@dataclass(frozen=True)
class Window:
    period: str
    end: date
    classes: ClassList
    version: str | None = None


class WindowPlan:
    """Gathers the kernel's `windows` and `class_lists` for all the models of one build."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.tables: dict[str, list[Row]] = {"windows": [], "class_lists": []}
        # What some window needs, by the names in macros/build.sql.
        self.holds: set[str] = set()
        self._dictionary = dictionary
        self._list_ids: dict[tuple[str, str], int] = {}

    def add(
        self,
        model_name: str,
        scheme: Scheme,
        primary: str,
        windows: Sequence[Window],
        labels: Collection[str] = (),
        labels_weigh: bool = False,
    ) -> None:
        """`labels` are the model's own, where the dictionary also holds those of other models."""
        labels = {*(labels or self._dictionary.classes), *scheme.rules.declared}
        shared = {
            "model_name": model_name,
            "primary_average": primary,
            "labels_weigh": labels_weigh,
            **_window_settings(scheme),
        }
        if positive := scheme.options.positive:
            shared["positive_class"] = self._dictionary.class_id(scheme.class_of(positive, labels))
        needs = {
            "business": shared["business_basis"],
            "dynamic": any(window.classes.dynamic for window in windows),
            "explainable": any(window.classes.explainability for window in windows),
            "level": scheme.taxonomy,
            "multilabel": scheme.options.is_multilabel,
            "binary": positive,
            "confidence": scheme.options.score_role in ("confidence", "probabilities"),
        }
        self.holds |= {name for name, is_needed in needs.items() if is_needed}
        self.tables["windows"] += [
            shared
            | {
                "model_version": window.version,
                "period": window.period,
                "period_days": PERIODS[window.period],
                "period_end": window.end,
                "day_number": day_number(window.end),
                "class_list_id": self._list_id(model_name, window.classes, labels),
                "discovered_weight": window.classes.discovered_weight,
            }
            for window in windows
        ]

    def _list_id(self, model_name: str, classes: ClassList, labels: Collection[str]) -> int:
        key = model_name, classes.fingerprint
        if key not in self._list_ids:
            list_id = self._list_ids[key] = len(self._list_ids)
            self.tables["class_lists"] += [
                {"class_list_id": list_id, "class_id": self._dictionary.class_id(label), **values}
                for label, values in classes.rows(labels).items()
            ]
        return self._list_ids[key]


def _window_settings(scheme: Scheme) -> dict[str, object]:
    options = scheme.options
    return {
        "depth": scheme.depth,
        "class_set": options.class_set,
        "zero_division": None if options.zero_division == "exclude" else float(options.zero_division),
        "business_basis": "loss" if options.uses_loss else "weights" if options.class_weights else None,
        "is_multilabel": options.is_multilabel,
    }


def taxonomy_tables(
    model_name: str, scheme: Scheme, labels: Iterable[str], dictionary: Dictionary
) -> Iterator[tuple[str, list[Row]]]:
    taxonomy, model = scheme.taxonomy, {"model_name": model_name}
    nodes = {node for label in labels for node in taxonomy.nodes(label)} if taxonomy else set()
    yield (
        "taxonomy_nodes",
        [
            model
            | {
                "level": node.level,
                "class_id": dictionary.class_id(node.name),
                "parent_class": None if node.parent is None else dictionary.class_id(node.parent),
                "is_padding": node.is_padding,
            }
            for node in nodes
        ],
    )
    weights = enumerate(taxonomy.level_weights if taxonomy else (), start=1)
    yield "taxonomy_levels", [model | {"level": level, "level_weight": w} for level, w in weights]
