"""The warehouse's format version, and the steps from each version to the next."""

from collections.abc import Callable

from evaluators.errors import InputError
from evaluators.warehouse.engine import Engine, log_views, own_tables

# MIGRATIONS[n] takes a warehouse from version n + 1 to n + 2. A run may be killed between a step and
# its record, so each must be safe to repeat. A new table needs no step: missing ones are created.
MIGRATIONS: list[Callable[[Engine], None]] = []


def format_version() -> int:
    return len(MIGRATIONS) + 1


def migrate(engine: Engine) -> None:
    engine.prepare()
    recorded = engine.rows("select version from warehouse_format") if "warehouse_format" in engine.tables() else []
    found = recorded[0]["version"] if recorded else format_version()
    if found > format_version():
        raise InputError(
            f"The warehouse has format {found}, and this classwatch reads up to {format_version()}. "
            "Upgrade classwatch. Nothing was changed."
        )
    for version, step in enumerate(MIGRATIONS[found - 1 :], start=found + 1):
        step(engine)
        engine.write("warehouse_format", "true", [{"version": version}])
    present = engine.tables()
    for name, schema in own_tables().items():
        if name not in present:
            engine.create_table(name, schema.types(engine))
    if not recorded:
        engine.write("warehouse_format", "true", [{"version": format_version()}])
    if not {"log_rows", "log_labels"} <= present:
        blank_log_views(engine)


def blank_log_views(engine: Engine) -> None:
    """Between builds the views point at no file, so that `classwatch dbt` works at any time."""
    for name in ("log_rows", "log_labels"):
        engine.create_view(name, log_views()[name].select([], engine))
