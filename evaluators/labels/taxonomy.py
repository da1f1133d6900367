"""Taxonomies: each label's ancestor at every level, and what the levels weigh."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evaluators.errors import InputError, listing
from evaluators.labels.spellings import spelling_finding

MAX_DEPTH = 20


class Node(NamedTuple):
    level: int
    name: str
    parent: str | None
    is_padding: bool


@dataclass(frozen=True)
class Taxonomy:
    """Either `paths` from a table of parents, or a `separator` that splits each label."""

    paths: dict[str, tuple[str, ...]] = field(default_factory=dict)
    separator: str | None = None
    level_weights: tuple[float, ...] = ()

    @classmethod
    def from_parents(cls, edges: Iterable[tuple[str, str | None]]) -> Taxonomy:
        parents: dict[str, str | None] = {}
        for label, parent in edges:
            if parents.setdefault(label, parent) != parent:
                both = [name or "no parent" for name in (parents[label], parent)]
                raise InputError(
                    f"'{label}' has two parents in the taxonomy: {listing(both)}. "
                    "Keep one, or give the two classes different names."
                )
        names = parents.keys() | set(filter(None, parents.values()))
        return cls({name: _path_to(name, parents) for name in sorted(names)})

    @property
    def depth(self) -> int:
        return len(self.level_weights)

    def weighted(self, weights: Sequence[float] | None, depth: int) -> Taxonomy:
        """Fix the depth, and weights that add up to 1."""
        if depth > MAX_DEPTH:
            raise InputError(f"The taxonomy is {depth} levels deep; the limit is {MAX_DEPTH}.")
        weights = weights or ((0.5, 0.3, 0.2) if depth == 3 else [1.0] * depth)
        if len(weights) != depth:
            raise InputError(
                f"level_weights has {len(weights)} values, but the taxonomy is {depth} levels deep. "
                "Give one weight for each level, the top first."
            )
        return replace(self, level_weights=tuple(weight / sum(weights) for weight in weights))

    def path(self, label: str) -> tuple[str, ...]:
        """From the root down to the label. A label that is not listed is its own root."""
        if self.separator is None:
            return self.paths.get(label, (label,))
        steps = [step.strip() for step in label.split(self.separator) if step.strip()] or [label]
        return tuple(self.separator.join(steps[:end]) for end in range(1, len(steps) + 1))

    def nodes(self, label: str) -> list[Node]:
        """The label at each level. Below its own depth it is a child of itself."""
        path = self.path(label)
        names = [path[min(level, len(path) - 1)] for level in range(self.depth)]
        return [
            Node(level + 1, name, names[level - 1] if level else None, level >= len(path))
            for level, name in enumerate(names)
        ]

    def finding(self, labels: Iterable[str]) -> str | None:
        missing = sorted(set(labels) - self.paths.keys()) if self.separator is None else []
        if not missing:
            return spelling_finding("Taxonomy nodes", self.paths)
        return f"Not in the taxonomy, so each is scored as its own root: {listing(missing)}."


def _path_to(label: str, parents: dict[str, str | None]) -> tuple[str, ...]:
    upward = {label: None}
    while (parent := parents.get(next(reversed(upward)))) is not None:
        if parent in upward:
            names = list(upward)
            cycle = " -> ".join([*names[names.index(parent) :], parent])
            raise InputError(f"The taxonomy has a cycle: {cycle}. Leave the parent of a root blank.")
        upward[parent] = None
    return tuple(reversed(upward))
