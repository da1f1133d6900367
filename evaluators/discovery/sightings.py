"""Keeping each week's search up to date, and reading back what the searches found."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from evaluators.config.options import DatedReference
from evaluators.discovery.life import Member, Sighting
from evaluators.errors import InputError
from evaluators.fingerprint import fingerprint
from evaluators.ingest.history import History
from evaluators.ingest.rows import predictions
from evaluators.labels.reference import reference_on
from evaluators.metrics.meanings import meanings
from evaluators.sources.side_files import side_file_signature
from evaluators.sql.schemas import Row, days_between
from evaluators.state.marks import Marks
from evaluators.state.run import Run

if TYPE_CHECKING:
    from evaluators.discovery.search import Searcher

logger = logging.getLogger("classwatch")
TABLES = ("discovery_searches", "discovery_sightings", "discovery_members")
SUNDAY = 6


class Searches:
    """A search covers the seven days to each complete Sunday, and to the first day that has features."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name, self._engine, self._model = run, name, run.engine, run.project.models[name]
        counted = History(run.engine, name).counted
        self._days = {day.day: day for day in counted if day.day >= self._model.discovery.start}
        self._counts = Marks(run.engine, name, "count").done
        self._references = {
            reference: side_file_signature(reference.file, run.project.root)
            for reference in self._model.dated_references
        }
        self.last_day = max(self._days, default=date.min)
        calendar = days_between(min(self._days), min(self.last_day, run.today - timedelta(1))) if self._days else []
        due = [day for day in calendar if day.weekday() == SUNDAY or day == calendar[0]]
        self.wanted = {day: self._marks(day) for day in due if self._references and self._week(day)}

    def update(self) -> str | None:
        """Search the weeks that changed, and say what was wrong with the latest."""
        engine = self._engine
        found = engine.rows(f"select * from discovery_searches where {engine.of_model(self._name)}")
        held = {row["searched_on"]: row for row in found}
        for day in held.keys() - self.wanted.keys():
            for table in reversed(TABLES):
                self._save(table, day, [])
        problem = None
        for day, (rows_mark, labels_mark) in self.wanted.items():
            search = held.get(day, {})
            # What a week showed outlives its rows, and a part of them never replaces the whole.
            is_expired = any(self._days[own].state != "live" for own in self._week(day))
            is_stale = search.get("rows_mark") != rows_mark or self._run.full_refresh
            if not search or (is_stale and not is_expired):
                self._save("discovery_searches", day, [])
                search = {"rows_mark": rows_mark, "problem": self._search(day)}
            if search.get("labels_mark") != labels_mark:
                self._relabel(day)
                self._save("discovery_searches", day, [search | {"labels_mark": labels_mark}])
            problem = search["problem"]
        return problem

    def sightings(self) -> list[Sighting]:
        engine, of_model = self._engine, self._engine.of_model(self._name)
        found = engine.rows(f"select * from discovery_members where {of_model} order by place")
        classes = meanings(engine.workbench, (row["true_label"] for row in found), self._run.scheme(self._name))
        members = defaultdict(list)
        for row in found:
            labels, labeled_on = classes.get(row["true_label"]), row["labeled_on"] or row["day"]
            member = Member(row["day"], row["prediction_id"], labels, labeled_on)
            members[row["searched_on"], row["cluster_number"]].append(member)
        return [
            Sighting(
                centre=json.loads(row["centre"]),
                reach=json.loads(row["reach"]),
                members=members[row["searched_on"], row["cluster_number"]],
                **{key: row[key] for key in ("searched_on", "sample_rows", "share", "nearest_class", "separation")},
            )
            for row in engine.rows(
                f"select * from discovery_sightings where {of_model} order by searched_on, cluster_number"
            )
        ]

    @property
    def live_marks(self) -> dict[date, object]:
        return {
            when: self._counts.get(when) for when, day in self._days.items() if day.state == "live" and not day.fault
        }

    def still_logged(self, days: Collection[date]) -> set[tuple[date, str]]:
        """The members on these days that the source still has. No other id may be shown."""
        if not (live := sorted(self.live_marks.keys() & days)):
            return set()
        members = f"select prediction_id from discovery_members where {self._engine.model_days(self._name, live)}"
        with predictions(self._run, self._name, live) as logged:
            found = self._engine.rows(
                f"select day, prediction_id from {logged} as logged where prediction_id in ({members})"
            )
        return {(row["day"], row["prediction_id"]) for row in found}

    def _week(self, end: date) -> list[date]:
        days = days_between(end - timedelta(6), end)
        return [day for day in days if day in self._days and not self._days[day].fault]

    def _reference(self, day: date) -> DatedReference:
        references = self._run.scheme(self._name).references
        start = (reference_on(day, references) or references[0]).start
        return next(reference for reference in self._references if reference.start == start)

    def _marks(self, end: date) -> tuple[str, str]:
        model, counts = self._model, [self._counts.get(day) for day in self._week(end)]
        settings = model.settings_of("discovery", "spelling"), model.discovery.sample_rows
        rows = [count and count.mark for count in counts]
        return fingerprint(rows, self._references[self._reference(end)], settings), fingerprint(counts)

    @cached_property
    def _searcher(self) -> Searcher:
        from evaluators.discovery.search import Searcher

        logger.info("Looking for new classes in %s", self._name)
        return Searcher(self._run, self._name)

    def _search(self, day: date) -> str | None:
        live = [own for own in self._week(day) if self._days[own].state == "live"]
        if not live:
            return None
        try:
            found = self._searcher.search(self._reference(day).file, live)
        except InputError as error:
            # What the week showed before stays, so that a broken file does not restate the pool.
            return f"Discovery could not search the week to {day}. {error}"
        self._save("discovery_members", day, found.members)
        self._save("discovery_sightings", day, found.sightings)
        return found.problem

    def _relabel(self, day: date) -> None:
        """Give a search's members the labels that have arrived since, each with its day."""
        engine = self._engine
        kept = f"discovery_members where {engine.model_days(self._name, [day], 'searched_on')}"
        members = engine.rows(f"select * from {kept}") if self._model.labels else []
        if not members:
            return
        with predictions(self._run, self._name, sorted({member["day"] for member in members})) as logged:
            found = engine.rows(
                "select logged.day, logged.prediction_id, max(logged.true_label) as true_label, "
                f"cast(max(given.labeled_at) as date) as labeled_on from {logged} as logged "
                "left join log_labels as given "
                "on logged.day = given.day and logged.prediction_id = given.prediction_id "
                f"where logged.prediction_id in (select prediction_id from {kept}) "
                "group by logged.day, logged.prediction_id"
            )
        labels = {(row["day"], row["prediction_id"]): row for row in found}
        self._save("discovery_members", day, [m | labels.get((m["day"], m["prediction_id"]), {}) for m in members])

    def _save(self, table: str, day: date, rows: list[Row]) -> None:
        key = {"model_name": self._name, "searched_on": day}
        self._engine.write(table, self._engine.model_days(self._name, [day], "searched_on"), [r | key for r in rows])
