"""Tools whose one argument is free text that the host holds to a grammar."""

from typing import NamedTuple

from pi_ai.compat import Compat
from pi_ai.jsonio import JsonObject
from pi_ai.messages import Tool
from pi_ai.wire.fields import mapping, string


class Grammar(NamedTuple):
    parameter: str
    format: JsonObject


def grammar_of(tool: Tool, compat: Compat) -> Grammar | None:
    """`None` if the tool has to go as an ordinary function."""
    sampling = mapping(tool.constrained_sampling)
    if not compat.supports_open_ai_grammar_tools or sampling.get("type") != "grammar":
        return None
    required, properties = tool.parameters.get("required"), mapping(tool.parameters.get("properties"))
    name = string(required[0]) if isinstance(required, list) and len(required) == 1 else ""
    if mapping(properties.get(name)).get("type") != "string":
        return None
    for syntax in ("lark", "regex"):
        definition = string(mapping(sampling.get("variants")).get(f"openai_{syntax}"))
        if definition.strip():
            return Grammar(name, {"type": "grammar", "syntax": syntax, "definition": definition})
    return None
