"""What an extension can register and do."""

import asyncio
import subprocess
import sys

import psutil
import pytest

from pi_agent.extensions import CustomMessage, ImageContent, PiError, TextContent, ToolContext, tool
from pi_ai.testing.scripted import call
from tests.command import run_pi
from tests.extensions.conftest import User, on, write

PIXEL = ImageContent(
    data="iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
    mime_type="image/png",
)


async def test_tools_are_added_replaced_switched_and_withdrawn(agent, provider):
    apis = []

    def setup(pi):
        apis.append(pi)
        pi.tool(tool(lambda path: f"my {path}", name="read"))
        pi.tool(tool(lambda: "woken", name="sleeper"), active=False)

        @pi.tool
        async def relay(context: ToolContext) -> str:
            pi.ctx.tools.activate("sleeper")
            pi.remove_tool("relay")
            return (await context.call_tool("read", {"path": "x"})).text

    provider.will(call("relay")).will("done")
    async with agent(setup) as runtime:
        await runtime.prompt("go")
    assert [{"relay", "sleeper"} & {*request.tools} for request in provider.requests] == [{"relay"}, {"sleeper"}]
    assert provider.requests[1].results[0].text == "my x"


async def test_a_command_sends_messages_keeps_state_and_changes_the_model(agent, provider):
    def setup(pi):
        @pi.command("/brief")
        async def brief(arguments, ctx):
            await ctx.models.set(provider.model("anthropic-messages").ref)
            ctx.append_entry("briefs", {"topic": arguments})
            ctx.append_entry("briefs", None)
            aside = await ctx.complete("on the side")
            await ctx.send(CustomMessage(custom_type="brief", content=aside.text))
            await ctx.submit(f"about {arguments}")

    provider.will("background").will("done")
    async with agent(setup) as runtime:
        assert (await runtime.prompt("/brief  bees ")).text == "done"
    last = provider.requests[-1]
    assert (last.api, last.user_texts) == ("anthropic-messages", ["background", "about bees"])
    async with agent(continue_latest=True) as runtime:
        assert [entry["data"] for entry in runtime.entries_of("briefs")] == [{"topic": "bees"}, None]


async def test_sections_and_resources_reach_the_model(agent, provider, tmp_path):
    def setup(pi):
        pi.prompt_section("where")(lambda ctx: f"in {ctx.mode} mode")
        pi.add_resources(prompts=[write(tmp_path / "greet.md", "Greet $1")])

    provider.will("ok")
    async with agent(setup) as runtime:
        await runtime.prompt("/greet Ada")
    assert "in sdk mode" in provider.requests[0].system
    assert provider.requests[0].user_texts == ["Greet Ada"]


async def test_the_closest_extension_loads_last_and_wins(agent, agent_dir, project, tmp_path):
    source = """
        def setup(pi):
            pi.on("session_start")(lambda event, ctx: ctx.ui.notify(NAME))
            pi.command("who")(lambda arguments, ctx: ctx.ui.notify(NAME))
    """
    paths = [
        agent_dir / "extensions/a.py",
        agent_dir / "extensions/b.py",
        project / ".pi/extensions/c.py",
        tmp_path / "d.py",
    ]
    for path in paths:
        write(path, source.replace("NAME", repr(path.stem)))
    async with agent(paths[-1], ui=User(), trusted=True) as runtime:
        await runtime.prompt("/who")
    assert runtime.ui.told == ["a", "b", "c", "d", "d"]


async def test_a_broken_extension_does_not_take_anothers_provider_with_it(agent, errors):
    def working(pi):
        pi.provider("mine", {"baseUrl": "http://127.0.0.1:1", "api": "openai-completions", "models": [{"id": "m"}]})

    def broken(pi):
        pi.provider("mine", {"baseUrl": "http://127.0.0.1:2"})
        raise ValueError("half-way")

    async with agent(working, broken) as runtime:
        assert runtime.client.catalog.get_model("mine/m").base_url == "http://127.0.0.1:1"
    assert "half-way" in errors.pop()


async def test_questions_get_safe_answers_when_nobody_is_there(agent):
    async with agent() as runtime:
        ui = runtime.ui
        assert [await ui.confirm("?"), await ui.select("?", ["a"]), await ui.input("?")] == [False, None, None]


