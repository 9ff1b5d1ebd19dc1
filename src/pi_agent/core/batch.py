"""The tool calls of one reply. Events go out as calls finish; results come in source order."""

import asyncio
from collections.abc import AsyncIterator

from pi_agent.core.claims import Claims
from pi_agent.core.events import Emit
from pi_agent.core.execution import Execution, Surroundings, new_slots
from pi_agent.core.hooks import Hooks, Turn
from pi_agent.core.tool import ToolResult
from pi_ai.abort import Abort
from pi_ai.messages import AssistantMessage, ToolResultMessage

_CUT_OFF = "The reply hit the output token limit, so none of its calls ran. Send them again, in smaller pieces."


class Batch:
    def __init__(self, turn: Turn, reply: AssistantMessage, hooks: Hooks, emit: Emit, abort: Abort) -> None:
        self._around = Surroundings(turn, hooks, emit, abort, Claims(), new_slots())
        self._calls = [] if reply.failed else reply.tool_calls  # A failed reply is never sent to a model again.
        self._refusal = _CUT_OFF if reply.stop_reason == "length" else None
        self.needs_reply = False
        """Whether there is a result that the model should answer."""

    async def results(self) -> AsyncIterator[ToolResultMessage]:
        executions = [Execution(self._around, call) for call in self._calls]
        for group in [executions] if self._parallel() else [[execution] for execution in executions]:
            for execution in group:
                await execution.admit(self._refusal)
            for execution, result in zip(group, await _finish_all(group), strict=True):
                self.needs_reply |= not result.terminate
                yield result.as_message(execution.call.id, execution.call.name, execution.duration_ms)

    def _parallel(self) -> bool:
        turn, hooks = self._around.turn, self._around.hooks
        tools = (hooks.find_tool(turn, call.name, nested=False) for call in self._calls)
        return hooks.tool_execution == "parallel" and not any(tool and tool.sequential for tool in tools)


async def _finish_all(executions: list[Execution]) -> list[ToolResult]:
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(execution.finish()) for execution in executions]
    except ExceptionGroup as errors:  # Only a listener can raise here. Its owner expects the error as it was.
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
