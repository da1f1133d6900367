"""Opening the warehouse that the settings name."""

from evaluators.config.project import Project
from evaluators.errors import InputError
from evaluators.warehouse.engines.base import Engine
from evaluators.warehouse.engines.duckdb import DuckDBEngine

_EXTRAS = {"postgres": ["dbt-postgres"], "spark": ["dbt-spark", "pyspark"]}


def connect(project: Project, read_only: bool = False) -> Engine:
    """A read-only engine can read the user's sources, and stores nothing."""
    settings = project.warehouse
    if settings.engine == "duckdb":
        return DuckDBEngine(project.warehouse_path, settings.memory_limit, read_only)
    if not all(map(_is_installed, _EXTRAS[settings.engine])):
        raise InputError(
            f"engine: {settings.engine} needs classwatch's `{settings.engine}` extra. "
            f"In its checkout, run: pip install '.[{settings.engine}]'"
        )
    if settings.engine == "postgres":
        from evaluators.warehouse.engines.postgres import PostgresEngine

        return PostgresEngine(settings)
    from evaluators.warehouse.engines.spark import SparkEngine

    return SparkEngine(settings, project.warehouse_path.with_suffix(".spark"))


def _is_installed(distribution: str) -> bool:
    from importlib.metadata import distributions

    return any(distributions(name=distribution))
