"""Rendering the dbt project's SQL without dbt, so that no formula is written twice."""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NoReturn

from jinja2 import Environment, FunctionLoader, StrictUndefined

from evaluators.resources import DBT_PROJECT, PACKAGE

# dbt's --vars, which macros/build.sql reads.
Vars = Mapping[str, list[str]]
_vars: ContextVar[Vars | None] = ContextVar("vars", default=None)
_MACRO = re.compile(r"{% macro (\w+).*?endmacro %}", re.DOTALL)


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


def inlined(name: str, engine: str, variables: Vars) -> str:
    """A dbt model as one query, with the models that it reads as subqueries."""
    return render(name, engine, variables, ref=lambda _, parent: f"({inlined(parent, engine, variables)})")


@dataclass(frozen=True)
class Macros:
    engine: str

    def __getattr__(self, name: str) -> Callable[..., str]:
        return _environment(self.engine).globals[name]  # type: ignore[return-value]


@cache
def dbt_model(name: str, holds: frozenset[str], slots: tuple[str, ...]) -> DbtModel:
    """For windows of one day, which makes its SQL quicker to plan."""
    variables = {"classwatch_holds": list(holds), "classwatch_slots": list(slots)}
    sql = render(name, "duckdb", variables, window_parts=_one_day)
    # Macros call ref() too, so the rendered text is the one full record of what a model reads.
    parents = tuple(other for other in _paths() if f"/*ref*/{other} " in sql)
    return DbtModel(sql, parents, "/*view*/" in sql)


def _one_day(daily: str, keys: list[str], sums: list[str]) -> str:
    """A window of one day has nothing to pool."""
    matrix_id = Macros("duckdb").matrix_id("series_id", "day_number", 1)
    return f"select {matrix_id} as matrix_id, {', '.join(keys + sums)} from {daily}"


@cache
def _paths() -> dict[str, Path]:
    return {path.stem: path for path in [*(DBT_PROJECT / "models").glob("*/*.sql"), *PACKAGE.glob("*/sql/*.sql")]}


@cache
def _environment(engine: str) -> Environment:
    """As in dbt, each macro is a template of its own. It is compiled when it is first called."""
    files = (path.read_text(encoding="utf-8") for path in (DBT_PROJECT / "macros").rglob("*.sql"))
    bodies = {found[1]: found[0] for text in files for found in _MACRO.finditer(text)}
    loader = FunctionLoader(lambda name: bodies.get(name) or _paths()[name].read_text(encoding="utf-8"))
    environment = Environment(loader=loader, undefined=StrictUndefined, extensions=["jinja2.ext.do"])

    def call(name: str, *arguments: object) -> object:
        try:
            return getattr(environment.get_template(name).module, name)(*arguments).strip()
        except _MacroReturn as returned:
            return returned.args[0]

    def dispatch(name: str, _package: str) -> Callable[..., object]:
        return partial(call, f"{engine}__{name}" if f"{engine}__{name}" in bodies else f"default__{name}")

    environment.globals.update({name: partial(call, name) for name in bodies})
    environment.globals.update(
        {
            "ref": lambda _, name: f"/*ref*/{name} ",
            "source": lambda _, table: table,
            "config": lambda materialized, **_: f"/*{materialized}*/",
            "adapter": {"dispatch": dispatch},
            "var": lambda name, default: (_vars.get() or {}).get(name, default),
            "is_package": lambda: False,
            "return": _return,
        }
    )
    return environment


def _return(value: object) -> NoReturn:
    raise _MacroReturn(value)
