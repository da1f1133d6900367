"""Which project a DAG run is for, and through which day."""

import os
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from evaluators.config.load import load_project
from evaluators.config.project import Project
from evaluators.errors import InputError

Config = Path | str | None


@dataclass(frozen=True)
class Order:
    """What one DAG run asks for."""

    project: Project
    run_id: str
    through: date
    full_refresh: bool = False
    is_cleared: bool = False


def find_project(config: Config) -> Project:
    if not (path := config or os.environ.get("CLASSWATCH_CONFIG")):
        raise InputError("Set CLASSWATCH_CONFIG to the path of classwatch.yml wherever Airflow runs tasks.")
    return load_project(Path(path))


def last_day(zone: str, moment: datetime, chosen: str | None = None) -> date:
    """The chosen day, or else the one before `moment`; but never a day that has yet to end."""

    def day_before(when: datetime) -> date:
        return when.astimezone(ZoneInfo(zone)).date() - timedelta(1)

    return min(date.fromisoformat(chosen) if chosen else day_before(moment), day_before(datetime.now(UTC)))
