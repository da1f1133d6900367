"""A model's `discovery` block."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from pydantic import Field, PositiveInt


@dataclass(frozen=True, kw_only=True)
class DiscoverySettings:
    start: date = field(default=date.min, metadata={"alias": "from"})
    # DBSCAN's memory can grow with the square of the sample.
    sample_rows: Annotated[int, Field(ge=100, le=20_000)] = 4000
    min_labels: PositiveInt = 3
    dismiss: list[str] | dict[str, date] = field(default_factory=list)

    @property
    def dismissals(self) -> dict[str, date]:
        """A class that is dismissed with no date never counted."""
        return self.dismiss if isinstance(self.dismiss, dict) else dict.fromkeys(self.dismiss, date.min)
