"""What a label as written stands for, and the signs that a column holds something else."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from evaluators.config.options import Options
from evaluators.errors import InputError, listing

MAX_CLASSES = 50_000
DISJOINT_ROWS = 100
_NULL_LIKE = {"na", "n/a", "#n/a", "<na>", "none", "null", "nan", "\\n"}
# No-break and zero-width spaces come along with text pasted from a page, and cannot be seen.
_PASTED = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")
_FRACTION = re.compile(r"0?[.,]\d+|\d(\.\d+)?[eE]-\d+")
_LIST = re.compile(r"[\[{(](\s*|[\d.\s]+|\s*['\"].*|.*,.*)[\]})]", re.DOTALL)


def normalise(written: str) -> str:
    text = unicodedata.normalize("NFC", written.translate(_PASTED).strip())
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def looks_like_list(text: str) -> bool:
    return bool(_LIST.fullmatch(text))


@dataclass
class Vocabulary:
    """Labels on each side, with how many rows carry them."""

    true: dict[str, int] = field(default_factory=dict)
    predicted: dict[str, int] = field(default_factory=dict)

    @property
    def labels(self) -> set[str]:
        return self.true.keys() | self.predicted.keys()

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(self.true | other.true, self.predicted | other.predicted)


class LabelRules:
    """`declared` are the classes that a reference or a taxonomy names."""

    def __init__(self, options: Options, declared: Iterable[str] = ()) -> None:
        self.options = options
        self.declared = set(declared)
        self._renamed = {normalise(old): normalise(new) for old, new in options.label_map.items()}
        self._nulls = {"", *map(normalise, options.null_values or [])}
        self._by_case = _by_case(self.declared)

    def resolve(self, written: str) -> str | None:
        label = normalise(written)
        if label in self._nulls:
            return None
        label = self._renamed.get(label, label)
        fits = self._by_case.get(label.casefold(), [])
        return fits[0] if len(fits) == 1 else label or None

    def resolve_counts(self, counts: Mapping[str, int]) -> dict[str, int]:
        resolved: dict[str, int] = defaultdict(int)
        for written, rows in counts.items():
            if (label := self.resolve(written)) is not None:
                resolved[label] += rows
        return dict(resolved)

    def check(self, new: Vocabulary, known: Vocabulary) -> None:
        """Refuse labels that would give a wrong score. `known` includes the new ones."""
        for side, counts, other in (
            ("predicted", new.predicted, known.true),
            ("true", new.true, known.predicted),
        ):
            self._check_kind(side, counts, other)
        strangers = new.true.keys() - known.predicted.keys() - self.declared
        unclear = sorted(label for label in strangers if label.casefold() in _NULL_LIKE)
        if unclear and self.options.null_values is None:
            raise InputError(
                f"The true label {listing(unclear)} is never predicted, so it may mean 'no label yet'. "
                f"If so, set null_values: [{unclear[0]}] (--null-value '{unclear[0]}'). "
                "If it is a class, set null_values: [] (--null-value '')."
            )

    def _check_kind(self, side: str, counts: Mapping[str, int], other: Collection[str]) -> None:
        half = sum(counts.values()) / 2
        undeclared = [label for label in counts if label not in self.declared]
        fractions = [label for label in undeclared if label not in other and _FRACTION.search(label)]
        scores = [label for label in fractions if not re.search(r"[^-+\d.,eE\s\[\]]|^[1-9]\d*\.\d+$", label)]
        if sum(counts[label] for label in scores) > half and (other or len(scores) > 20):
            raise InputError(
                f"The {side} labels look like probabilities ({listing(scores, 3)}). "
                "Give the class that the model chose: the argmax, or the score after a threshold."
            )
        lists = [label for label in undeclared if looks_like_list(label)]
        if sum(counts[label] for label in lists) > half and not self.options.is_multilabel:
            raise InputError(
                f"The {side} labels look like lists ({listing(lists, 3)}). For multi-label data set "
                "task: multilabel (--multilabel, or multilabel=True in Python)."
            )


def is_doubtful(label: str) -> bool:
    """Only such labels can make `LabelRules.check` refuse."""
    return bool(_FRACTION.search(label)) or looks_like_list(label) or label.casefold() in _NULL_LIKE


def check_size(labels: Collection[str]) -> None:
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"There are over {MAX_CLASSES:,} different labels, which is the limit. "
            "Check that the label columns do not hold ids or free text."
        )


def check_overlap(own: Vocabulary, rows: int) -> None:
    """Ids against names would score 0, and that is not the model's fault."""
    if rows >= DISJOINT_ROWS and own.true and own.predicted and own.true.keys().isdisjoint(own.predicted):
        raise InputError(
            f"True labels ({listing(sorted(own.true), 3)}) and predicted labels "
            f"({listing(sorted(own.predicted), 3)}) have nothing in common over {rows:,} rows. "
            "If they are two spellings of the same classes, pair them with label_map (--label-map OLD=NEW)."
        )


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Names that differ only in case, in letter width or by a closing full stop."""
    groups = defaultdict(list)
    for name in sorted(set(names)):
        groups[unicodedata.normalize("NFKC", name).casefold().removesuffix(".")].append(name)
    return [group for group in groups.values() if len(group) > 1]


def case_finding(labels: Iterable[str]) -> str | None:
    if not (groups := look_alikes(labels)):
        return None
    return (
        f"Labels that differ only in case or form are scored apart: {listing([' / '.join(g) for g in groups])}. "
        f"To merge them, set label_map: {{{groups[0][0]}: {groups[0][1]}}}."
    )


def spelling_finding(what: str, names: Iterable[str]) -> str | None:
    """For names that no setting can merge."""
    groups = [" / ".join(group) for group in look_alikes(names)]
    return f"{what} that differ only in case or form are kept apart: {listing(groups)}." if groups else None


def _by_case(labels: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[label.casefold()].append(label)
    return groups
