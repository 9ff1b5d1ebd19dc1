"""JSON Schemas in the dialect that a provider accepts.

A tool is sent as strict only if closing its objects is all that takes. Making optional parameters nullable would change
the arguments that the tool receives, and a keyword that the provider cannot enforce would fail the request.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from pi_ai.jsonio import JsonObject
from pi_ai.messages import Tool
from pi_ai.wire.call import Call
from pi_ai.wire.fields import mapping, mappings

_DEFINITIONS = ("$defs", "definitions")
_HOLDS_NAMED = ("properties", "patternProperties", *_DEFINITIONS)
_HOLDS_SOME = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not", "if", "then", "else")
_COMBINATORS = ("allOf", "anyOf", "oneOf")
_STRUCTURE = frozenset(
    [
        "type",
        "title",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "const",
        "anyOf",
    ]
)
_REFERENCES = frozenset(["$ref", "$defs"])
_BOUNDS = frozenset(
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"]
)
_REMARKS = frozenset(["default", "examples", "$schema", "$id", "$comment", "deprecated"])
_CONSTRAINTS = _BOUNDS | frozenset(
    ["minLength", "maxLength", "pattern", "format", "uniqueItems", "minProperties", "maxProperties"]
)
_MAX_INLINED = 2000  # References that each use the next twice would double the schema at every level.


class Dialect(msgspec.Struct, frozen=True):
    """What a provider's strict mode can enforce."""

    keywords: frozenset[str]
    max_tools: int
    max_loose: int | None
    """How many optional or union parameters a request may have in all. `None`: any unions, and nothing optional."""


ALL_REQUIRED = Dialect(_STRUCTURE | _REFERENCES | _BOUNDS, max_tools=128, max_loose=None)
SMALL_GRAMMAR = Dialect(_STRUCTURE, max_tools=20, max_loose=16)


class _NotStrictError(Exception):
    pass


def _map_children(node: JsonObject, change: Callable[[JsonObject], JsonObject]) -> JsonObject:
    def each(value: Any) -> Any:
        return change(value) if isinstance(value, dict) else [*map(each, value)] if isinstance(value, list) else value

    mapped = dict(node)
    for key, value in node.items():
        if key in _HOLDS_NAMED:
            mapped[key] = {name: each(child) for name, child in mapping(value).items()}
        elif key in _HOLDS_SOME:
            mapped[key] = each(value)
    return mapped


def _required(node: JsonObject) -> list[str]:
    """Old drafts have `required: true` on a property."""
    names = node.get("required")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def inline_references(schema: JsonObject) -> JsonObject:
    """The schema without `$ref`, or as it is if it refers to itself or to another document."""
    definitions = {f"#/{key}/{name}": body for key in _DEFINITIONS for name, body in mapping(schema.get(key)).items()}
    inlined = 0

    def inline(node: JsonObject, inside: tuple[str, ...]) -> JsonObject:
        nonlocal inlined
        if not isinstance(reference := node.get("$ref"), str):
            return _map_children(node, lambda child: inline(child, inside))
        inlined += 1
        if reference in inside or inlined > _MAX_INLINED:
            raise KeyError(reference)
        siblings = {key: value for key, value in node.items() if key != "$ref"}
        return inline(mapping(definitions[reference]) | siblings, (*inside, reference))

    if not definitions:
        return schema
    try:
        return inline({key: value for key, value in schema.items() if key not in _DEFINITIONS}, ())
    except KeyError:
        return schema


def without_const(node: JsonObject) -> JsonObject:
    """`const` as an `enum` of one, for a provider that ignores it."""
    node = _map_children(node, without_const)
    if "const" in node:
        node["enum"] = [node.pop("const")]
    return node


