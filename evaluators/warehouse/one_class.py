"""Finding one class among labels as they were written."""

from evaluators.metrics.relabel import read_vocabulary
from evaluators.metrics.scheme import Scheme
from evaluators.sql.dialect import DUCKDB
from evaluators.warehouse.engines.base import Engine


def with_class(engine: Engine, query: str, scheme: Scheme, label: str) -> str:
    """A query with true_label and predicted_label, as a workbench relation with three more columns.

    They say whether the row is labelled, and whether each side is, or includes, the class.
    """
    rows = engine.to_workbench(f"select stored.*, '*' as segment_name from ({query}) as stored")
    resolved = {text: scheme.rules.resolve(text) for text in read_vocabulary(engine.workbench, rows, scheme).labels}
    spellings = [text for text, meaning in resolved.items() if meaning == label]
    if scheme.options.is_multilabel:
        member = DUCKDB.among("member", spellings)
        texts = f"(select text from (select text, unnest(labels) as member from label_sets) where {member})"
        tests = [f"true_label in {texts}", f"predicted_label in {texts}", "true_label in (select text from label_sets)"]
    else:
        blanks = [text for text, meaning in resolved.items() if meaning is None]
        tests = [DUCKDB.among(side, spellings) for side in ("true_label", "predicted_label")]
        tests.append(f"not {DUCKDB.among('true_label', blanks)}")
    return f"(select *, {tests[0]} as is_true, {tests[1]} as is_predicted, {tests[2]} as is_labeled from {rows})"
