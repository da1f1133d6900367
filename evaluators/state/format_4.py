"""From format 3 to one whose fingerprints are of JSON. All others merely redo their work once."""

import json

from evaluators.config.project import Project
from evaluators.fingerprint import fingerprint, stored_name
from evaluators.warehouse.engines.base import Engine


def upgrade(engine: Engine, project: Project) -> None:
    """An expired day cannot be read again, so it must still be known to have been read with today's columns."""
    renewed = {
        stored_name(sorted(own.columns.items()), sorted(own.filter.items()), own.loss_tiers): fingerprint(
            own.columns, own.filter, own.loss_tiers
        )
        for own in project.models.values()
    }
    if days := engine.rows("select * from history where reading is not null"):
        for day in days:
            reading = json.loads(day["reading"])
            day["reading"] = json.dumps(reading | {"columns": renewed.get(reading["columns"], reading["columns"])})
        engine.write("history", "reading is not null", days)
