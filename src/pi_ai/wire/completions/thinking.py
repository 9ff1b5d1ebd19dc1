"""The request fields that set the thinking level. Each host family has invented its own."""

from collections.abc import Callable

from pi_ai.jsonio import JsonObject
from pi_ai.wire.call import Call
from pi_ai.wire.fields import present


def _effort(call: Call, *, when_off: bool = False) -> JsonObject:
    """`when_off` sends the model's word for `off`, if it has one. Hosts refuse a word that they do not know."""
    word = call.effort if call.thinks else call.mapped_effort if when_off else None
    return present(reasoning_effort=word) if call.compat.supports_reasoning_effort else {}


def _switch(call: Call, **when_on: object) -> JsonObject:
    return {"thinking": {"type": "enabled", **when_on} if call.thinks else {"type": "disabled"}, **_effort(call)}


def _template(call: Call, field: str, template: JsonObject | None) -> JsonObject:
    """The user's template with each `{"$var": ...}` filled in. One with no value is left out."""
    variables = {
        "thinking.enabled": call.thinks,
        "thinking.effort": call.effort if call.thinks else call.mapped_effort,
        "thinking.budget": call.thinking_budget if call.thinks else None,
    }
    filled = {}
    for name, value in (template or {}).items():
        if not (isinstance(value, dict) and "$var" in value):
            filled[name] = value
        elif (known := variables.get(value["$var"])) is not None and (call.thinks or not value.get("omitWhenOff")):
            filled[name] = known
    return {field: filled} if filled else {}


_FORMATS: dict[str, Callable[[Call], JsonObject]] = {
    "openai": lambda call: _effort(call, when_off=True),
    "openrouter": lambda call: {"reasoning": {"effort": call.effort}},
    "deepseek": _switch,
    "ant-ling": _switch,
    "zai": lambda call: _switch(call, clear_thinking=False),
    "together": lambda call: {"reasoning": {"enabled": call.thinks}, **_effort(call)},
    "qwen": lambda call: {"enable_thinking": call.thinks, **_effort(call)},
    "qwen-chat-template": lambda call: {
        "chat_template_kwargs": {"enable_thinking": call.thinks, "preserve_thinking": True}
    },
    "chat-template": lambda call: _template(call, "chat_template_kwargs", call.compat.chat_template_kwargs),
    "baseten": lambda call: (
        _template(call, "chat_template_args", call.compat.chat_template_args) | _effort(call, when_off=True)
    ),
    "string-thinking": lambda call: {"thinking": call.effort},
}


def thinking_fields(call: Call) -> JsonObject:
    if not call.model.reasoning:
        return {}
    compat = call.compat
    fields = _FORMATS[compat.thinking_format](call)
    cap = compat.thinking_token_budget_field or (compat.supports_thinking_token_budget and "thinking_token_budget")
    return {**fields, cap: call.thinking_budget} if cap and call.thinks else fields
