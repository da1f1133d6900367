"""Loading the cells that a model's estimates are made from."""

from dataclasses import replace
from functools import partial

from evaluators.estimates.evidence import REFERENCE_DAY, Evidence, gather, read_cells
from evaluators.estimates.outlook import Calendar
from evaluators.estimates.windows import Subject
from evaluators.ingest.label_faults import known_labels
from evaluators.ingest.late_labels import labels_weigh
from evaluators.labels.ids import ALL
from evaluators.scoring.held_out import with_reference
from evaluators.state.run import Run
from evaluators.warehouse.class_days import arrays
from evaluators.warehouse.dictionary import load_dictionary


def load_evidence(run: Run, name: str, calendar: Calendar, first: int, last: int) -> tuple[Subject, Evidence, Calendar]:
    """For the windows that end between two day numbers. The calendar gains the reference, if that is needed."""
    engine, model, scheme = run.engine, run.project.models[name], run.scheme(name)
    start, dictionary = min(map(calendar.first_used, range(first, last + 1))), load_dictionary(engine)
    on_days, known = (
        f"day_number between {start} and {last}",
        {number: own for own, number in dictionary.series.items()},
    )
    used = engine.rows(
        f"select distinct series_id, counts_in_volume from row_totals where {engine.of_model(name)} and {on_days}"
    )
    versions = {known[row["series_id"]].model_version for row in used if row["counts_in_volume"]}
    series = {row["series_id"]: known[row["series_id"]] for row in used}
    series = {number: own for number, own in series.items() if own.model_version in versions}
    wanted, is_scored = f"{engine.among('series_id', series)} and {on_days}", bool(model.score_role)
    cells = read_cells(partial(arrays, engine), engine, wanted, is_scored)
    if not calendar.settled_by(start - 1, 1) and (
        joined := with_reference(cells, series, dictionary, scheme, run.project.root)
    ):
        cells, calendar = joined, replace(calendar, settled=[REFERENCE_DAY, *calendar.settled])
    labels = known_labels(engine, name).labels | scheme.rules.declared
    subject = Subject(name, scheme, dictionary, labels, versions - {ALL, *model.shadow_versions})
    return subject, gather(series, *cells, has_bands=is_scored, labels_weigh=labels_weigh(run, name)), calendar
