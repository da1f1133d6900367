"""Turning a settings file, or keyword arguments, into validated settings."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, get_args, get_origin

import yaml
from pydantic import TypeAdapter, ValidationError

from evaluators.config.project import Project
from evaluators.errors import InputError, listing, suggestion

_MERGE = "tag:yaml.org,2002:merge"


class _TextLoader(yaml.SafeLoader):
    """Leaves every scalar as text, so that the labels `01`, `1.10` and `no` survive."""

    yaml_implicit_resolvers: ClassVar = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if key.tag != _MERGE and str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"'{key.value}' appears twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_project(path: Path) -> Project:
    try:
        written = yaml.load(path.read_text(encoding="utf-8-sig"), _TextLoader)
    except FileNotFoundError:
        raise InputError(
            f"{path} does not exist. Write it with `classwatch init FILE`, or name another with -c."
        ) from None
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from None
    except yaml.YAMLError as error:
        # The error's own text quotes the line, which could hold a secret pasted by mistake.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "not YAML")
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}. "
            "Check the indentation, and put quotes around a value that starts with * or holds a colon."
        ) from None
    try:
        return replace(validate(Project, written or {}), root=path.absolute().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def validate[T](kind: type[T], written: object) -> T:
    try:
        settings: T = _adapter(kind).validate_python(_known_keys(kind, written, ()))  # type: ignore[arg-type]
    except ValidationError as error:
        # Of a union's complaints, the deepest comes from the form that the user meant.
        problem = max(error.errors(), key=lambda found: len(_place(found["loc"])))
        place = ".".join(_place(problem["loc"]))
        message = "is required" if problem["type"] == "missing" else problem["msg"]
        message = message.removeprefix("Value error, ")
        if problem["type"] == "dataclass_type":
            message = "should be a block of `key: value` lines"
        raise InputError(f"{place}: {message}" if place else message) from None
    return settings


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _place(location: tuple[int | str, ...]) -> list[str]:
    """A location without the names that pydantic gives to the members of a union."""
    members = {"str", "float", "TableSource", "PathLabels", "Unlabeled"}
    return [str(step) for step in location if step not in members and "[" not in str(step)]


def _known_keys(kind: Any, written: object, place: tuple[str, ...]) -> object:
    """Refuse unknown keys by name, and drop those left blank."""
    for member in _members(kind):
        if is_dataclass(member) and isinstance(written, dict):
            known = {
                field.metadata.get("alias", field.name): field
                for field in fields(member)
                if not field.metadata.get("hidden")
            }
            for key in written.keys() - known.keys():
                hint = suggestion(key, known) or f" Known here: {listing(known, 40)}."
                raise InputError(f"unknown setting '{'.'.join((*place, key))}'.{hint}")
            return {
                key: _known_keys(known[key].type, value, (*place, key))
                for key, value in written.items()
                if value not in ("", "~", None) and (value != "null" or key in ("label", "means", "positive_label"))
            }
        if get_origin(member) is dict and isinstance(written, dict):
            keys, values = get_args(member)
            for key in written.keys() - set(get_args(keys) or written):
                hint = suggestion(key, get_args(keys)) or f" Known here: {listing(get_args(keys))}."
                raise InputError(f"unknown setting '{'.'.join((*place, key))}'.{hint}")
            return {key: _known_keys(values, value, (*place, key)) for key, value in written.items()}
        if get_origin(member) is list and isinstance(written, list):
            return [_known_keys(get_args(member)[0], item, place) for item in written]
    if kind in (list[str], list[str] | None) and isinstance(written, str):
        return [written]
    return written


def _members(kind: Any) -> Iterator[Any]:
    yield kind
    if get_origin(kind) not in (list, dict):
        yield from get_args(kind)
