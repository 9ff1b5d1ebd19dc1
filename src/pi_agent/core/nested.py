"""The record of the calls that one tool made to others. It is bounded, and never holds their results."""

import msgspec

from pi_agent.core.tool import ToolResult
from pi_ai import jsonio
from pi_ai.cost import total_usage
from pi_ai.jsonio import JsonObject
from pi_ai.messages import ToolCall, Usage

_MAX_CALLS = 256
_MAX_CALL_BYTES = 8 << 10
_MAX_TOTAL_BYTES = 32 << 10
_MAX_ERROR_CHARS = 500


class NestedCalls:
    def __init__(self) -> None:
        self.count = 0
        self._records: dict[str, JsonObject] = {}
        self._room_bytes = _MAX_TOTAL_BYTES
        self._usages: list[Usage] = []

    def started(self, call: ToolCall) -> None:
        self.count += 1
        if self.count > _MAX_CALLS:
            return
        size = len(jsonio.dumps(call.arguments))
        fits = size <= min(_MAX_CALL_BYTES, self._room_bytes)
        self._room_bytes -= size if fits else 0
        arguments = {"arguments": call.arguments} if fits else {"argumentsBytes": size}
        self._records[call.id] = {"id": call.id, "name": call.name[:200], **arguments, "status": "unfinished"}

    def ended(self, call: ToolCall, result: ToolResult, duration_ms: int | None) -> None:
        self._usages += [result.usage] if result.usage else []
        if record := self._records.get(call.id):
            record |= (
                {"status": "error", "error": result.text[:_MAX_ERROR_CHARS]} if result.is_error else {"status": "ok"}
            )
            record |= {} if duration_ms is None else {"durationMs": duration_ms}

    def added_to(self, result: ToolResult) -> ToolResult:
        """The calling tool's result, with this record and with what the nested calls spent."""
        if not self.count:
            return result
        calls = [dict(record) for record in self._records.values()]
        complete = self.count == len(calls) and all("arguments" in c and c["status"] != "unfinished" for c in calls)
        usages = [*self._usages, result.usage] if result.usage else self._usages
        return msgspec.structs.replace(
            result, nested_calls={"calls": calls, "complete": complete}, usage=total_usage(usages) if usages else None
        )
