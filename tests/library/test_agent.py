import asyncio
import pickle
import threading

import pytest

import pi_ai
from pi_agent import Agent
from pi_agent.core.hooks import Block
from pi_ai.testing import APIS, ScriptedModel, call, cut, fail, say, stall, think

CLAUDE, GPT = "anthropic/claude-sonnet-4-5", "openai/gpt-5"


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def test_a_plain_function_is_a_tool():
    with ScriptedModel(call("add", {"a": 1, "b": 2}), "It is 3.") as script:
        agent = Agent(CLAUDE, tools=[add], system_prompt="Be exact.")
        assert agent.prompt_sync("1 + 2?").text == "It is 3."
    assert [message.role for message in agent.messages] == ["user", "assistant", "toolResult", "assistant"]
    assert (script.requests[1].system, script.requests[1].results[0].text) == ("Be exact.", "3")


@pytest.mark.parametrize("api", APIS)
async def test_the_scripted_model_stands_in_for_a_catalog_model_of_any_protocol(api):
    with ScriptedModel([think("Hm."), call("add", {"a": 1, "b": 2})], "It is 3.", [say("Once"), cut()]) as script:
        agent = Agent(next((model for model in pi_ai.get_models() if model.api == api), script.model(api)), tools=[add])
        assert (await agent.prompt("1 + 2?")).text == "It is 3."
        assert (await agent.prompt("And?")).failure.kind == "network"


async def test_the_model_can_change_between_two_turns_of_one_run():
    def switch(event):
        if event.type == "turn_end":
            agent.model = GPT

    with ScriptedModel([think("Hm."), call("add", {"a": 1, "b": 2})], "3") as script:
        agent = Agent(CLAUDE, tools=[add], thinking="low")
        agent.subscribe(switch)
        assert (await agent.prompt("1 + 2?")).provider == "openai"
    assert [request.provider for request in script.requests] == ["anthropic", "openai"]


async def test_steering_comes_after_the_tools_and_a_follow_up_at_the_end():
    def work() -> str:
        agent.follow_up("Then this")
        agent.steer("But quickly")
        return "worked"

    with ScriptedModel(call("work"), "Done", "Also done") as script:
        agent = Agent(CLAUDE, tools=[work])
        assert (await agent.prompt("Go")).text == "Also done"
    assert [request.user_texts[-1] for request in script.requests] == ["Go", "But quickly", "Then this"]


def test_an_abort_from_another_thread_ends_a_sync_prompt_and_the_agent_goes_on():
    agent = Agent(CLAUDE)
    stop = agent.subscribe(
        lambda event: event.type == "message_update" and threading.Thread(target=agent.abort).start()
    )
    with ScriptedModel([say("Once"), stall()], "Again"):
        assert agent.prompt_sync("Go").stop_reason == "aborted"
        stop()
        assert agent.prompt_sync("Go").text == "Again"


async def test_a_second_prompt_is_refused_and_a_cancelled_one_leaves_the_agent_usable():
    started = asyncio.Event()

    async def wait():
        started.set()
        await asyncio.Event().wait()

    with ScriptedModel(call("wait"), "Again"):
        agent = Agent(CLAUDE, tools=[wait])
        running = asyncio.create_task(agent.prompt("Go"))
        await started.wait()
        with pytest.raises(RuntimeError, match="already running"):
            await agent.prompt("Too")
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        assert (await agent.prompt("Go on")).text == "Again"


async def test_a_subclass_can_refuse_a_call():
    class Careful(Agent):
        async def before_tool_call(self, call, parent_id):
            return Block("Not today.")

    with ScriptedModel(call("add", {"a": 1, "b": 2}), "Oh.") as script:
        await Careful(CLAUDE, tools=[add]).prompt("1 + 2?")
    assert "Not today." in script.requests[1].results[0].text


def test_two_tools_of_one_name_are_refused():
    with pytest.raises(ValueError, match="Two tools are named add"):
        Agent(CLAUDE, tools=[add, add])


async def test_a_conversation_and_its_failure_survive_json_and_pickle():
    with ScriptedModel([think("Hm."), call("add", {"a": 1, "b": 2})], fail("quota")):
        agent = Agent(CLAUDE, tools=[add], thinking="low")
        reply = await agent.prompt(
            [pi_ai.TextContent(text="é"), pi_ai.ImageContent(data="AA==", mime_type="image/png")]
        )
    context = pi_ai.Context(system_prompt="Hi", messages=agent.messages, tools=[pi_ai.declare_tool(add)])
    assert pi_ai.Context.model_validate_json(context.model_dump_json()) == context
    assert pi_ai.Context.model_validate(context.to_json()) == context
    assert pickle.loads(pickle.dumps((context, agent.model))) == (context, agent.model)
    with pytest.raises(pi_ai.FailureError) as raised:
        reply.raise_for_failure()
    assert pickle.loads(pickle.dumps(raised.value)).failure.kind == "quota"
