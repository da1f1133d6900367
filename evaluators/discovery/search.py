"""One week's search for new classes, on a bounded and seeded sample of its rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import isfinite
from pathlib import Path

from evaluators.discovery.clusters import KnownSpace
from evaluators.errors import InputError
from evaluators.ingest.rows import predictions
from evaluators.metrics.meanings import meanings
from evaluators.sources.vectors import parse_vectors, reference_sample
from evaluators.sql.schemas import Row
from evaluators.state.run import Run

MEMBERS_KEPT = 200
# Rows are first thinned to this many times the sample, which leaves room for chance.
HEADROOM = 1.25


@dataclass(frozen=True)
class Found:
    sightings: list[Row]
    members: list[Row]
    problem: str | None


class Searcher:
    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name, self._model = run, name, run.project.models[name]
        self._spaces: dict[Path, tuple[KnownSpace, str | None]] = {}

    def search(self, reference: Path, days: Sequence[date]) -> Found:
        if reference not in self._spaces:
            self._spaces[reference] = self._known_space(reference)
        space, reference_problem = self._spaces[reference]
        slots = [f"extra_{place}" for place in range(1, len(self._model.features) + 1)]
        rows = self._sample(days, slots)
        parsed = parse_vectors([[row[slot] for slot in slots] for row in rows], self._model.features, space.width)
        sightings, members = [], []
        for number, cluster in enumerate(space.new_clusters(parsed.vectors, self._model.min_support), start=1):
            sightings.append(
                {
                    "cluster_number": number,
                    "sample_rows": len(cluster.members),
                    "share": len(cluster.members) / len(parsed.places),
                    "nearest_class": cluster.nearest_class,
                    "separation": cluster.separation if isfinite(cluster.separation) else None,
                    "centre": json.dumps(cluster.centre),
                    "reach": json.dumps(cluster.reach),
                }
            )
            for place, member in enumerate(cluster.members[:MEMBERS_KEPT], start=1):
                kept = {
                    column: rows[parsed.places[member]][column] for column in ("day", "prediction_id", "true_label")
                }
                members.append(kept | {"cluster_number": number, "place": place})
        problems = {f"In {reference}": reference_problem, f"In the log's week to {days[-1]}": parsed.problem}
        told = [f"{where}, {problem}." for where, problem in problems.items() if problem]
        advice = "Discovery leaves such rows out. Check `features`, and that both sides use one embedding."
        return Found(sightings, members, " ".join([*told, advice]) if told else None)

    def _known_space(self, reference: Path) -> tuple[KnownSpace, str | None]:
        run, model = self._run, self._model
        texts, parsed = reference_sample(run.engine.workbench, reference, model, run.project.root)
        classes = meanings(run.engine.workbench, texts, run.scheme(self._name))
        labelled = [place for place, text in enumerate(texts) if text in classes]
        if not labelled:
            raise InputError(f"{reference} has no labelled row with features.")
        # In multi-label data each set of labels has a place of its own.
        labels = [", ".join(sorted(classes[texts[place]])) for place in labelled]
        return KnownSpace(parsed.vectors[labelled], labels, rescale=len(model.features) > 1), parsed.problem

    def _sample(self, days: Sequence[date], slots: list[str]) -> list[Row]:
        """The rows with the lowest hashes. A first cut on the hash spares turning every vector into text."""
        engine, size = self._run.engine, self._model.discovery.sample_rows
        in_production = f"not {engine.among('model_version', self._model.shadow_versions)}"
        (counted,) = engine.rows(
            "select sum(row_count) as total from raw_cells "
            f"where {engine.model_days(self._name, days)} and segment_name = '*' and {in_production}"
        )
        time = f"substr(cast(predicted_at as {engine.string}), 1, 19)"
        draw = f"md5(concat_ws('|', {time}, coalesce(prediction_id, concat_ws('|', {', '.join(slots)}))))"
        share = HEADROOM * size / float(counted["total"] or 1)
        cut = f"{draw} < '{int(share * 16**8):08x}'" if share < 1 else "true"
        with predictions(self._run, self._name, days, self._model.features) as logged:
            found = engine.rows(
                f"select {draw} as draw, day, prediction_id, true_label, {', '.join(slots)} from {logged} as logged "
                f"where {in_production} and {cut} order by draw, model_version, true_label limit {size}"
            )
        # An input that two versions have scored is one row.
        return list({(row["day"], row["prediction_id"] or place): row for place, row in enumerate(found)}.values())
