import asyncio

import msgspec
import pytest

import pi_ai
from pi_agent import AgentTool, Block, Hooks, ToolResult, Turn, run_loop
from pi_agent.core.tool import Claim
from pi_ai.abort import Abort
from pi_ai.testing.scripted import call, say, stall, stop, think

NUMBER = {"type": "object", "required": ["n"], "properties": {"n": {"type": "number"}, "note": {"type": "string"}}}


def tool(name, execute, parameters=None, **more):
    return AgentTool(name, name, parameters or {"type": "object"}, execute, **more)


async def echo(arguments, ctx):
    return ToolResult.of(repr(arguments))


class Harness:
    def __init__(self, provider):
        self.provider, self.events, self.abort = provider, [], Abort()
        self.on_event = lambda event: None

    async def run(self, *tools, hooks=None):
        async def emit(event):
            self.events.append(event)
            self.on_event(event)

        turn = Turn(model=self.provider.model(), messages=[], tools=tools, options={"api_key": self.provider.api_key})
        prompts = [pi_ai.UserMessage(content="go")]
        async with pi_ai.Client() as client:
            self.added = await run_loop(
                turn, prompts, stream=client.stream, hooks=hooks or Hooks(), emit=emit, abort=self.abort
            )
        return [message for message in self.added if message.role == "toolResult"]


@pytest.fixture
def loop(provider):
    return Harness(provider)


async def test_events_go_out_as_calls_finish_and_results_keep_source_order(provider, loop):
    second_done = asyncio.Event()

    async def slow(arguments, ctx):
        await second_done.wait()
        return ToolResult.of("slow")

    loop.on_event = lambda event: event.type == "tool_execution_end" and second_done.set()
    provider.will(call("slow"), call("fast")).will("done")
    results = await loop.run(tool("slow", slow), tool("fast", echo))
    assert [e.tool_name for e in loop.events if e.type == "tool_execution_end"] == ["fast", "slow"]
    assert [result.tool_name for result in results] == ["slow", "fast"]


def logging_tool(name, log, **more):
    async def execute(arguments, ctx):
        log.append(f"+{arguments['n']}")
        for _ in range(5):
            await asyncio.sleep(0)
        log.append(f"-{arguments['n']}")
        return ToolResult.of("ok")

    return tool(name, execute, NUMBER, **more)


async def test_one_sequential_tool_makes_the_whole_batch_sequential(provider, loop):
    log = []
    provider.will(call("a", {"n": 1}), call("a", {"n": 2}), call("b", {"n": 3})).will("done")
    await loop.run(logging_tool("a", log), logging_tool("b", log, sequential=True))
    assert log == ["+1", "-1", "+2", "-2", "+3", "-3"]


async def test_reads_of_one_thing_overlap_and_changes_keep_their_place(provider, loop):
    log = []
    reader = logging_tool("read", log, claim=lambda *_: Claim("file", writes=False))
    writer = logging_tool("write", log, claim=lambda *_: Claim("file", writes=True))
    provider.will(*(call(name, {"n": n}) for n, name in enumerate(["read", "read", "write", "read"]))).will("done")
    await loop.run(reader, writer)
    assert log == ["+0", "+1", "-0", "-1", "+2", "-2", "+3", "-3"]


async def test_bad_calls_and_failing_tools_become_error_results(provider, loop):
    async def broken(arguments, ctx):
        raise KeyError("gone")

    async def unstorable(arguments, ctx):
        return ToolResult.of("ok", details=object())

    calls = [call("ecko"), call("echo", {"n": "many"}), call("echo", '{"n": 1'), call("broken"), call("unstorable")]
    provider.will(*calls).will("done")
    results = await loop.run(tool("echo", echo, NUMBER), tool("broken", broken), tool("unstorable", unstorable))
    assert all(result.is_error for result in results)
    for result, cause in zip(results, ["Did you mean echo", "n: ", "not valid JSON", "KeyError", "JSON"], strict=True):
        assert cause in result.text


async def test_slips_with_one_meaning_are_forgiven_without_changing_the_history(provider, loop):
    provider.will(call("echo", {"n": "2", "note": None})).will("done")
    [result] = await loop.run(tool("echo", echo, NUMBER))
    assert result.text == "{'n': 2}"
    assert loop.added[1].tool_calls[0].arguments == {"n": "2", "note": None}


