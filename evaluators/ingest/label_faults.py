"""Finding the days whose labels would give a wrong score, so that they alone are held back."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date

from evaluators.errors import InputError
from evaluators.ingest.history import Fault
from evaluators.labels.misreadings import MAX_CLASSES, check_labels, check_overlap, check_size, is_doubtful
from evaluators.labels.rules import Vocabulary
from evaluators.labels.sets import check_widths, read_label_sets, unreadable_set
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Schema
from evaluators.sql.workbench import put
from evaluators.state.run import Run
from evaluators.warehouse.engines.base import Engine

# A model that fails says one thing, or a few: ERROR, TIMEOUT. Another coding has about as many names as classes.
MOST_FAILURE_WORDS = 3
_READINGS = Schema("readings", {"written": "string", "label": "string", "is_doubtful": "boolean"})


def sides(cells: str) -> str:
    """A query for each day's labels as written, from a relation of cells. Any engine can run it."""
    return " union all ".join(
        f"select day, model_version, '{side}' as side, {side}_label as written, "
        f"cast(sum(row_count) as bigint) as row_count from {cells} as cells where trim({side}_label) <> '' "
        f"group by day, model_version, {side}_label"
        for side in ("true", "predicted")
    )


def known_labels(engine: Engine, name: str, leaving: Collection[date] = ()) -> Vocabulary:
    """The labels of every version, on all days but those that are leaving."""
    found = (
        engine.rows(
            f"select label from classes where class_id in (select {side}_class from cells where "
            f"{engine.of_model(name)} and not ({engine.on_days(leaving)}) "
            "and series_id in (select series_id from series where level = 0 and segment_name = '*'))"
        )
        for side in ("true", "predicted")
    )
    return Vocabulary(*({row["label"]: 1 for row in rows} for rows in found))


def label_faults(
    engine: Engine, written: str, scheme: Scheme, stored: Vocabulary, accepted: Collection[date]
) -> dict[date, Fault]:
    """`written` is a workbench relation shaped like `sides`. `stored` has the labels of the model's other days."""
    run = engine.workbench.execute
    run(f"create or replace temp table said as from {written}")
    faults = _take_sets_apart(engine, scheme) if scheme.options.is_multilabel else {}
    known = _resolve(engine, scheme, stored)
    # Most days have only plain labels, mostly ones that the other side knows. They need no closer look.
    found = run(
        "with shared as (select label from said inner join readings using (written) group by label "
        "having count(distinct side) = 2) "
        "select day, model_version, side, label, sum(row_count) from said inner join readings using (written) "
        "where day in (select day from said inner join readings using (written) group by day, model_version, side "
        f"having {len(known.labels) > MAX_CLASSES} or bool_or(is_doubtful) "
        "or 2 * sum(if(label in (from shared), row_count, 0)) < sum(row_count)) "
        "group by all order by 5 desc, label"
    ).fetchall()
    groups: dict[tuple[date, str], Vocabulary] = defaultdict(Vocabulary)
    for day, version, side, label, rows in found:
        getattr(groups[day, version], side)[label] = rows
    apart = {key: own for key, own in sorted(groups.items()) if _is_another_coding(own, known, scheme)}
    rows_apart: Counter[str] = Counter()
    for (_, version), own in apart.items():
        rows_apart[version] += sum(own.true.values())
    for (day, version), own in sorted(groups.items()):
        sided = {"predictions": Vocabulary(predicted=own.predicted), "truth": Vocabulary(true=own.true)}
        for blame, side in sided.items():
            try:
                check_labels(scheme.rules, side, known)
                check_size(stored.labels | side.labels)
            except InputError as error:
                faults.setdefault(day, Fault(blame, str(error)))  # type: ignore[arg-type]
        if (day, version) in apart and day not in accepted:
            try:
                check_overlap(scheme.rules, own, rows_apart[version])
            except InputError as error:
                cause = f"{error} If they are right as they are, add accept_days: [{day}]."
                is_truth = known.predicted.keys().isdisjoint(own.true)
                faults.setdefault(day, Fault("truth" if is_truth else "predictions", cause))
    return faults


def stored_faults(run: Run, name: str, days: Collection[date]) -> dict[date, Fault]:
    """`label_faults`, for days that have been counted."""
    engine = run.engine
    cells = f"(select * from raw_cells where {engine.model_days(name, days)} and segment_name = '*')"
    accepted = run.project.models[name].accept_days
    return label_faults(
        engine, engine.to_workbench(sides(cells)), run.scheme(name), known_labels(engine, name, days), accepted
    )


def _take_sets_apart(engine: Engine, scheme: Scheme) -> dict[date, Fault]:
    run = engine.workbench.execute
    read_label_sets(engine.workbench, "select distinct written as text from said", scheme.options)
    joined = "said inner join label_sets on written = text"
    unread = run(f"select distinct on (day) day, side, text, is_list from {joined} where labels is null order by all")
    faults = {
        day: Fault("truth" if side == "true" else "predictions", unreadable_set(text, is_list))
        for day, side, text, is_list in unread.fetchall()
    }
    for day, widths in run(f"select day, list(distinct width) from {joined} where width > 0 group by day").fetchall():
        try:
            check_widths(widths)
        except InputError as error:
            faults[day] = Fault("truth", str(error))
    run(f"create or replace temp table said as select said.* replace (unnest(labels) as written) from {joined}")
    return faults


def _resolve(engine: Engine, scheme: Scheme, stored: Vocabulary) -> Vocabulary:
    """Fill `readings`, and give all labels. Of a column of ids or scores, each day's commonest are enough."""
    run, most = engine.workbench.execute, 4 * MAX_CLASSES
    sizes = "select side, written, sum(row_count) from ({}) where written is not null group by all limit {}".format
    found = run(sizes("from said", most + 1)).fetchall()
    if len(found) > most:
        commonest = "row_number() over (partition by day, side order by row_count desc, written) <= 1000"
        found = run(sizes(f"from said qualify {commonest}", "all")).fetchall()
    written = stored | Vocabulary(
        *({text: n for own, text, n in found if own == side} for side in ("true", "predicted"))
    )
    rules = scheme.with_merges(written).rules
    labels = {text: label for text in {text for _, text, _ in found} if (label := rules.resolve(text)) is not None}
    rows = [{"written": text, "label": label, "is_doubtful": is_doubtful(label)} for text, label in labels.items()]
    put(engine.workbench, _READINGS, rows)
    return rules.resolve_all(written)


def _is_another_coding(own: Vocabulary, known: Vocabulary, scheme: Scheme) -> bool:
    """As opposed to a model that has failed, which is scored so that it alerts."""
    if not (own.true and own.predicted):
        return False
    if known.predicted.keys().isdisjoint(own.true):
        return scheme.rules.declared.isdisjoint(own.true) or known.true.keys().isdisjoint(own.predicted)
    is_failure = len(own.predicted) <= max(min(len(own.true) // 2, MOST_FAILURE_WORDS), 1)
    return known.true.keys().isdisjoint(own.predicted) and not is_failure
