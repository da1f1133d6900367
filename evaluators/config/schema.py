"""A JSON Schema of classwatch.yml, with which an editor completes and checks it."""

import json
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from evaluators.config.project import Project

FILE_NAME = "classwatch.schema.json"


class _AsLoaded(GenerateJsonSchema):
    """The loader reads every value as text and refuses unknown keys. An editor sees numbers and booleans too."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": ["string", "number", "boolean"]}

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"enum": [*schema["expected"], *(int(text) for text in schema["expected"] if text.isdigit())]}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        keys = schema["keys_schema"].get("expected")
        return super().dict_schema(schema) | ({"propertyNames": {"enum": keys}} if keys else {})

    def dataclass_schema(self, schema: Any) -> JsonSchemaValue:
        found: dict[str, Any] = super().dataclass_schema(schema) | {"additionalProperties": False}
        for field in fields(schema["cls"]):
            key = field.metadata.get("alias", field.name)
            if field.metadata.get("hidden"):
                del found["properties"][key]
                continue
            own = found["properties"][key]
            forms = [{name: value for name, value in own.items() if name not in ("title", "default")}]
            forms += [self.str_schema(None)] if field.type in (list[str], list[str] | None) else []
            forms += [] if key in found.get("required", ()) else [{"type": "null"}]  # a key may be left blank
            found["properties"][key] = {"anyOf": forms} | ({"default": own["default"]} if own.get("default") else {})
        return found


def settings_schema() -> str:
    schema = TypeAdapter(Project).json_schema(schema_generator=_AsLoaded)
    return json.dumps({"$schema": _AsLoaded.schema_dialect, **schema}, indent=2) + "\n"
