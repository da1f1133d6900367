"""Each setting declares what a change to it redoes, and each step asks for the settings that concern it."""

from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

Redone = Literal[
    "placing",  # which rows there are, and on which day: every file is surveyed and counted again
    "numbers",  # how a file's numbers are read
    "rows",  # what is kept of each row: the days that still have rows are counted again
    "spelling",  # what a label as written stands for: all cells are relabelled
    "slices",  # which series a cell belongs to: likewise
    "scores",  # every window is scored again
    "weights",  # the windows whose classes or weights it changes are scored again
    "alerts",
    "checks",
    "discovery",
    "kpis",
    "review",
    "direct",  # every run looks at it, or at the files that it names, and redoes the days that differ
]


def setting(default: Any, *redoes: Redone) -> Any:
    """A dataclass field. A required one has the default MISSING."""
    if isinstance(default, Hashable) and not is_dataclass(default):
        return field(default=default, metadata={"redoes": redoes})
    return field(default_factory=lambda: copy(default), metadata={"redoes": redoes})


@dataclass(frozen=True)
class Settings:
    def settings_of(self, *redone: Redone) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self) if set(own.metadata["redoes"]) & set(redone)}
