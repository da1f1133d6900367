"""Names that are written in two ways and mean one thing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from evaluators.errors import listing

_DIGITS = {"false": "0", "true": "1"}
# Weka writes 1:? and PyTorch -100.
NULL_LIKE = re.compile(r"#?n/?a|<na>|none|null|nan|\\n|(\d+:)?\?|-|-100|pending|unlabell?ed", re.IGNORECASE)


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Names that differ only in case, in letter width or by a closing full stop."""
    groups = defaultdict(list)
    for name in sorted(set(names)):
        groups[_folded(name)].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".").removesuffix("。")


def _mergeable(names: Iterable[str]) -> list[list[str]]:
    """Case can be all that tells two short names apart, as with c and C, or Co and CO."""
    return [group for group in look_alikes(names) if not ((name := _folded(group[0])).isalpha() and len(name) <= 2)]


def label_merges(true: Collection[str], predicted: Collection[str], named: Collection[str]) -> dict[str, str]:
    """For each spelling that is no class of its own, its class. Those that the user has `named` stay as they are."""
    merges: dict[str, str] = {}
    labels = {*true, *predicted, *named}
    for group in _mergeable(labels):
        fixed, said, given = ([name for name in group if name in names] for names in (named, predicted, true))
        # Two spellings that the model and the truth both use are two classes.
        choices = fixed or (given if len(given) == 1 and given[0] in said else said) or group[-1:]
        if len(choices) == 1:
            merges |= {name: choices[0] for name in group if name != choices[0]}
    truth_values = _truth_values(labels - merges.keys(), named)
    return {name: truth_values.get(own, own) for name, own in merges.items()} | truth_values


def _truth_values(labels: set[str], named: Collection[str]) -> dict[str, str]:
    """true and false are 1 and 0, where both are in use and no other number is."""
    words = {label: _DIGITS[label.casefold()] for label in labels if label.casefold() in _DIGITS}
    numbers = {label for label in labels if label.isdecimal()}
    if not words or not numbers or not numbers <= {"0", "1"}:
        return {}
    if words.keys().isdisjoint(named):
        return words
    return {digit: word for word, digit in words.items() if digit in numbers and digit not in named}


def same_class(name: str, labels: Collection[str]) -> str | None:
    """The one label that a setting or a column's name stands for. A column cannot keep every space and sign."""

    def bare(text: str) -> str:
        return _DIGITS.get(_folded(text)) or re.sub(r"(?<=.)[\W_]", "", _folded(text))

    fits = [name] if name in labels else [label for label in labels if bare(label) == bare(name)]
    return fits[0] if len(fits) == 1 else None


def value_merges(rows: Mapping[str, float]) -> dict[str, str]:
    """For each of a segment's values that has a commoner spelling, that spelling."""
    commonest = {name: max(group, key=lambda own: (rows[own], own)) for group in _mergeable(rows) for name in group}
    return {name: own for name, own in commonest.items() if name != own}


def spelling_finding(what: str, names: Iterable[str], merges: Mapping[str, str] | None = None) -> str | None:
    sentences = []
    if merges:
        pairs = [f"{name}' as '{own}" for name, own in sorted(merges.items())]
        sentences.append(f"{what} with two spellings were merged: {listing(pairs)}.")
    if groups := [" / ".join(group) for group in look_alikes(names)]:
        sentences.append(f"{what} that differ only in case or form are kept apart: {listing(groups)}.")
    return " ".join(sentences) or None


def label_finding(labels: Collection[str], merges: Mapping[str, str]) -> str | None:
    finding = spelling_finding("Labels", labels, merges)
    if groups := look_alikes(labels):
        return f"{finding} To merge them, set label_map: {{{groups[0][0]}: {groups[0][1]}}}."
    return finding
