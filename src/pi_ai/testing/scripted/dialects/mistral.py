"""Mistral's chat API: Chat Completions with stricter rules, thinking inside `content`, and calls that come whole."""

from itertools import pairwise

from pi_ai.jsonio import JsonObject
from pi_ai.testing.scripted import rules
from pi_ai.testing.scripted.dialect import Answer, Dialect, Error, Frames, sse
from pi_ai.testing.scripted.dialects import chat
from pi_ai.testing.scripted.received import Received
from pi_ai.testing.scripted.rules import Rule, soft, tool_runs
from pi_ai.testing.scripted.steps import Call, Say, Think


def _late_system_message(request: Received) -> bool:
    return any(a.role in ("assistant", "tool") and b.role == "system" for a, b in pairwise(request.turns))


def _ends_with_neither_user_nor_tool(request: Received) -> bool:
    return not any(turn.role in ("user", "tool") for turn in request.turns[-1:])


RULES = [
    Rule("Not the same number of function calls and responses", rules.unanswered_call(tool_runs)),
    Rule("Unexpected tool call id in tool results", rules.stray_result(tool_runs)),
    Rule("Duplicate tool call id in assistant message", rules.id_twice_in_a_turn(tool_runs)),
    Rule("Tool call id must be a-z, A-Z, 0-9, with a length of 9", rules.id_unlike(r"[a-zA-Z0-9]{9}")),
    Rule("Function name must be a-z, A-Z, 0-9, underscores or dashes", rules.name_unlike(r"[a-zA-Z0-9_-]{1,64}")),
    Rule("Expected last role User or Tool", _ends_with_neither_user_nor_tool),
    Rule("Unexpected role 'system' after role 'assistant' or 'tool'", _late_system_message),
    Rule("Assistant message must have either content or tool_calls", rules.empty_assistant_message),
    soft("Unexpected role 'user' after role 'tool'", rules.user_after_tool),
]


def stream(answer: Answer) -> Frames:
    yield chat.chunk(answer, {"role": "assistant", "content": ""})
    yield None
    calls = 0
    for block in answer.blocks:
        match block:
            case Say():
                yield from (chat.chunk(answer, {"content": piece}) for piece in block.pieces)
            case Think():
                for piece in block.pieces:
                    thought = {"type": "thinking", "thinking": [{"type": "text", "text": piece}]}
                    yield chat.chunk(answer, {"content": [thought]})
            case Call():
                function = {"name": block.name, "arguments": block.arguments}
                call = {"id": block.id or answer.new_id(), "function": function, "index": calls}
                yield chat.chunk(answer, {"tool_calls": [call]})
                calls += 1
        yield None
    yield chat.chunk(answer, {"content": ""}, chat.FINISH_REASONS[answer.reason], usage=chat.usage_of(answer))
    yield chat.DONE


def _error_body(error: Error) -> JsonObject:
    return {"object": "error", "message": error.message, "type": error.code, "param": None, "code": None}


DIALECT = Dialect(
    model="mistral-medium-latest",
    path=r"/v1/chat/completions",
    read=chat.read,
    rules=RULES,
    stream=stream,
    errors={
        "auth": Error(401, "unauthorized", "Unauthorized"),
        "rate_limit": Error(429, "rate_limited", "Rate limit exceeded"),
        "quota": Error(402, "payment_required", "Payment required"),
        "overflow": Error(
            400,
            "invalid_request_invalid_args",
            "Prompt contains {tokens} tokens, too large for model with {limit} maximum context length",
        ),
        "overloaded": Error(503, "service_unavailable", "Service temporarily unavailable"),
        "invalid_request": Error(400, "invalid_request_error", "Invalid model"),
    },
    error_body=_error_body,
    error_frame=lambda error: sse({"error": _error_body(error)}),
)
