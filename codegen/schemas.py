"""The JSON Schemas that editors use for completion, made from the shapes that check the files."""

from typing import get_args

import msgspec

from codegen.shapes import Flag, Override, Protocol, ProviderSheet
from codegen.sheets import NOT_IN_RECORDS
from pi_ai.catalog.config import ProviderConfig
from pi_ai.jsonio import JsonObject

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def published(flags: dict[str, Flag]) -> dict[str, bytes]:
    compat = {name: _flag_schema(flag) for name, flag in flags.items()}
    (config, sheet, override), shapes = msgspec.json.schema_components([ProviderConfig, ProviderSheet, Override])
    shapes["Compat"] = {"type": "object", "properties": compat}
    for name in ("ProviderConfig", "ModelConfig", "ModelOverride"):
        shapes[name]["properties"]["compat"] = {"$ref": "#/$defs/Compat"}

    settable = {key: each for key, each in shapes["ModelOverride"]["properties"].items() if key not in NOT_IN_RECORDS}
    settable |= {"api": {"enum": list(get_args(Protocol))}}
    settable |= {f"cost.{key}": each for key, each in shapes["CostConfig"]["properties"].items()}
    settable |= {f"compat.{name}": {"$ref": f"#/$defs/Compat/properties/{name}"} for name in flags}
    shapes["Override"]["properties"]["set"] = {"type": "object", "properties": settable}
    shapes["Override"]["properties"]["add"] = {"type": "array", "items": {"$ref": "#/$defs/ModelConfig"}}

    providers = {"type": "object", "additionalProperties": config}
    roots = {
        "models": {"type": "object", "properties": {"providers": providers}},
        "provider": sheet,
        "families": {"type": "array", "items": override},
    }
    documents = {name: _DIALECT | root | {"$defs": _used(root, shapes)} for name, root in roots.items()}
    return {
        f"schemas/{name}.schema.json": msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"
        for name, document in documents.items()
    }


def _flag_schema(flag: Flag) -> JsonObject:
    kind = {"enum": flag.values} if flag.values else {"type": flag.type}
    return kind | {"description": flag.symptom + (f" Not acted on: {flag.ignored}" if flag.ignored else "")}


def _used(schema: object, shapes: JsonObject) -> JsonObject:
    """The shapes that a schema refers to, directly or through others."""
    text = msgspec.json.encode(schema).decode()
    direct = {name: shape for name, shape in shapes.items() if f'"#/$defs/{name}"' in text}
    return direct | {name: shape for each in direct.values() for name, shape in _used(each, shapes).items()}
