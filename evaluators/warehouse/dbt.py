"""Calling dbt in this process, with the project's warehouse as its target."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evaluators.errors import QueryError, WarehouseError
from evaluators.resources import DBT_PROJECT
from evaluators.sql.templates import Vars
from evaluators.warehouse.engines.base import Engine

# Parsing costs more than a night's SQL, so one parse serves every build for the same target.
_manifests: dict[tuple[object, ...], Future[Any]] = {}
_QUIET = ["--no-write-json", "--log-level", "none", "--log-level-file", "info"]
_OUTAGE = re.compile(
    "connection to server|server closed the connection|terminating connection|connection already closed|No space left"
)


class DbtError(QueryError):
    """A dbt model or test failed."""


@contextmanager
def environment(folder: Path) -> Iterator[None]:
    """dbt is called inside this. It then writes only under `folder`, never beside its installed project."""
    # As variables, these suit every subcommand, and override those meant for another dbt project.
    settings = {
        "DBT_PROJECT_DIR": str(DBT_PROJECT),
        "DBT_PROFILES_DIR": str(folder / "dbt"),
        "DBT_TARGET_PATH": str(folder / "dbt" / "target"),
        "DBT_LOG_PATH": str(folder / "dbt" / "logs"),
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "CLASSWATCH_COMMAND": "yes",
    }
    foreign = [name for name in os.environ if name.startswith("DBT_") and not name.startswith("DBT_ENV_")]
    before = {name: os.environ.pop(name) for name in foreign}
    os.environ.update(settings)
    try:
        yield
    finally:
        wait(_manifests.values())  # a parse that is still under way reads them
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


def preload(engine: Engine, folder: Path) -> Future[Any]:
    """Import dbt and parse the project on another thread, which leaves this one to the database."""
    profile = engine.dbt_profile()
    database = Path(str(profile["path"])).name if "path" in profile else profile.get("dbname")
    target = (engine.kind, database, profile["schema"])
    if target not in _manifests or (_manifests[target].done() and _manifests[target].exception()):
        _write_profile(engine, folder)
        _manifests[target] = ThreadPoolExecutor(1).submit(
            lambda: _checked(_call(engine, ["parse", *_QUIET]), folder).result
        )
    return _manifests[target]


def build(engine: Engine, folder: Path, selectors: Sequence[str], variables: Vars, idle: Iterable[str] = ()) -> None:
    """Build the selected models but the idle ones, and run the reconciliation tests over them."""
    manifest = preload(engine, folder).result()
    # Grain tests read all of history, so they and the unit tests are left to `classwatch dbt test`.
    selection = ["--select", *selectors, "--exclude", "test_type:generic", "test_type:unit", *idle, "--fail-fast"]
    arguments = ["build", *selection, "--vars", json.dumps(variables), *_QUIET]
    built = _checked(invoke(engine, folder, arguments, manifest), folder)
    if not built.result.results:
        raise DbtError(f"dbt found nothing to build for {' '.join(selectors)}.")


def empty(engine: Engine, tables: Iterable[str], model_names: Iterable[str]) -> list[str]:
    """Those that have no rows of these models. A build that would add none to them can leave them out."""
    rows = f"where {engine.among('model_name', model_names)} limit 1"
    present = engine.tables()
    return [name for name in tables if name not in present or not engine.rows(f"select 1 as found from {name} {rows}")]


def invoke(engine: Engine, folder: Path, arguments: Sequence[str], manifest: Any = None) -> Any:
    _write_profile(engine, folder)
    return _call(engine, arguments, manifest)


def _write_profile(engine: Engine, folder: Path) -> None:
    (folder / "dbt").mkdir(parents=True, exist_ok=True)
    output = {name: _unrendered(value) for name, value in engine.dbt_profile().items()}
    profiles = {"classwatch": {"target": engine.kind, "outputs": {engine.kind: output}}}
    (folder / "dbt" / "profiles.yml").write_text(json.dumps(profiles, indent=2, ensure_ascii=False), encoding="utf-8")


def _call(engine: Engine, arguments: Sequence[str], manifest: Any = None) -> Any:
    from dbt.cli.main import dbtRunner

    try:
        outcome = dbtRunner(manifest).invoke(list(arguments))
        if outcome.exception and not isinstance(outcome.exception, Exception):
            raise outcome.exception  # dbt hands back even an interrupt as a result
        return outcome
    finally:
        engine.release_dbt()


class EnvVar(str):
    """The name of a variable that dbt is to read a profile's value from."""


def _unrendered(value: object) -> object:
    """dbt renders a profile as Jinja, and the user's paths are not templates."""
    if isinstance(value, EnvVar):
        return f"{{{{ env_var('{value}', '') }}}}"
    if isinstance(value, dict):
        return {name: _unrendered(inner) for name, inner in value.items()}
    return value.replace("{", "{{ '{' }}") if isinstance(value, str) else value


def _checked(outcome: Any, folder: Path) -> Any:
    if outcome.success:
        return outcome
    results = getattr(outcome.result, "results", [])
    failed = [f"{r.node.name}: {r.message}" for r in results if str(r.status) in ("error", "fail")]
    cause = " ".join((failed[0] if failed else str(outcome.exception)).split())
    raise (WarehouseError if _OUTAGE.search(cause) else DbtError)(
        f"dbt failed. {cause[:600]} (See {folder / 'dbt' / 'logs' / 'dbt.log'}.)"
    )
