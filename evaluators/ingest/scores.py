"""Telling dbt what the labels of the days being counted stand for, so that it can judge each row's scores."""

from evaluators.errors import InputError
from evaluators.ingest.label_faults import known_labels
from evaluators.metrics.relabel import Relabelling, read_vocabulary
from evaluators.metrics.score_lookups import ranked_spellings, score_lookups, scored_classes
from evaluators.sources.log import Log
from evaluators.sources.scores import top_k
from evaluators.state.run import Run
from evaluators.warehouse.dictionary import load_dictionary, save_dictionary

# Each class has several hundred bins in each slice and window.
MOST_CLASSES = 100


def hand_over_scores(run: Run, name: str, log: Log, cells: str) -> set[str]:
    """`cells` is a query for their true_label, predicted_label and row_count. Gives what the build then holds."""
    engine, model, names = run.engine, log.model, log.score_names
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"The log has probabilities for {len(names):,} classes, and a night keeps those of {MOST_CLASSES}. "
            "Give the confidence and the ranked labels instead."
        )
    raw = engine.to_workbench(
        f"select true_label, predicted_label, '*' as segment_name, cast(sum(row_count) as bigint) as row_count "
        f"from ({cells}) as cells group by true_label, predicted_label"
    )
    known, scheme = known_labels(engine, name), run.scheme(name)
    scheme = scheme.with_merges(known | read_vocabulary(engine.workbench, raw, scheme))
    relabelling, dictionary = Relabelling(engine.workbench, raw, scheme, known), load_dictionary(engine)
    spellings = relabelling.spellings(name, scheme, dictionary)
    engine.replace("spellings", engine.of_model(name), f"select * from {engine.from_workbench(spellings)} as given")
    k, labels = top_k(model, names), relabelling.vocabulary.labels
    if log.ranks:
        found = engine.rows(
            ranked_spellings(f"log_rows where {engine.of_model(name)}", len(log.ranks), engine.quote(name))
        )
        others = scored_classes(name, scheme, [row["written"] for row in found], labels, dictionary)
        engine.write("spellings", "false", [row | {"level": 0} for row in others])
    for table, own in score_lookups(name, scheme, names, k, labels, dictionary).items():
        engine.write(table, engine.of_model(name), own)
    save_dictionary(engine, dictionary)
    return {own for own, is_held in {"top_k": k, "multilabel": model.is_multilabel}.items() if is_held}