async def test_the_error_of_a_background_task_is_reported(agent, errors):
    async def work():
        raise ValueError("in the background")

    apis = []
    async with agent(apis.append):
        await apis[0].spawn(work())
    assert errors.pop().endswith("ValueError: in the background")


async def test_exec_keeps_bytes_and_streams_apart_and_ends_what_it_started(agent, provider, project):
    apis = []
    async with agent(apis.append):
        run = apis[0].exec
        done = await run("sh", "-c", "cat; echo $WORD >&2; exit 3", stdin=b"\xff\r\n", env={"WORD": "w"}, check=False)
        assert (done.exit_code, done.stdout, done.stderr) == (3, b"\xff\r\n", "w")
        assert (await run("echo", "$HOME; *")).text == "$HOME; *"
        with pytest.raises(PiError, match=r"sh exited with code 1\. why"):
            await run("sh", "-c", "echo why >&2; false")
        with pytest.raises(PiError, match="Cannot run absent-program"):
            await run("absent-program")

        task = asyncio.create_task(run("sh", "-c", "sleep 100 & echo $! > new; mv new pid; wait"))
        await provider.until((project / "pid").exists)
        child = psutil.Process(int((project / "pid").read_text()))
        task.cancel()
        await provider.until(lambda: has_ended(child))


async def test_exec_that_is_cancelled_as_it_starts_leaves_no_child(agent, provider, project):
    apis = []
    async with agent(apis.append):
        task = asyncio.create_task(apis[0].exec("sh", "-c", "sleep 100 & echo $! > new; mv new pid; wait"))
        await asyncio.sleep(0)
        provider.wait_for((project / "pid").exists)  # Blocks the loop, so the task has not yet seen its process.
        child = psutil.Process(int((project / "pid").read_text()))
        task.cancel()
        await provider.until(lambda: has_ended(child))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("blocked", "sent"), [(False, 2), (True, 0)])
async def test_block_images_holds_for_attachments_and_tools_alike(agent, provider, blocked, sent):
    camera = tool(lambda: [TextContent(text="a photo"), PIXEL], name="camera")
    provider.will(call("camera")).will("done")
    async with agent(custom_tools=[camera], settings={"images": {"blockImages": blocked}}) as runtime:
        await runtime.prompt("look", [PIXEL])
    assert len(provider.requests[-1].images) == sent
    assert ("blockImages" in " ".join(provider.requests[-1].user_texts)) is blocked
    assert runtime.session.path.read_text().count(PIXEL.data) == 2


async def test_flags_have_their_defaults_or_the_given_values(agent):
    def setup(pi):
        flags = [pi.flag("loud"), pi.flag("--name", default="nobody"), pi.flag("city", default=None)]
        on("session_start", lambda event, ctx: ctx.ui.notify([flag.value for flag in flags]))(pi)

    async with agent(setup, ui=User(), flags={"name": "Ada"}) as runtime:
        assert runtime.ui.told == [[False, "Ada", None]]


def test_the_command_loads_a_file_as_editors_save_it_and_reads_its_flags(agent, provider, project):
    source = """def setup(pi):
    loud, name = pi.flag("loud"), pi.flag("who", default="")
    pi.on("input")(lambda event, ctx: event.replace(text=f"é {event.text} {loud.value} {name.value}"))
"""
    (project / "mön ext.py").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    write(project / "bad.py", "\n\nx = 1\ny = z\n")
    provider.will("ok")
    words = ["-e", "mön ext.py", "-e", "bad.py", "--model", provider.model().ref, "--loud", "--who", "Ada"]
    done = run_pi(*words, "-p", "hi", cwd=project)
    assert (done.returncode, done.stdout, provider.requests[0].user_texts) == (0, b"ok\n", ["é hi True Ada"])
    assert b"bad.py:2: NameError" in done.stderr


def test_everything_is_exported_and_the_slow_parts_wait_until_they_are_used():
    script = """
import sys, pi_agent.extensions as extensions
assert not {"pi_ai.functions", "docstring_parser", "psutil"} & {*sys.modules}
assert all(getattr(extensions, name) for name in extensions.__all__)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
