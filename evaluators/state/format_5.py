"""From format 4 to one that has estimates, and labels that say how they were drawn."""

from evaluators.config.project import Project
from evaluators.warehouse.engines.base import Engine, own_tables


def upgrade(engine: Engine, _: Project) -> None:
    for table in ("windows", "late_labels", "dim_models"):
        engine.add_columns(table, own_tables()[table].types(engine))
