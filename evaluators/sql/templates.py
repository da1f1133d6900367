"""Rendering the dbt project's SQL without dbt, so that no formula is written twice."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.runtime import Macro

from evaluators.resources import DBT_PROJECT, PACKAGE

# dbt's --vars, which macros/build.sql reads.
Vars = Mapping[str, list[str]]
_vars: ContextVar[Vars | None] = ContextVar("vars", default=None)


@dataclass(frozen=True)
class DbtModel:
    sql: str
    parents: tuple[str, ...]
    is_view: bool


class _MacroReturn(Exception):  # noqa: N818
    """How dbt's `return()` hands back a value that is not text."""


def render(name: str, engine: str = "duckdb", variables: Vars | None = None, /, **values: object) -> str:
    """A dbt model, or one of the package's own .sql files. Both may call the dbt macros."""
    before = _vars.set(variables)
    try:
        return _environment(engine).get_template(name).render(values)
    finally:
        _vars.reset(before)


def macro(name: str) -> Callable[..., Any]:
    found: Any = _environment("duckdb").globals[name]
    return found  # type: ignore[no-any-return]


@cache
def dbt_model(name: str, holds: frozenset[str]) -> DbtModel:
    """For windows of one day, which makes its SQL quicker to plan."""
    settings: dict[str, str] = {}

    def config(**chosen: str) -> str:
        settings.update(chosen)
        return ""

    sql = render(name, "duckdb", {"holds": list(holds)}, config=config, window_parts=_one_day)
    # Macros call ref() too, so the rendered text is the one full record of what a model reads.
    parents = tuple(other for other in _paths() if f"/*ref*/{other} " in sql)
    return DbtModel(sql, parents, settings.get("materialized") == "view")


def _one_day(daily: str, keys: list[str], sums: list[str]) -> str:
    """A window of one day has nothing to pool."""
    return (
        f"select {macro('matrix_id')('series_id', 'day_number', 1)} as matrix_id, {', '.join(keys + sums)} from {daily}"
    )


@cache
def _paths() -> dict[str, Any]:
    files = [*(DBT_PROJECT / "models").glob("*/*.sql"), *PACKAGE.glob("*/sql/*.sql")]
    return {path.stem: path for path in files}


def _source_text(name: str) -> str:
    paths = sorted((DBT_PROJECT / "macros").rglob("*.sql")) if name == "macros" else [_paths()[name]]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def _environment(engine: str) -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source_text), undefined=StrictUndefined, extensions=["jinja2.ext.do"]
    )

    def dispatch(name: str, _package: str) -> object:
        return environment.globals.get(f"{engine}__{name}", environment.globals[f"default__{name}"])

    environment.globals.update(
        {
            "ref": lambda name: f"/*ref*/{name} ",
            "source": lambda _, table: table,
            "adapter": {"dispatch": dispatch},
            "var": lambda name, default: (_vars.get() or {}).get(name, default),
            "return": _return,
        }
    )
    for name, found in vars(environment.get_template("macros").module).items():
        if isinstance(found, Macro):
            environment.globals[name] = _returning(found)
    return environment


def _return(value: object) -> NoReturn:
    raise _MacroReturn(value)


def _returning(body: Macro) -> Callable[..., object]:
    def call(*arguments: object) -> object:
        try:
            return body(*arguments)
        except _MacroReturn as returned:
            return returned.args[0]

    return call
