"""Every event arrives, and every intervention has its effect."""

import json

import pytest
from msgspec.structs import replace

from pi_agent import extensions
from pi_agent.extensions import Block, Continue, CustomMessage, Handled, PiError, ShellOutcome, ToolResult, UseSummary
from pi_agent.extensions.event_names import NAMES
from pi_agent.extensions.lifecycle import QueueUpdate
from pi_ai.testing.scripted import call, fail
from tests.extensions.conftest import SHORT_MEMORY, first_prompt_id, on


async def test_every_event_that_can_be_asked_for_reaches_sync_and_async_handlers(agent, provider):
    plain, awaited = [], []

    async def note(event, ctx):
        awaited.append(event.type)

    def setup(pi):
        for kind, name in NAMES.items():
            pi.on(kind)(lambda event, ctx: plain.append(event.type))
            pi.on(name)(note)

    provider.will(fail("overloaded")).will(call("bash", {"command": "echo hi"})).will("done")
    provider.will(fail("quota")).will("from the spare model").will(fail("overloaded")).always("a summary")
    async with agent(setup, settings=SHORT_MEMORY, fallback=[provider.model("anthropic-messages").ref]) as runtime:
        await runtime.prompt("one")
        await runtime.prompt("two")
        await runtime.compact()
        await runtime.shell.run("true")
        await runtime.models.set_thinking("high")
        await runtime.sessions.rename("name")
        await runtime.sessions.clone()
        await runtime.sessions.move_to(first_prompt_id(runtime))
        await runtime.sessions.new()
    assert set(plain) == set(NAMES.values())
    assert plain == awaited
    assert len(NAMES) > 30
    assert all(getattr(extensions, kind.__name__) is kind for kind in NAMES)


@pytest.mark.parametrize(
    ("event", "advice"),
    [
        ("tool_cal", "Did you mean tool_call?"),
        ("session_compact", "Use `compaction_end`"),
        ("resources_discover", "Use `pi.add_resources`"),
        ("entry_appended", "no event 'entry_appended'"),
        (QueueUpdate, "no event 'QueueUpdate'"),
    ],
)
async def test_an_event_that_never_comes_is_refused(agent, errors, event, advice):
    async with agent(on(event, print)):
        assert advice in errors.pop()


async def test_the_original_name_of_the_thinking_event_works(agent):
    levels = []
    async with agent(on("thinking_level_select", lambda event, ctx: levels.append(event.level))) as runtime:
        await runtime.models.set_thinking("high")
    assert levels == ["high"]


async def test_input_is_changed_in_order_or_handled(agent, provider):
    provider.will("ok")
    async with agent(
        on("input", lambda event, ctx: Handled() if event.text == "ping" else event.replace(text=event.text + " a")),
        on("input", lambda event, ctx: event.replace(text=event.text + " b")),
    ) as runtime:
        assert await runtime.prompt("ping") is None
        await runtime.prompt("go")
    assert [request.user_texts for request in provider.requests] == [["go a b"]]


async def test_before_agent_start_changes_the_prompt_for_one_run_and_adds_messages(agent, provider):
    def add(event, ctx):
        if event.messages[0].text == "one":
            event.sections["mood"] = "BE BRIEF"
            event.messages.append(CustomMessage(custom_type="hint", content="a hint"))

    provider.always("ok")
    async with agent(on("before_agent_start", add)) as runtime:
        await runtime.prompt("one")
        assert "BE BRIEF" in provider.requests[0].system
        await runtime.prompt("two")
        assert "BE BRIEF" not in runtime.session.view().system.text
    assert provider.requests[1].user_texts == ["one", "a hint", "two"]


async def test_context_changes_the_request_and_not_the_session(agent, provider):
    def redact(event, ctx):
        return event.replace(
            messages=[m.model_copy(update={"content": "***"}) if m.role == "user" else m for m in event.messages]
        )

    provider.will("ok")
    async with agent(on("context", redact)) as runtime:
        await runtime.prompt("secret")
    assert provider.requests[0].user_texts == ["***"]
    assert "secret" in runtime.session.path.read_text()


