"""The `thinking` and `output_config` fields, which Messages and Converse share."""

from msgspec.structs import replace

from pi_ai.jsonio import JsonObject
from pi_ai.messages import Message
from pi_ai.transform import Repair
from pi_ai.wire.call import Call

_MIN_BUDGET_TOKENS = 1024
_INTERLEAVED_BETA = "interleaved-thinking-2025-05-14"


def with_feasible_thinking(call: Call) -> Call:
    """The call with thinking off, if a budget cannot be met or would have to start in the middle of a tool loop."""
    if not call.thinks or call.compat.force_adaptive_thinking:
        return call
    if call.max_tokens <= _MIN_BUDGET_TOKENS:
        reason = "max_tokens leaves no room for the smallest budget"
    elif _loop_began_without_thinking(call.messages) and not call.compat.allow_empty_signature:
        reason = "the open tool loop began without thinking"
    else:
        return call
    call.repairs.append(Repair("with_feasible_thinking", f"switched thinking off for this request: {reason}"))
    return replace(call, thinking="off")


def _loop_began_without_thinking(messages: list[Message]) -> bool:
    """Walks back over the replies whose calls were answered. User text beside results does not end a loop."""
    first, answered = None, False
    for message in reversed(messages):
        if message.role == "toolResult":
            answered = True
        elif message.role == "assistant":
            if not answered:
                break
            first, answered = message, False
    return first is not None and first.content[0].type != "thinking"


def thinking_fields(call: Call) -> JsonObject:
    if not call.thinks:
        return {"thinking": {"type": "disabled"}} if call.model.reasoning else {}
    if not call.compat.force_adaptive_thinking:
        return {"thinking": {"type": "enabled", "budget_tokens": max(call.thinking_budget, _MIN_BUDGET_TOKENS)}}
    display = {"display": "summarized"} if call.compat.supports_thinking_display else {}
    effort = "low" if call.effort == "minimal" else call.effort
    return {"thinking": {"type": "adaptive", **display}, "output_config": {"effort": effort}}


def thinking_betas(call: Call) -> list[str]:
    return [_INTERLEAVED_BETA] if call.thinks and not call.compat.force_adaptive_thinking else []
