"""The warehouse's format version, and the steps from each version to the next."""

from collections.abc import Callable

from evaluators.config.project import Project
from evaluators.errors import InputError, listing
from evaluators.resources import DBT_PROJECT
from evaluators.state import format_2, format_3, format_4, format_5
from evaluators.warehouse.engines.base import Engine, blank_log_views, log_views, own_tables

# MIGRATIONS[n] takes a warehouse from version n + 1 to n + 2. A run may be killed between a step and
# its record, so each must be safe to repeat. A new table needs no step: missing ones are created first.
MIGRATIONS: list[Callable[[Engine, Project], None]] = [
    format_2.upgrade,
    format_3.upgrade,
    format_4.upgrade,
    format_5.upgrade,
]


def format_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(engine: Engine, project: Project) -> None:
    engine.prepare()
    present = engine.tables()
    if "warehouse_format" not in present:
        _claim(engine, present)
    recorded = engine.rows("select version from warehouse_format")
    found = recorded[0]["version"] if recorded else format_version()
    if found > format_version():
        raise InputError(
            f"The warehouse has format {found}, and this classwatch reads up to {format_version()}. "
            "Upgrade classwatch. Nothing was changed."
        )
    for name, schema in own_tables().items():
        if name not in present | {"warehouse_format"}:
            engine.create_table(name, schema.types(engine))
    if not recorded:
        engine.write("warehouse_format", "true", [{"version": found}])
    if found < format_version() or not {"log_rows", "log_labels"} <= present:
        blank_log_views(engine)
    for version, step in enumerate(MIGRATIONS[found - 1 :], start=found + 1):
        step(engine, project)
        engine.write("warehouse_format", "true", [{"version": version}])


def _claim(engine: Engine, present: set[str]) -> None:
    """The first table that classwatch makes. Whatever was in the schema before it is the user's."""
    ours = {*own_tables(), *log_views(), *(path.stem for path in DBT_PROJECT.glob("models/*/*.sql"))}
    if taken := sorted(present & ours):
        raise InputError(
            f"The schema {engine.private} has {listing(taken)}, which classwatch did not create and would write to. "
            "Choose another `schema` or `path` under `warehouse`. Nothing was changed."
        )
    engine.create_table("warehouse_format", own_tables()["warehouse_format"].types(engine))