async def test_a_request_can_be_changed_and_shows_no_key(agent, provider):
    def change(event, ctx):
        assert provider.api_key not in repr(event.request)
        event.request.headers["x-team"] = "blue"
        event.request.body["temperature"] = 0.5

    provider.will("ok")
    async with agent(on("before_provider_request", change)) as runtime:
        await runtime.prompt("go")
    assert (provider.requests[0].headers["x-team"], provider.requests[0].body["temperature"]) == ("blue", 0.5)


@pytest.mark.parametrize(("command", "result"), [("echo changed", "changed"), ({"not": "text"}, "command")])
async def test_arguments_changed_in_place_are_validated_and_leave_the_history_alone(agent, provider, command, result):
    provider.will(call("bash", {"command": "echo asked"})).will("done")
    async with agent(on("tool_call", lambda event, ctx: event.arguments.update(command=command))) as runtime:
        await runtime.prompt("go")
    assert result in provider.requests[1].results[0].text
    assert provider.requests[1].calls[0].arguments == {"command": "echo asked"}


async def test_a_result_is_replaced_before_it_is_stored(agent, provider, project):
    (project / "key").write_text("hunter2")
    provider.will(call("read", {"path": "key"})).will("done")
    async with agent(on("tool_result", lambda event, ctx: event.replace(result=ToolResult.of("hidden")))) as runtime:
        await runtime.prompt("go")
    assert provider.requests[1].results[0].text == "hidden"
    assert "hunter2" not in runtime.session.path.read_text()


async def test_a_users_command_is_changed_answered_or_blocked(agent):
    def decide(event, ctx):
        prefixed = event.replace(config=replace(event.config, command_prefix="x=prefixed"))
        return {"no": Block("not that"), "canned": ShellOutcome("tinned", 0, False, None)}.get(event.command, prefixed)

    async with agent(on("user_bash", decide)) as runtime:
        assert (await runtime.shell.run("echo $x")).output.strip() == "prefixed"
        assert (await runtime.shell.run("canned")).output == "tinned"
        with pytest.raises(PiError, match="not that"):
            await runtime.shell.run("no")


async def test_a_compaction_is_blocked_steered_or_supplied(agent, provider):
    def decide(event, ctx):
        steered = event.replace(instructions="KEEP THE NUMBERS")
        return {"no": Block("not now"), "own": UseSummary("my notes")}.get(event.instructions, steered)

    provider.always("ok")
    async with agent(on("session_before_compact", decide), settings=SHORT_MEMORY) as runtime:
        await runtime.prompt("one")
        await runtime.prompt("two")
        with pytest.raises(PiError, match="not now"):
            await runtime.compact("no")
        assert "my notes" in (await runtime.compact("own"))["summary"]
        assert len(provider.requests) == 2
        await runtime.prompt("three")
        await runtime.compact()
    assert "KEEP THE NUMBERS" in json.dumps(provider.requests[-1].body)


async def test_the_agent_can_be_sent_back_to_work(agent, provider):
    provider.will("half").will("all")
    check = on("agent_before_settle", lambda event, ctx: Continue("finish it") if event.reply.text == "half" else None)
    async with agent(check) as runtime:
        assert (await runtime.prompt("go")).text == "all"
    assert provider.requests[1].user_texts == ["go", "finish it"]


async def test_moves_between_and_within_sessions_can_be_blocked(agent, provider):
    gates = [on(f"session_before_{move}", lambda event, ctx: Block("stay")) for move in ("switch", "fork", "tree")]
    provider.will("ok")
    async with agent(*gates) as runtime:
        await runtime.prompt("go")
        place, sessions = (runtime.session.id, runtime.session.leaf_id), runtime.sessions
        for move in (sessions.new(), sessions.clone(), sessions.move_to(first_prompt_id(runtime))):
            with pytest.raises(PiError, match="stay"):
                await move
        assert (runtime.session.id, runtime.session.leaf_id) == place
