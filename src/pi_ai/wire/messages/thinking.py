"""The `thinking` and `output_config` fields, which Messages and Converse share."""

from pi_ai.jsonio import JsonObject
from pi_ai.wire.call import Call

_INTERLEAVED_BETA = "interleaved-thinking-2025-05-14"


def thinking_fields(call: Call) -> JsonObject:
    if not call.thinks:
        return {"thinking": {"type": "disabled"}} if call.model.reasoning else {}
    if not call.compat.force_adaptive_thinking:
        return {"thinking": {"type": "enabled", "budget_tokens": call.thinking_budget}}
    display = {"display": "summarized"} if call.compat.supports_thinking_display else {}
    effort = "low" if call.effort == "minimal" else call.effort
    return {"thinking": {"type": "adaptive", **display}, "output_config": {"effort": effort}}


def thinking_betas(call: Call) -> list[str]:
    return [_INTERLEAVED_BETA] if call.thinks and not call.compat.force_adaptive_thinking else []
