"""The agent loop: ask the model, run its tool calls, repeat. Retries, compaction and storage live outside it."""

from collections.abc import Callable, Sequence
from typing import Protocol, Unpack

from pi_agent.core.batch import Batch
from pi_agent.core.events import AgentEnd, AgentStart, Emit, MessageEnd, MessageStart, MessageUpdate, TurnEnd, TurnStart
from pi_agent.core.hooks import Hooks, Turn
from pi_ai.abort import Abort
from pi_ai.events import Done, Error, Start
from pi_ai.messages import AssistantMessage, Context, ToolResultMessage
from pi_ai.model import Model
from pi_ai.options import Options
from pi_ai.record import Record
from pi_ai.reply import Reply


class Stream(Protocol):
    """`pi_ai.stream`, or a client's."""

    def __call__(self, model: Model, context: Context, /, **options: Unpack[Options]) -> Reply: ...


async def run_loop(
    turn: Turn, prompts: Sequence[Record], *, stream: Stream, hooks: Hooks, emit: Emit, abort: Abort
) -> list[Record]:
    """Run until the model has no more calls and nothing is queued. Gives the messages that the run added.

    With no prompts it continues the history as it stands. A failed or aborted reply ends the run, and an abort
    during tool calls leads to one without a request.
    """
    added: list[Record] = []

    async def add(message: Record, *, started: bool = False) -> None:
        if not started:
            await emit(MessageStart(message))
        turn.messages.append(message)
        added.append(message)
        await emit(MessageEnd(message))

    def queued(take: Callable[[], Sequence[Record]]) -> Sequence[Record]:
        return () if abort.requested else take()

    await emit(AgentStart())
    incoming = prompts
    while True:
        turn = await hooks.prepare_next_turn(turn, incoming)
        incoming = incoming or queued(hooks.get_steering)  # Preparing can take long, as when it compacts.
        await emit(TurnStart())
        for message in (*turn.preface, *incoming):
            await add(message)
        turn.preface = ()

        reply = await _ask(turn, stream, hooks, emit, abort)
        await add(reply, started=True)

        results: list[ToolResultMessage] = []
        batch = Batch(turn, reply, hooks, emit, abort)
        async for result in batch.results():
            results.append(result)
            await add(result)
        await emit(TurnEnd(reply, results))

        if reply.failed or await hooks.stop_after_turn(reply, results):
            break
        incoming = queued(hooks.get_steering)
        if not incoming and not batch.needs_reply:
            incoming = queued(hooks.get_follow_up)
            if not incoming:
                break
    await emit(AgentEnd(added))
    return added


async def _ask(turn: Turn, stream: Stream, hooks: Hooks, emit: Emit, abort: Abort) -> AssistantMessage:
    messages = hooks.convert_to_llm(await hooks.transform_context(list(turn.messages)))
    tools = hooks.declare_tools(turn)
    context = Context.model_construct(system_prompt=turn.system_prompt, messages=messages, tools=tools)
    options = turn.options.copy()
    if api_key := await hooks.get_api_key(turn.model):
        options["api_key"] = api_key
    async with stream(turn.model, context, **options) as reply:
        with abort.passed_to(reply.abort):
            async for event in reply:
                if isinstance(event, Start):
                    await emit(MessageStart(reply.message))
                elif not isinstance(event, (Done, Error)):
                    await emit(MessageUpdate(reply.usage, event))
    return reply.message