def _plain_object(schema: JsonObject) -> JsonObject:
    """An object with properties at the root. Providers refuse a union there, so its branches' properties are merged."""
    if not any(key in schema for key in (*_COMBINATORS, "$ref")):
        return schema | {"type": "object", "properties": mapping(schema.get("properties"))}
    schema = inline_references(schema)
    forms: dict[str, list[Any]] = {name: [form] for name, form in mapping(schema.get("properties")).items()}
    required = _required(schema)
    for key in _COMBINATORS:
        branches = [_plain_object(branch) for branch in mappings(schema.get(key))]
        for branch in branches:
            for name, form in mapping(branch["properties"]).items():
                if form not in forms.setdefault(name, []):
                    forms[name].append(form)
        demands = [_required(branch) for branch in branches]
        required += [name for names in demands for name in names if key == "allOf" or all(name in d for d in demands)]
    properties = {name: options[0] if len(options) == 1 else {"anyOf": options} for name, options in forms.items()}
    rest = {key: value for key, value in schema.items() if key not in _COMBINATORS}
    return rest | {"type": "object", "properties": properties, "required": list(dict.fromkeys(required))}


class _Closer:
    """Turns a schema into its strict form, counting what makes a grammar large.

    For a reply's schema, fields may be made required and constraints moved into the description: what comes back is
    checked against the original anyway.
    """

    def __init__(self, dialect: Dialect, is_reply: bool) -> None:
        self._dialect, self._is_reply = dialect, is_reply
        self.loose = 0

    def strict(self, schema: JsonObject) -> JsonObject | None:
        try:
            return self._close(schema if "$ref" in self._dialect.keywords else inline_references(schema))
        except _NotStrictError:
            return None

    def _close(self, node: JsonObject) -> JsonObject:
        node = _map_children({key: value for key, value in node.items() if key not in _REMARKS}, self._close)
        foreign = sorted(node.keys() - self._dialect.keywords)
        if foreign and not (self._is_reply and _CONSTRAINTS.issuperset(foreign)):
            raise _NotStrictError
        if foreign:
            notes = [f"{key}: {node.pop(key)}" for key in foreign]
            node["description"] = f"{node.get('description', '')} ({', '.join(notes)})".strip()
        if "$ref" in node:
            if len(node) > 1 and not self._is_reply:
                raise _NotStrictError
            return {"$ref": node["$ref"]}
        kinds = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
        if (kinds == [None] and "anyOf" not in node) or ("array" in kinds and not isinstance(node.get("items"), dict)):
            raise _NotStrictError
        self.loose += len(kinds) > 1 or "anyOf" in node
        return self._close_object(node) if "object" in kinds else node

    def _close_object(self, node: JsonObject) -> JsonObject:
        properties, required = node.get("properties"), _required(node)
        if not isinstance(properties, dict) or node.get("additionalProperties", not properties) is not False:
            raise _NotStrictError  # A map with free keys.
        if set(required) - properties.keys() or not all(isinstance(form, dict) for form in properties.values()):
            raise _NotStrictError
        optional = len(properties.keys() - set(required))
        if optional and self._is_reply:
            required = list(properties)
        elif optional and self._dialect.max_loose is None:
            raise _NotStrictError
        self.loose += optional
        return node | {"required": required, "additionalProperties": False}


class ToolSchemas:
    """The schemas of one request's tools, which share the provider's allowance for strict ones."""

    def __init__(self, call: Call, dialect: Dialect) -> None:
        self._compat, self._dialect = call.compat, dialect
        self._tools_left = (
            dialect.max_tools if call.compat.supports_strict_mode or call.compat.supports_strict_tools else 0
        )
        self._loose = 0

    def of(self, tool: Tool) -> tuple[JsonObject, bool]:
        """The schema to send, and whether to mark it strict."""
        schema = _plain_object(tool.parameters)
        if not self._compat.supports_schema_references:
            schema = inline_references(schema)
        if not self._tools_left or mapping(tool.constrained_sampling).get("type") != "json_schema":
            return schema, False
        closer, limit = _Closer(self._dialect, is_reply=False), self._dialect.max_loose
        strict = closer.strict(schema)
        if strict is None or (limit is not None and self._loose + closer.loose > limit):
            return schema, False
        self._tools_left -= 1
        self._loose += closer.loose
        return strict, True


def reply_schema(schema: JsonObject, dialect: Dialect) -> tuple[JsonObject, bool]:
    """The schema to send for `output_schema`, and whether it is strict."""
    strict = _Closer(dialect, is_reply=True).strict(schema)
    return strict or schema, strict is not None
