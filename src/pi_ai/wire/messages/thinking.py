"""The `thinking` and `output_config` fields, which Messages and Converse share."""

from pi_ai.jsonio import JsonObject
from pi_ai.wire.call import Call

_INTERLEAVED_BETA = "interleaved-thinking-2025-05-14"
_BINDING_BETA = "thinking-binding-controls-2026-08-01"


def thinking_fields(call: Call) -> JsonObject:
    if not call.thinks:
        can_stop = call.model.reasoning and "off" in call.model.thinking_levels
        return {"thinking": {"type": "disabled"}} if can_stop else {}
    if not call.compat.force_adaptive_thinking:
        return {"thinking": {"type": "enabled", "budget_tokens": call.thinking_budget}}
    thinking: JsonObject = {"type": "adaptive"}
    if call.compat.supports_thinking_display:
        thinking["display"] = "summarized"
    if call.compat.binds_thinking_to_prefix:  # Only the server can tell which blocks an edit has made stale.
        thinking["block_binding"] = {"prefix_mismatch_behavior": "drop_block"}
    return {"thinking": thinking, "output_config": {"effort": adaptive_effort(call.effort)}}


def adaptive_effort(effort: str) -> str:
    return "low" if effort == "minimal" else effort


def thinking_betas(call: Call) -> list[str]:
    """The betas without which `thinking_fields` would be refused, or would do less."""
    if not call.thinks:
        return []
    if not call.compat.force_adaptive_thinking:
        return [_INTERLEAVED_BETA]
    return [_BINDING_BETA] if call.compat.binds_thinking_to_prefix else []
