"""The register of discovered classes: each new week's are added, and those found before are followed."""

import json
from collections.abc import Collection
from datetime import date

from evaluators.discovery.life import Trail, fate, follow
from evaluators.discovery.sightings import TABLES, Searches
from evaluators.errors import listing
from evaluators.fingerprint import fingerprint
from evaluators.labels.reference import reference_on
from evaluators.metrics.dynamic import Discovery
from evaluators.sql.schemas import Row
from evaluators.state.optional import Result, Upkeep
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import Engine

EXAMPLES = 20
_UPKEEP = Upkeep("discovered from", ["fct_discovered_classes"], ["discovery"])


def discoveries(engine: Engine, name: str) -> list[Discovery]:
    found = engine.rows(f"select * from fct_discovered_classes where {engine.of_model(name)} order by label")
    return [
        Discovery(
            row["label"], row["discovered_on"], row["closed_on"], row["closed_on"] and row["status"], row["became"]
        )
        for row in found
    ]


def register_classes(run: Run, name: str) -> None:
    model = run.project.models[name]
    if not model.features:
        _UPKEEP.clear(run, name, TABLES)
        return
    searches, declared = Searches(run, name), sorted(run.scheme(name).rules.declared)
    marks = [*searches.wanted.items(), *searches.live_marks.items()]
    inputs = fingerprint(marks, searches.last_day, model.discovery, model.settings_of("weights"), declared)
    _UPKEEP.refresh(run, name, inputs, lambda: _follow(run, name, searches))


def _follow(run: Run, name: str, searches: Searches) -> Result:
    model, references, last_day = run.project.models[name], run.scheme(name).references, searches.last_day

    def known(day: date) -> Collection[str]:
        reference = reference_on(day, references)
        return reference.true if reference else ()

    problems = [searches.update()]
    if not references:
        problems.append("Discovery needs a `reference` whose rows have the same `features` as the log.")
    trails = follow(searches.sightings())
    if unknown := sorted(model.discovery.dismissals.keys() - {trail.label for trail in trails}):
        problems.append(f"discovery.dismiss names {listing(unknown)}, but no such class has been discovered.")
    logged = searches.still_logged([member.day for trail in trails for member in trail.latest.members])
    rows = [
        _row(trail, fate(trail, known, model.discovery, last_day), model.ramp, last_day, logged) for trail in trails
    ]
    return Result({"fct_discovered_classes": rows}, {"discovery": " ".join(filter(None, problems))})


def _row(
    trail: Trail, discovery: Discovery, ramp: list[float], last_day: date, logged: Collection[tuple[date, str]]
) -> Row:
    latest = trail.latest
    unlabelled_first = sorted(latest.members, key=lambda member: member.labels is not None)
    examples = [m.prediction_id for m in unlabelled_first if (m.day, m.prediction_id) in logged][:EXAMPLES]
    return {
        **{column: getattr(discovery, column) for column in ("label", "discovered_on", "closed_on", "became")},
        **{column: getattr(latest, column) for column in ("sample_rows", "share", "nearest_class", "separation")},
        "last_seen_on": latest.searched_on,
        "status": discovery.status(ramp, last_day),
        "pool_weight": discovery.weight(ramp, last_day),
        "labeled_rows": len(trail.labels(last_day)),
        "example_ids": json.dumps(examples, ensure_ascii=False),
    }