async def test_a_schema_never_makes_us_fetch_a_url(provider, loop):
    provider.will(call("echo")).will("done")
    [result] = await loop.run(
        tool("echo", echo, {"type": "object", "properties": {"a": {"$ref": f"{provider.url}/s"}}})
    )
    assert result.is_error
    assert len(provider.requests) == 2


async def test_no_call_of_a_reply_cut_at_the_limit_runs(provider, loop):
    log = []
    provider.will(call("a", {"n": 1}), stop("length")).will("done")
    [result] = await loop.run(logging_tool("a", log))
    assert (log, result.is_error) == ([], True)


async def test_steering_follows_the_whole_batch_and_follow_ups_wait_for_the_end(provider, loop):
    steering, follow_ups = [pi_ai.UserMessage(content="steer")], [pi_ai.UserMessage(content="later")]

    class Queued(Hooks):
        def get_steering(self):
            return [steering.pop()] if steering else []

        def get_follow_up(self):
            return [follow_ups.pop()] if follow_ups else []

    provider.will(call("echo"), call("echo")).will(call("echo")).will("done").will("again")
    await loop.run(tool("echo", echo), hooks=Queued())
    assert "".join(message.role[0] for message in loop.added) == "uattuataua"


async def test_hooks_swap_the_model_and_key_and_gate_calls_nested_ones_too(provider, loop):
    class Policy(Hooks):
        async def prepare_next_turn(self, turn, incoming):
            return (
                turn
                if incoming
                else msgspec.structs.replace(turn, model=provider.model("anthropic-messages"), options={})
            )

        async def get_api_key(self, model):
            return provider.api_key

        async def transform_context(self, messages):
            return [pi_ai.UserMessage(content="only on the wire"), *messages]

        async def before_tool_call(self, call, parent_id):
            return Block("not this one") if call.name == "echo" else call

        async def after_tool_call(self, call, result, parent_id):
            return ToolResult.of(result.text.upper(), nested_calls=result.nested_calls)

        async def stop_after_turn(self, reply, results):
            return len(provider.requests) == 2

    async def outer(arguments, ctx):
        return await ctx.call_tool("echo", {})

    provider.always(call("outer"))
    results = await loop.run(tool("outer", outer), tool("echo", echo), hooks=Policy())
    assert [result.text for result in results] == ["NOT THIS ONE"] * 2
    assert results[0].nested_calls["calls"][0]["status"] == "error"
    assert [request.api for request in provider.requests] == ["openai-completions", "anthropic-messages"]
    assert "only on the wire" in provider.requests[0].user_texts[0]
    assert len(loop.added) == 5


async def test_an_abort_at_any_event_answers_every_call_and_leaves_nothing_running(provider):
    async def working(arguments, ctx):
        ctx.update(ToolResult.of("so far"))
        for _ in range(5):
            await asyncio.sleep(0)
        return ToolResult.of("finished")

    provider.always(
        lambda request: "done" if request.results else (think("hm"), say("a", "b"), call("work"), call("work"))
    )
    whole = Harness(provider)
    await whole.run(tool("work", working))
    for moment in range(1, len(whole.events)):
        loop = Harness(provider)
        loop.on_event = lambda _, loop=loop, moment=moment: len(loop.events) == moment and loop.abort.request()
        results = await loop.run(tool("work", working))
        calls = [c.id for m in loop.added if m.role == "assistant" and not m.failed for c in m.tool_calls]
        assert [result.tool_call_id for result in results] == calls
        assert loop.events[-1].type == "agent_end"
        assert asyncio.all_tasks() == {asyncio.current_task()}
    await provider.until(lambda: provider.open_connections == 0)


async def test_an_aborted_tool_shows_its_progress(provider, loop):
    async def endless(arguments, ctx):
        ctx.update(ToolResult.of("so far"))
        await asyncio.Event().wait()

    loop.on_event = lambda event: event.type == "tool_execution_update" and loop.abort.request()
    provider.will(call("endless"))
    [result] = await loop.run(tool("endless", endless))
    assert result.is_error
    assert result.text.startswith("so far")


async def test_the_callers_cancellation_passes_through(provider, loop):
    provider.will("half", stall())
    run = asyncio.create_task(loop.run())
    await provider.until(lambda: provider.open_responses == 1)
    run.cancel()
    with pytest.raises(asyncio.CancelledError):
        await run
    await provider.until(lambda: provider.open_connections == 0)
