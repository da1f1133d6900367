"""What a label as written stands for."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from evaluators.config.options import Options
from evaluators.labels.spellings import NULL_LIKE, label_merges

# No-break and zero-width spaces come along with pasted text, as do NULs and a terminal's colours. None can be seen.
_PASTED = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff\0")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def normalise(written: str) -> str:
    text = unicodedata.normalize("NFC", _COLOURS.sub("", written).translate(_PASTED).strip())
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


@dataclass
class Vocabulary:
    """Labels on each side, with how many rows carry them."""

    true: dict[str, int] = field(default_factory=dict)
    predicted: dict[str, int] = field(default_factory=dict)

    @property
    def labels(self) -> set[str]:
        return self.true.keys() | self.predicted.keys()

    def __or__(self, other: Vocabulary) -> Vocabulary:
        return Vocabulary(self.true | other.true, self.predicted | other.predicted)


class LabelRules:
    """`declared` are the classes that a reference or a taxonomy names. `merges` are those that `find_merges` gave."""

    def __init__(self, options: Options, declared: Iterable[str] = (), merges: Mapping[str, str] | None = None) -> None:
        self.options, self._merges = options, merges or {}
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
        return fits[0] if len(fits) == 1 else self._merges.get(label, label) or None

    def find_merges(self, resolved: Vocabulary) -> dict[str, str]:
        merges = label_merges(resolved.true, resolved.predicted, self.declared.union(self._renamed.values()))
        if (negative := normalise(self.options.negative)) not in resolved.predicted:
            return merges
        # The class under a threshold has no name in the log. It is the commonest of the other true labels.
        positive, others = self.resolve(str(self.options.positive)), Counter[str]()
        for label, rows in resolved.true.items():
            if merges.get(label, label) != merges.get(positive or "", positive) and not NULL_LIKE.fullmatch(label):
                others[merges.get(label, label)] += rows
        named = max(others, key=lambda label: (label in resolved.predicted, others[label], label), default=negative)
        return merges | ({negative: named} if named != negative else {})

    def resolve_all(self, written: Vocabulary) -> Vocabulary:
        return Vocabulary(self.resolve_counts(written.true), self.resolve_counts(written.predicted))

    def resolve_counts(self, counts: Mapping[str, int]) -> dict[str, int]:
        resolved: dict[str, int] = defaultdict(int)
        for written, rows in counts.items():
            if (label := self.resolve(written)) is not None:
                resolved[label] += rows
        return dict(resolved)


def _by_case(labels: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[label.casefold()].append(label)
    return groups
