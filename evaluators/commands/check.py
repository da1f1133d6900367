"""`classwatch check`: read each model's inputs as a run would, and store nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluators.alerts.notification import problem_of
from evaluators.alerts.settings import unknown_names
from evaluators.config.project import Model, Project
from evaluators.errors import InputError, listing
from evaluators.ingest.counts import mostly_repeats
from evaluators.ingest.history import extents
from evaluators.ingest.inputs import open_labels, open_log
from evaluators.ingest.label_faults import label_faults, sides
from evaluators.ingest.selection import log_rows
from evaluators.ingest.survey import with_copies
from evaluators.labels.misreadings import check_overlap, check_size, why_no_headline
from evaluators.labels.rules import Vocabulary
from evaluators.metrics.relabel import Relabelling
from evaluators.metrics.scheme import Scheme
from evaluators.metrics.score_lookups import unmatched_columns
from evaluators.sources.fields import with_default_label
from evaluators.sources.kpis import read_kpis
from evaluators.sources.labels import check_weight_column, label_roles, select_labels
from evaluators.sources.log import Log, field_name, roles
from evaluators.sources.parts import PartDay, check_parts, survey_parts
from evaluators.sources.side_files import load_scheme
from evaluators.sources.source import Source
from evaluators.sources.table import Column
from evaluators.sql.dialect import DUCKDB
from evaluators.state.run import Run
from evaluators.warehouse.engines.connect import connect

Fact = tuple[str, str]
# Topics of faults that a run would work around.
SET_ASIDE, HELD_BACK = "set aside", "held back"
# The topic of a setting that would do nothing.
NO_EFFECT = "no effect"


def inspect_project(project: Project) -> dict[str, tuple[list[Fact], str | None]]:
    """For each model, what was understood, and the problem that would block it."""
    found: dict[str, tuple[list[Fact], str | None]] = {}
    with TemporaryDirectory() as scratch, closing(connect(project, read_only=True)) as engine:
        for name in project.models:
            facts: list[Fact] = []
            try:
                for fact in _inspect(Run(project, engine, Path(scratch)), name):
                    facts.append(fact)
                found[name] = facts, None
            except InputError as error:
                found[name] = facts, str(error)
    return found


def _inspect(run: Run, name: str) -> Iterator[Fact]:
    model = run.project.models[name]
    scheme = load_scheme(run.engine.workbench, model, run.project.root)
    log = open_log(run, model)
    with log.source.errors():
        days = survey_parts(log, log.source.signatures())
        check_parts(log, days)
        days = with_copies(log, days, {day.day for day in days})
        yield from _log_facts(log, days)
        yield from _repeat_facts(log, days)
        logged = log_rows(
            log, extents(days), "day, model_version, true_label, predicted_label, weight, loss, rejection"
        )
        cells = (
            "select day, model_version, coalesce(true_label, '') as true_label, "
            f"coalesce(predicted_label, '') as predicted_label, {DUCKDB.macros.cell_sums()} from ({logged}) as logged "
            "where rejection is null group by day, model_version, true_label, predicted_label"
        )
        rows = _in_workbench(run, log.source, cells)
        run.engine.workbench.execute(
            f"create or replace temp table inspected as select *, '*' as segment_name, '*' as segment_value from {rows}"
        )
    if labels := open_labels(run, name):
        check_weight_column(log, labels)
        yield from _label_facts(run, name, labels)
    yield from _class_facts(run, name, scheme, _segment_values(log, days), log.score_names)
    for channel in run.project.notify:
        if name in (channel.models or [name]) and (problem := problem_of(channel)):
            yield NO_EFFECT, f"Nobody would be notified, as {problem}."
    for optional in (
        _feature_facts(run, log, max((day.day, day.part) for day in days if day.day)[1]),
        _kpi_facts(run, model),
    ):
        try:
            yield from optional
        except InputError as error:  # a run would publish the rest, and fail a data check
            yield "note", str(error)


def _in_workbench(run: Run, source: Source, query: str) -> str:
    return f"({query})" if source.is_local else run.engine.to_workbench(query)


def _columns(found: dict[str, Column | None]) -> Iterator[Fact]:
    for role, column in found.items():
        absent = "from the scores" if role == "predicted_label" else "no such column"
        yield role, f"column '{column.name}'" if column else absent


def _log_facts(log: Log, days: list[PartDay]) -> Iterator[Fact]:
    dated, parts = [day.day for day in days if day.day], {day.part for day in days}
    files = f" in {len(parts):,} files" if len(parts) > 1 else ""
    yield "predictions", f"{sum(day.row_count for day in days):,} rows{files}, {min(dated)} to {max(dated)}"
    if rejected := sum(day.rejected_count for day in days):
        yield "rejected", f"{rejected:,} rows, for their time or weight or as broken lines"
    yield from ((SET_ASIDE, day.problem) for day in days if day.problem)
    if copies := sorted({day.part for day in days if day.is_copy}):
        yield "copies", f"rows of {listing(copies, 3)} are in other files too, and count once"
    layouts = [
        roles(table, log.model) | {"sample_weight": log.weight_column(table)}
        for table in log.source.tables({day.part for day in days if day.day})
    ]
    yield from dict.fromkeys(fact for layout in layouts for fact in _columns(layout))
    if role := log.model.score_role:
        yield (
            role,
            f"of {listing(log.score_names)}" if role == "probabilities" else f"column '{log.model.column(role)}'",
        )


def _repeat_facts(log: Log, days: list[PartDay]) -> Iterator[Fact]:
    source = extents(days)
    logged = log_rows(log, source, "day, model_version, prediction_id, rejection")
    found = log.tables(source[min(source)].parts)[0].run(
        f"select day, sum(size - 1) as repeats from (select day, count(*) as size from ({logged}) as logged "
        "where prediction_id is not null and rejection is null group by day, model_version, prediction_id "
        "having count(*) > 1) as ids group by day order by day"
    )
    if found:
        yield "repeats", f"{sum(row['repeats'] for row in found):,} rows repeat an id, and only the latest counts"
    for row in found:
        cause = mostly_repeats(row["day"], int(row["repeats"]), source[row["day"]].rows)
        if cause and row["day"] not in log.model.accept_days:
            yield HELD_BACK, f"{row['day']}: {cause}"


def _label_facts(run: Run, name: str, source: Source) -> Iterator[Fact]:
    model = run.project.models[name]
    with source.errors():
        parts, zone = list(source.signatures()), run.project.timezone

        def read(some: Sequence[str]) -> None:
            for table in source.tables(some):
                table.run(f"select count(true_label) from ({select_labels(table, model, zone, False)}) as given")

        problems = source.salvage(parts, read)
        yield from ((SET_ASIDE, problem) for problem in problems.values())
        tables = source.tables(set(parts) - problems.keys())
        if not tables:
            yield "labels", f"nothing to read in '{source.name}' yet"
            return
        labels = " union all ".join(select_labels(table, model, run.project.timezone, False) for table in tables)
        counts = _in_workbench(
            run,
            source,
            f"select true_label, count(*) as row_count from ({labels}) as given "
            "where true_label is not null group by true_label",
        )
        # With no day and no prediction, they add to the true labels and to nothing else.
        run.engine.workbench.execute(
            "insert into inspected by name select *, '' as predicted_label, '' as model_version, "
            f"'*' as segment_name, '*' as segment_value from {counts}"
        )
    ((size,),) = run.engine.workbench.execute(
        "select coalesce(sum(row_count), 0) from inspected where day is null"
    ).fetchall()
    found = ", ".join(
        f"{role} from '{column.name}'" for role, column in label_roles(tables[0], model).items() if column
    )
    yield "labels", f"{size:,} rows: {found}"


def _feature_facts(run: Run, log: Log, latest: str) -> Iterator[Fact]:
    if not log.model.features:
        return
    from evaluators.sources.vectors import reference_sample

    for table in log.source.tables([latest]):
        for column in log.model.features:
            table.require(column)
    for reference in log.model.dated_references:
        _, sample = reference_sample(run.engine.workbench, reference.file, log.model, run.project.root)
        yield "features", f"{sample.vectors.shape[1]:,} numbers a row in {reference.file}"


def _kpi_facts(run: Run, model: Model) -> Iterator[Fact]:
    if model.kpis:
        figures = read_kpis(run.engine.workbench, model.kpis, model, run.project.root, run.project.timezone)
        yield "kpis", listing(figures)


def _segment_values(log: Log, days: list[PartDay]) -> dict[str, list[str]]:
    """Only where a mute names a segment, since it takes one more pass over the log."""
    source, found = extents(days), dict[str, list[str]]()
    for segment in log.model.segments if any(mute.segment for mute in log.model.alerts.mute) else ():
        logged = log_rows(log, source, f"{field_name('segment', segment)} as value")
        values = f"select distinct value from ({logged}) as logged"
        with log.source.errors():
            found[segment] = [row["value"] or "(none)" for row in log.tables(source[min(source)].parts)[0].run(values)]
    return found


def _class_facts(
    run: Run, name: str, scheme: Scheme, segments: dict[str, list[str]], score_names: list[str]
) -> Iterator[Fact]:
    engine, accepted = run.engine, run.project.models[name].accept_days
    # Late labels have no day here, and are judged together, as those of a day before all others.
    cells = f"(select * replace (coalesce(day, date '{date.min}') as day) from inspected)"
    faults = label_faults(engine, f"({sides(cells)})", scheme, Vocabulary(), accepted)
    ((day_count,),) = engine.workbench.execute("select count(distinct day) from inspected").fetchall()
    if date.min in faults or len(faults) == day_count:
        raise InputError(faults[min(faults)].cause)
    yield from ((HELD_BACK, f"{day}: {fault.cause}") for day, fault in sorted(faults.items()))
    engine.workbench.execute(f"delete from inspected where {DUCKDB.on_days(faults)}")
    if scheme.options.unlabeled:  # as the labels will be once every day has matured
        default = with_default_label("true_label", scheme.options, DUCKDB)
        engine.workbench.execute(f"update inspected set true_label = {default}")
    relabelling = Relabelling(engine.workbench, "inspected", scheme, None)
    vocabulary, scheme = relabelling.vocabulary, relabelling.scheme
    for side, counts in (("true labels", vocabulary.true), ("predicted labels", vocabulary.predicted)):
        yield (
            side,
            f"{len(counts):,}: {listing([label for label, _ in Counter(counts).most_common()])}"
            if counts
            else "none yet",
        )
    if changed := [f"{text!r} as {label!r}" for text, label in relabelling.readings.items() if text and text != label]:
        yield "read", ", ".join(changed[:10]) + (f" and {len(changed) - 10:,} more" if changed[10:] else "")
    scheme = scheme.with_depth(scheme.longest_path(vocabulary.labels))
    check_size(vocabulary.labels)
    if run.project.models[name].labels:  # a day of the log had only one side
        check_overlap(scheme.rules, vocabulary, sum(vocabulary.true.values()))
    ((size,),) = engine.workbench.execute("select sum(row_count) from inspected where day is not null").fetchall()
    unlabeled = size - (labeled := sum(vocabulary.true.values()))
    is_partial = unlabeled > 0 and not (scheme.options.unlabeled or scheme.options.is_multilabel)
    if is_partial and (doubt := why_no_headline(labeled, unlabeled, vocabulary.true, vocabulary.predicted)):
        yield "note", f"No headline. {doubt}"
    scheme.check_class_weights(vocabulary.labels)
    scheme.check_named_classes(vocabulary)
    if problem := unmatched_columns(scheme, score_names, vocabulary):
        yield NO_EFFECT, problem
    for reference in scheme.references:
        unknown = sorted(vocabulary.labels - reference.true.keys())
        yield "reference", f"{len(reference.true):,} classes" + (f"; it lacks {listing(unknown)}" if unknown else "")
    if scheme.taxonomy:
        yield (
            "taxonomy",
            f"{scheme.depth} levels, weighing {', '.join(f'{w:.2f}' for w in scheme.taxonomy.level_weights)}",
        )
    for finding in filter(None, scheme.findings(vocabulary.labels).values()):
        yield "note", finding
    if unknown_name := unknown_names(run.project.models[name].alerts, scheme, vocabulary.labels, segments):
        yield NO_EFFECT, unknown_name
