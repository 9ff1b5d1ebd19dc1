"""Leaving one session for another, and stopping: what carries over, and what cannot slip in between."""

import asyncio
import json

import pytest

from pi_agent.runtime.commands import execute
from pi_ai import PiError
from pi_ai.testing.scripted import call, stall
from tests.runtime.conftest import of_type

ANTHROPIC = "anthropic-messages"


async def test_a_new_session_records_its_model_and_level_but_has_no_file_and_nothing_to_copy(runtime_for):
    async with runtime_for() as runtime:
        assert [entry.type for entry in runtime.session.entries()] == ["model_change", "thinking_level_change"]
        for command in ("clone", "export_html"):
            with pytest.raises(PiError, match="nothing to"):
                await execute(runtime, command, {})
    assert not runtime.session.path.exists()


async def test_the_flags_choose_again_in_another_session_but_not_in_a_copy(provider, runtime_for):
    provider.always("ok")
    first, other = provider.model().ref, provider.model(ANTHROPIC).ref
    async with runtime_for() as runtime:
        await runtime.models.set(f"{other}:high")
        await runtime.prompt("one")
        path, chosen = runtime.session.path, []
        for move in (runtime.sessions.clone, runtime.sessions.new, lambda: runtime.sessions.switch(path)):
            await move()
            chosen.append((runtime.models.model.ref, runtime.models.thinking))
    assert chosen == [(other, "high"), (first, "medium"), (first, "high")]


async def test_a_move_hands_back_what_was_queued(provider, runtime_for, events):
    provider.will("half", stall())
    async with runtime_for() as runtime:
        await runtime.submit("one")
        await runtime.submit("TYPED-TEXT", delivery="followUp")
        await runtime.sessions.new()
        assert runtime.queued() == ([], [])
    assert "TYPED-TEXT" in of_type(events, "notice")[0].message


async def test_no_run_starts_halfway_through_a_move(provider, runtime_for):
    leaving, go_on = asyncio.Event(), asyncio.Event()

    def slow(pi):
        @pi.on("session_shutdown")
        async def linger(event, ctx):
            leaving.set()
            await go_on.wait()

    async with runtime_for(extensions=[slow]) as runtime:
        move = asyncio.create_task(runtime.sessions.new())
        await leaving.wait()
        with pytest.raises(PiError, match="leaving this session"):
            await runtime.submit("too early")
        go_on.set()
        await move
    assert provider.requests == []


async def test_an_extension_cannot_keep_a_stop_waiting_with_new_runs(provider, runtime_for):
    def tireless(pi):
        @pi.on("agent_settled")
        async def again(event, ctx):
            await ctx.submit("again")

    provider.always("half", stall())
    async with runtime_for(extensions=[tireless]) as runtime:
        await runtime.submit("one")
        await provider.until(lambda: provider.open_responses)
        await runtime.stop()
        assert (runtime.busy, len(provider.requests)) == (False, 1)


async def test_a_tool_that_waits_for_its_own_run_gets_an_error(provider, runtime_for):
    async def dawdle() -> str:
        """Wait for the agent."""
        await runtime.wait()
        return "never"

    provider.will(call("dawdle", {})).will("done")
    async with runtime_for(custom_tools=[dawdle]) as runtime:
        await runtime.prompt("go")
    assert "inside a run" in provider.requests[-1].results[0].text


async def test_an_id_never_opens_another_projects_session(provider, runtime_for, tmp_path):
    provider.always("ok")
    (tmp_path / "other").mkdir()
    async with runtime_for(cwd=tmp_path / "other", session_id="theirs") as runtime:
        await runtime.prompt("one")
    with pytest.raises(PiError, match="another project"):
        runtime_for(session="theirs")
    assert runtime_for(session=runtime.session.path).cwd == tmp_path / "other"


async def test_a_session_whose_folder_is_gone_continues_only_as_a_fork(provider, runtime_for, tmp_path, project):
    provider.always("ok")
    (tmp_path / "other").mkdir()
    async with runtime_for(cwd=tmp_path / "other") as runtime:
        await runtime.prompt("one")
    (tmp_path / "other").rmdir()
    with pytest.raises(PiError, match="is gone"):
        runtime_for(session=runtime.session.path)
    assert runtime_for(fork=runtime.session.path).cwd == project


async def test_a_move_that_was_overtaken_by_another_does_nothing(provider, runtime_for):
    def overtaking(pi):
        pi.on("session_before_fork")(lambda event, ctx: ctx.sessions.new())

    provider.always("ok")
    async with runtime_for(extensions=[overtaking]) as runtime:
        await runtime.prompt("one")
        with pytest.raises(PiError, match="in the meantime"):
            await runtime.sessions.clone()
        assert runtime.session.view().messages == []


@pytest.mark.parametrize("trusted", [True, False])
async def test_a_trust_flag_also_holds_in_the_folder_of_a_resumed_session(provider, runtime_for, tmp_path, trusted):
    provider.always("ok")
    (tmp_path / "other").mkdir()
    async with runtime_for(cwd=tmp_path / "other") as runtime:
        await runtime.prompt("one")
    (runtime.agent_dir / "trust.json").write_text(json.dumps({str(runtime.cwd): not trusted}))
    assert runtime_for(session=runtime.session.path, trusted=trusted).trusted is trusted
