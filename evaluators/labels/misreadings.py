"""The signs that a column of labels holds something else, or that its labels cannot stand for the rest."""

import re
from collections.abc import Collection, Mapping

from evaluators.errors import InputError, listing
from evaluators.labels.rules import LabelRules, Vocabulary
from evaluators.labels.sets import NESTED, is_object
from evaluators.labels.spellings import NULL_LIKE

MAX_CLASSES = 50_000
# From this many rows on, a model that says several things and is never right is not just a bad one.
DISJOINT_ROWS = 100
# Labels are a mere handful when they are this few, and this small a share of the rows.
HANDFUL_ROWS, HANDFUL_SHARE = 20, 0.02
_FRACTION = re.compile(r"0?[.,]\d+|\d(\.\d+)?[eE]-\d+")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# Its brackets match, unlike those of an interval such as (0, 40].
_MEMBERS = r"(\s*|[\d.\s]+|\s*['\"].*|.*,.*)"
_LIST = re.compile(rf"\[{_MEMBERS}\]|\{{{_MEMBERS}\}}|\({_MEMBERS}\)", re.DOTALL)
_ANSWERS = {"true", "false", "yes", "no", "y", "n", "t", "f"}


def looks_like_list(text: str) -> bool:
    return bool(_LIST.fullmatch(text)) and not is_object(text)


def is_doubtful(label: str) -> bool:
    """`check_labels` refuses only such labels, or a side whose rows mostly have labels that the other lacks."""
    return bool(_FRACTION.search(label) or _LIST.fullmatch(label)) or bool(NULL_LIKE.fullmatch(label))


def check_labels(rules: LabelRules, new: Vocabulary, known: Vocabulary) -> None:
    """Refuse labels that would give a wrong score. `known` includes the new ones."""
    for side, counts, other in (("predicted", new.predicted, known.true), ("true", new.true, known.predicted)):
        _check_kind(rules, side, counts, other)
    strangers = new.true.keys() - known.predicted.keys() - rules.declared
    unclear = sorted(label for label in strangers if NULL_LIKE.fullmatch(label))
    if unclear and rules.options.null_values is None:
        raise InputError(
            f"The true label {listing(unclear)} is never predicted, so it may mean 'no label yet'. "
            f"If so, set null_values: ['{unclear[0]}'] (--null-value '{unclear[0]}'). "
            "If it is a class, set null_values: [] (--null-value '')."
        )


def _check_kind(rules: LabelRules, side: str, counts: Mapping[str, int], other: Collection[str]) -> None:
    half = sum(counts.values()) / 2
    doubtful = [label for label in counts if label not in rules.declared and is_doubtful(label)]
    if objects := [label for label in doubtful if is_object(label)]:
        raise InputError(f"The {side} labels are objects, such as {objects[0][:80]}. {NESTED}")
    fractions = [label for label in doubtful if label not in other and _FRACTION.search(label)]
    scores = [label for label in fractions if not re.search(r"[^-+\d.,eE\s\[\]]|^[1-9]\d*\.\d+$", label)]
    scores = [label for label in scores if not (looks_like_list(label) and "." not in label)]
    is_mostly_scores = sum(counts[label] for label in scores) > half and (other or len(scores) > 20)
    # A coarse score is mostly 0 or 1, so any fraction among numbers tells, if the other side has none.
    are_numbers = fractions and other and all(map(_NUMBER.fullmatch, counts))
    if is_mostly_scores or (are_numbers and not any(map(_FRACTION.search, other))):
        raise InputError(
            f"The {side} labels look like probabilities ({listing(scores or fractions, 3)}), and not like classes. "
            "Name that column as the score (--score, or y_score=), or give the class that the model chose."
        )
    ranks = [label for label in counts if label.isdecimal() and label not in other and label not in rules.declared]
    if set(other) == {"0", "1"} and len(ranks) > 2 and sum(counts[label] for label in ranks) > half and side != "true":
        raise InputError(
            f"The predicted labels look like scores ({listing(ranks, 3)}), where the truth is 0 or 1. "
            "Name that column as the score (--score), with a threshold (--threshold)."
        )
    lists = [label for label in doubtful if looks_like_list(label)]
    if sum(counts[label] for label in lists) > half and not rules.options.is_multilabel:
        if other and not any(map(looks_like_list, other)):
            raise InputError(
                f"The {side} labels look like lists ({listing(lists, 3)}), and those of the other side do not. If they "
                "are ranked or one-hot, give just the class. If both sides are sets of labels, set task: multilabel "
                "(--multilabel, or multilabel=True in Python)."
            )
        raise InputError(
            f"The {side} labels look like lists ({listing(lists, 3)}). For multi-label data set "
            "task: multilabel (--multilabel, or multilabel=True in Python)."
        )


def check_size(labels: Collection[str]) -> None:
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"There are over {MAX_CLASSES:,} different labels, which is the limit. "
            "Check that the label columns do not hold ids or free text."
        )


def check_overlap(rules: LabelRules, own: Vocabulary, rows: int) -> None:
    """Ids against names would score 0, and that is not the model's fault. One that is merely always wrong does."""
    true, predicted = sorted(own.true), sorted(own.predicted)
    if not true or not predicted or not own.true.keys().isdisjoint(predicted) or own.labels <= rules.declared:
        return
    if (rows >= DISJOINT_ROWS and len(predicted) > 1) or _look_like_two_codings(
        true, predicted, bool(rules.options.taxonomy)
    ):
        raise InputError(
            f"True labels ({listing(true, 3)}) and predicted labels ({listing(predicted, 3)}) have nothing in common "
            f"over {rows:,} rows. If they are two spellings of the same classes, pair them with label_map "
            "(--label-map OLD=NEW)."
        )


def _look_like_two_codings(true: list[str], predicted: list[str], may_be_paths: bool) -> bool:
    """They have different shapes, or the names of one side are cut from those of the other, and are no ancestors."""

    def shapes(labels: list[str]) -> set[str]:
        return {
            "answer" if label.casefold() in _ANSWERS else re.sub(r"-?\d+", "0", re.sub(r"[^\d]*[^\d-]", "a", label))
            for label in labels
        }

    def are_cut_from(short: list[str], long: list[str]) -> bool:
        names = [label.casefold() for label in long[:100]]
        return all(any(n.startswith(s.casefold()) or n.endswith(s.casefold()) for n in names) for s in short[:100])

    are_cut = not may_be_paths and (are_cut_from(true, predicted) or are_cut_from(predicted, true))
    return are_cut or shapes(true).isdisjoint(shapes(predicted))


def why_no_headline(
    labeled: float, unlabeled: float, true: Collection[str], unlabeled_as: Collection[str]
) -> str | None:
    """`true` are the labelled rows' classes, and `unlabeled_as` what the other rows were predicted as."""
    of_all = f"{labeled:,.0f} of {labeled + unlabeled:,.0f} rows"
    if len(true) == 1 and set(unlabeled_as) - set(true):
        return (
            f"Only {of_all} have a true label, and it is always {listing(true)}, so they cannot stand for the rest. "
            "If no label means another class, say which with unlabeled: {means: LABEL} (--unlabeled LABEL)."
        )
    if 0 < labeled < min(HANDFUL_ROWS, HANDFUL_SHARE * (labeled + unlabeled)):
        return f"Only {of_all} have a true label, which is too few to stand for the rest. Label {HANDFUL_ROWS} or more."
    return None
