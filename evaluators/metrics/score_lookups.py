"""The lookups by which dbt scores a model's probabilities, and what to tell of those that it cannot use."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from evaluators.errors import listing
from evaluators.labels.ids import Dictionary
from evaluators.labels.rules import Vocabulary
from evaluators.metrics.scheme import Scheme
from evaluators.sql.schemas import Row

_FAULTS = {
    "missing": "have none",
    "not a number": "have NaN or text for one",
    "negative": "have a negative one, like a logit (apply the softmax or sigmoid first)",
    "above 1": "have one above 1, like a percentage (divide by 100)",
    "not adding up": "have probabilities that do not add up to 1 (give every class its column)",
}


def score_lookups(
    name: str, scheme: Scheme, names: Sequence[str], top_k: int | None, labels: Collection[str], dictionary: Dictionary
) -> dict[str, list[Row]]:
    """`names` are the classes of the columns score_1, score_2 and so on."""
    options, model = scheme.options, {"model_name": name}
    # In a binary model, a confidence tells the positive class's probability.
    is_binary = options.score_role == "score" or len(labels) <= 2
    written = [own or (options.positive if is_binary else None) for own in names]
    kind, is_ranked = (
        "probabilities" if options.score_role == "probabilities" else "score",
        "ranked_labels" in options.columns,
    )
    return {
        "scored_models": [model | {"is_multilabel": options.is_multilabel, "top_k": top_k, "is_ranked": is_ranked}],
        "score_slots": [
            model
            | {
                "place": place,
                "kind": kind,
                "written": own,
                "class_id": dictionary.class_id(scheme.class_of(own, labels)),
            }
            for place, own in enumerate(written, start=1)
            if own
        ],
    }


def scored_classes(
    name: str, scheme: Scheme, written: Iterable[str], labels: Collection[str], dictionary: Dictionary
) -> list[Row]:
    return [
        {"model_name": name, "written": own, "class_id": dictionary.class_id(scheme.class_of(own, labels))}
        for own in sorted(written)
    ]


def ranked_spellings(rows: str, ranks: int, name: str) -> str:
    """A query for the ranked labels that no row has as its truth or its prediction. `name` is SQL."""
    texts = " union ".join(f"select ranked_{place + 1} as written from {rows}" for place in range(ranks))
    known = f"select written from spellings where model_name = {name}"
    return f"select written from ({texts}) as ranked where written is not null except {known}"


def unmatched_columns(scheme: Scheme, names: Collection[str], vocabulary: Vocabulary) -> str | None:
    """A class may be too rare to have occurred, or too new to have a column. Both at once look like a misspelling."""
    if scheme.options.score_role != "probabilities" or len(names) < 2:
        return None
    labels = {*vocabulary.true, *scheme.rules.declared}
    classes = {name: scheme.class_of(name, vocabulary.labels) for name in names}
    if len(set(classes.values())) < len(classes):
        twins = [name for name, own in classes.items() if list(classes.values()).count(own) > 1]
        return f"The probabilities of {listing(twins)} are of one class. Add them up into one column."
    unknown, lacking = [name for name in names if classes[name] not in labels], labels - set(classes.values())
    if not (unknown and lacking):
        return None
    return (
        f"The probabilities of {listing(unknown)} match no class, and {listing(sorted(lacking))} have none. "
        "Pair them with label_map (--label-map OLD=NEW), or name a list's places with probability_labels (labels=)."
    )


def unusable_scores(faults: Mapping[str, int], rows: int, is_any_used: bool) -> str:
    told = ", and ".join(f"{size:,} {_FAULTS[fault]}" for fault, size in sorted(faults.items()))
    if not is_any_used:
        return f"No score can be used: of {rows:,} rows, {told}."
    return f"Not every score can be used: of {rows:,} rows, {told}. Those rows count for their labels alone."


def score_doubts(model: Row, scheme: Scheme, lacking: Collection[str]) -> list[str]:
    """`model` is a row of fct_probability_metrics for '*'. `lacking` are the true classes that have no score."""
    doubts, role = [], scheme.options.score_role
    if (model["roc_auc_upper"] or 1) < 0.5:
        guess = "Is the confidence really one class's score?" if role == "confidence" else "Are they another class's?"
        doubts.append(f"The scores have a ROC-AUC of {model['roc_auc']:.2f}, worse than chance. {guess}")
    if role == "score" and model["ece"] is None:
        doubts.append(
            "Some scores are outside 0 to 1, like logits or percentages, so they only rank the rows: there is no "
            "log loss, Brier score or calibration."
        )
    if role == "probabilities" and lacking and model["log_loss"] is None:
        doubts.append(f"There is no probability of {listing(sorted(lacking))}, and so no log loss or Brier score.")
    return doubts
