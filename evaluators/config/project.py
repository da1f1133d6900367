"""The contents of classwatch.yml."""

from dataclasses import MISSING, dataclass, field
from datetime import date
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import PositiveInt

from evaluators.config.alerts import AlertSettings, Channel, CheckSettings
from evaluators.config.discovery import DiscoverySettings
from evaluators.config.options import Average, Options
from evaluators.config.redoing import setting
from evaluators.config.warehouse import Warehouse
from evaluators.errors import InputError, listing, suggestion

# A measure's name starts with what is summed: a column's nulls, or else its absolute values.
NULLS = "nulls:"
ATTRIBUTION = "attribution:"


@dataclass(frozen=True, kw_only=True)
class TableSource:
    """A table in the warehouse, or in the DuckDB file named by `database`."""

    table: str
    database: Path | None = None
    updated_at: str | None = None


Source = str | list[str] | TableSource


@dataclass(frozen=True, kw_only=True)
class Model(Options):
    predictions: Source = setting(MISSING, "direct")
    labels: Source | None = setting(None, "direct")
    renamed_from: str | None = setting(None, "direct")
    filter: dict[str, str | list[str]] = setting({}, "placing")
    segments: list[str] = setting([], "rows", "slices")
    shadow_versions: list[str] = setting([], "slices", "discovery")
    primary_average: Average | None = setting(None, "scores")
    watch_columns: list[str] = setting([], "rows", "alerts")
    review_columns: list[str] = setting([], "review")
    features: list[str] = setting([], "discovery")
    discovery: DiscoverySettings = setting(DiscoverySettings(), "direct")
    attributions: list[str] = setting([], "rows", "scores")
    kpis: Path | None = setting(None, "kpis")
    accept_days: list[date] = setting([], "direct")
    ledger_days: PositiveInt = setting(180, "direct")
    detail_days: PositiveInt = setting(90, "direct")
    alerts: AlertSettings = setting(AlertSettings(), "alerts", "checks")
    checks: CheckSettings = setting(CheckSettings(), "alerts", "checks")

    def __post_init__(self) -> None:
        super().__post_init__()
        missing = {
            "samples": None if self.is_multilabel else "task: multilabel",
            "business": None if self.class_weights or self.uses_loss else "class_weights",
            "hierarchical": None if self.taxonomy else "a taxonomy",
            "explainable": None if self.explainability or self.attributions else "explainability or attributions",
            "binary": None if self.positive else "a positive_label",
        }.get(self.primary)
        if missing:
            raise InputError(f"primary_average: {self.primary_average} needs {missing}")
        if self.labels and self.unlabeled and self.unlabeled.after_days >= self.ledger_days:
            raise InputError("ledger_days must be more than the after_days of `unlabeled`, or no day could mature")
        if len({name.casefold() for name in self.segments} - {"*"}) < len(self.segments):
            raise InputError("segments must be different columns, and none may be named '*'")

    @property
    def primary(self) -> Average:
        return self.primary_average or ("binary" if self.positive else "macro")

    @property
    def measures(self) -> dict[str, str]:
        """The sums kept beside the cells, each with the column that it comes from."""
        sums = {NULLS: self.watch_columns, ATTRIBUTION: self.attributions}
        return {kind + column: column for kind, columns in sums.items() for column in columns}


@dataclass(frozen=True, kw_only=True)
class Project:
    models: dict[str, Model]
    timezone: str = "UTC"
    warehouse: Warehouse = field(default_factory=Warehouse)
    output: Path = Path("output")
    notify: list[Channel] = field(default_factory=list)
    report_url: str | None = None
    data_docs: bool = False
    # Set by the loader: the folder of the settings file.
    root: Path = field(default=Path(), metadata={"hidden": True})

    def __post_init__(self) -> None:
        if not self.models:
            raise InputError("models is empty: add a model with its `predictions`")
        try:
            ZoneInfo(self.timezone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            raise InputError(f"timezone '{self.timezone}' is unknown: use a name such as Europe/Paris") from None
        names = [*self.models, *filter(None, (model.renamed_from for model in self.models.values()))]
        if taken := [name for name in names if names.count(name) > 1]:
            raise InputError(f"renamed_from names '{taken[0]}', which another model, or this one, still uses")
        for channel in self.notify:
            self.select(channel.models or [])
        if self.report_url and not urlsplit(self.report_url).scheme:
            raise InputError("report_url is where people open report.html, such as https://bi.example.com/report.html")

    @property
    def output_folder(self) -> Path:
        return self.root / self.output

    @property
    def marts_path(self) -> Path:
        return self.output_folder / "marts.duckdb"

    @property
    def warehouse_path(self) -> Path:
        return (self.root / self.warehouse.path).resolve()

    @property
    def work_folder(self) -> Path:
        """The lock, dbt's files and scratch space. Projects that share a warehouse share it."""
        return self.warehouse_path.parent / ".classwatch" / self.warehouse_path.stem

    def select(self, names: list[str]) -> list[str]:
        """The named models, or all of them when none is named."""
        for name in names:
            if name not in self.models:
                raise InputError(
                    f"There is no model '{name}'; the settings have {listing(self.models)}."
                    + suggestion(name, self.models)
                )
        return list(dict.fromkeys(names or self.models))
