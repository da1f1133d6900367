"""One run: its models, its clock, and its rows in the `runs` table."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from evaluators.config.project import Project
from evaluators.errors import WarehouseError
from evaluators.metrics.scheme import Scheme
from evaluators.sources.log import Log
from evaluators.sources.side_files import load_scheme
from evaluators.state.blame import MACHINE_FAILURES, cause_of, is_interrupt, is_models_own
from evaluators.state.lock import exclusive
from evaluators.state.marks import Memos
from evaluators.state.migrations import migrate
from evaluators.warehouse import dbt
from evaluators.warehouse.engines.base import Engine
from evaluators.warehouse.engines.connect import connect

# Rows written while a run reads, or by a clock that is a little fast, are not from the future.
CLOCK_SLACK = timedelta(minutes=10)
_MERGES = "merged labels"


@dataclass
class Record:
    run_id: str
    model_name: str
    started_at: datetime
    through: date
    status: Literal["running", "done", "quarantined", "blocked"] = "running"
    message: str | None = None
    rows_read: int = 0
    days_read: int = 0
    days_restated: int = 0
    seconds: float | None = None


@dataclass
class Run:
    project: Project
    engine: Engine
    scratch: Path
    id: str = ""
    through: date = date.max
    full_refresh: bool = False
    records: dict[str, Record] = field(default_factory=dict)
    # Called as soon as there are rows to count, so that dbt and the checks can load meanwhile.
    on_work: Callable[[], None] = lambda: None
    # Kept from step to step, so that a text file is parsed once.
    logs: dict[str, Log] = field(default_factory=dict)
    _schemes: dict[str, Scheme] = field(default_factory=dict)

    @property
    def today(self) -> date:
        return wall_clock(self.project.timezone).date()

    @property
    def models(self) -> list[str]:
        """The models that this run is still working on."""
        return [name for name, record in self.records.items() if record.status != "blocked"]

    def scheme(self, name: str) -> Scheme:
        if name not in self._schemes:
            loaded = load_scheme(self.engine.workbench, self.project.models[name], self.project.root)
            self._schemes[name] = replace(loaded, merges=json.loads(Memos(self.engine, name).get(_MERGES) or "{}"))
        scheme = self._schemes[name]
        if scheme.taxonomy and not scheme.depth:
            depth = Memos(self.engine, name).get(f"depth {scheme.taxonomy.separator}")
            self._schemes[name] = scheme.with_depth(int(depth)) if depth else scheme
        return self._schemes[name]

    def merge_labels(self, name: str, merges: dict[str, str]) -> None:
        Memos(self.engine, name).set(_MERGES, json.dumps(merges, sort_keys=True))
        self._schemes[name] = replace(self.scheme(name), merges=merges)

    @contextmanager
    def guard(self, name: str) -> Iterator[None]:
        """Whatever goes wrong with one model blocks that model, and the others go on."""
        try:
            yield
        except Exception as error:
            if not is_models_own(error):
                raise
            if name in self.records:  # the others are only looked at
                self.record(name, status="blocked", message=cause_of(error))

    def each(self, work: Callable[[Run, str], object]) -> None:
        for name in self.models:
            with self.guard(name):
                work(self, name)

    def hold_back(self, name: str, message: str) -> None:
        """Note that this run has quarantined a day or set a file aside."""
        earlier = self.records[name].message or ""
        if message not in earlier:
            self.record(name, status="quarantined", message=f"{earlier} {message}".strip())

    def record(self, name: str, **changes: object) -> None:
        vars(self.records[name]).update(changes)
        self._save([name])

    def finish(self) -> None:
        for record in self.records.values():
            record.seconds = (wall_clock("UTC") - record.started_at).total_seconds()
            record.status = "done" if record.status == "running" else record.status
        self._save(list(self.records))

    def _save(self, names: list[str]) -> None:
        where = f"run_id = {self.engine.quote(self.id)} and {self.engine.among('model_name', names)}"
        self.engine.write("runs", where, [asdict(self.records[name]) for name in names])


def wall_clock(zone: str) -> datetime:
    return datetime.now(UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)


@contextmanager
def open_warehouse(project: Project, run_id: str, lease_seconds: float = 0) -> Iterator[Engine]:
    """Locked against other runs, and in the current format."""
    try:
        with exclusive(project.work_folder, run_id, lease_seconds), closing(connect(project)) as engine:
            migrate(engine, project)
            yield engine
    except Exception as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        if isinstance(error, MACHINE_FAILURES):
            raise WarehouseError(
                f"The run stopped: {error}\nThe published marts are whole, and the next run repairs the rest."
            ) from error
        raise


@contextmanager
def open_session(project: Project, run_id: str | None = None, lease_seconds: float = 0) -> Iterator[Run]:
    """The locked warehouse, for a command that leaves no record in `runs`."""
    run_id = run_id or f"{wall_clock('UTC'):%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}"
    with open_warehouse(project, run_id, lease_seconds) as engine, dbt.environment(project.work_folder):
        scratch = project.work_folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield Run(project, engine, scratch, run_id)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def open_run(
    project: Project,
    models: Sequence[str] = (),
    through: date | None = None,
    full_refresh: bool = False,
    run_id: str | None = None,
    lease_seconds: float = 0,
) -> Iterator[Run]:
    """Start a run, or take up the one with this id where an earlier process left it."""
    names = project.select(list(models))
    with open_session(project, run_id, lease_seconds) as run:
        run.through, run.full_refresh = min(through or run.today, run.today), full_refresh
        earlier = run.engine.rows(f"select * from runs where run_id = {run.engine.quote(run.id)}")
        found = {row["model_name"]: Record(**row) for row in earlier}
        run.records = {name: found.get(name, Record(run.id, name, wall_clock("UTC"), run.through)) for name in names}
        if new := [name for name in names if name not in found]:
            run._save(new)
        yield run
