"""A reload leaves nothing of the old version, unless the new one is broken."""

import asyncio
import json
import sys

import pytest

from pi_agent.extensions import Block, PiError
from pi_agent.resources.packages.source import parse_source
from pi_ai import Catalog, Client
from pi_ai.testing.scripted import call
from tests.extensions.conftest import EXAMPLES, User, on, write

SAYING = "def setup(pi):\n    pi.command('say')(lambda arguments, ctx: ctx.ui.notify(WORD))\n"
EVERYTHING = """
import asyncio

def setup(pi):
    pi.provider("mine", {"baseUrl": "http://127.0.0.1:1", "api": "openai-completions", "models": [{"id": "m"}]})
    pi.prompt_section("old")(lambda ctx: "old words")
    pi.spawn(asyncio.Event().wait()).set_name("of the extension")
    pi.on("session_start")(lambda event, ctx: ctx.ui.set_status("old", "here"))
    pi.on("session_shutdown")(lambda event, ctx: ctx.ui.notify(event.reason))

    @pi.tool
    def old_tool():
        pass
"""


def modules():
    return [name for name in sys.modules if name.startswith("pi_extension_")]


def traces(runtime):
    return {
        "provider": runtime.client.catalog.provider("mine") is not None,
        "section": "old" in runtime.prompt_sections(),
        "task": any(task.get_name() == "of the extension" for task in asyncio.all_tasks()),
        "status": "old" in runtime.ui.shown,
        "tool": "old_tool" in runtime.tools.all(),
        "module": bool(modules()),
    }


@pytest.mark.parametrize("own_client", [False, True])
async def test_a_reload_keeps_a_working_version_and_leaves_no_trace_of_a_removed_one(agent, agent_dir, own_client):
    path = write(agent_dir / "extensions/all.py", EVERYTHING)
    async with (
        Client(catalog=Catalog(agent_dir)) as client,
        agent(ui=User(), client=client if own_client else None) as runtime,
    ):
        loaded = len(modules())
        await runtime.reload()
        assert all(traces(runtime).values())
        write(path, EVERYTHING + "    1 / 0\n")
        with pytest.raises(PiError, match=r"working version stays.*all\.py:13"):
            await runtime.reload()
        assert all(traces(runtime).values())
        assert (len(modules()), runtime.ui.told) == (loaded, ["reload"])
        path.unlink()
        await runtime.reload()
        assert not any(traces(runtime).values())


@pytest.mark.parametrize(
    ("main", "imports", "helper"),
    [
        ("one.py", "from ._words import WORD", "_words.py"),
        ("my-tool.v2.py", "from ._lib.words import WORD", "_lib/words.py"),
        ("kit/__init__.py", "from .deep.words import WORD", "kit/deep/words.py"),
    ],
)
async def test_a_quick_edit_of_an_imported_file_is_seen(agent, agent_dir, main, imports, helper):
    folder = agent_dir / "extensions"
    write(folder / main, f"{imports}\n{SAYING}")
    write(folder / helper, "WORD = 'one'")
    async with agent(ui=User()) as runtime:
        await runtime.prompt("/say")
        write(folder / helper, "WORD = 'two'")
        await runtime.reload()
        await runtime.prompt("/say")
    assert runtime.ui.told == ["one", "two"]
    assert (modules(), list(folder.rglob("*.pyc"))) == ([], [])


def distribution(site, name):
    write(site / f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
    write(site / f"{name}-1.dist-info/RECORD", f"{name}/__init__.py,,\n")
    write(site / f"{name}-1.dist-info/entry_points.txt", f"[pi.extensions]\n{name} = {name}.plugin:setup\n")
    write(site / name / "__init__.py", "WORD = 'one'")
    write(site / name / "plugin.py", f"from {name} import WORD\n{SAYING}")


async def test_an_entry_point_is_imported_again(agent, tmp_path, monkeypatch):
    distribution(tmp_path / "site", "beside_us")
    monkeypatch.syspath_prepend(tmp_path / "site")
    async with agent(ui=User()) as runtime:
        await runtime.prompt("/say")
        write(tmp_path / "site/beside_us/__init__.py", "WORD = 'two'")
        await runtime.reload()
        await runtime.prompt("/say")
        write(tmp_path / "site/beside_us/__init__.py", "WORD = ")
        with pytest.raises(PiError, match=r"__init__\.py:1: SyntaxError"):
            await runtime.reload()
        assert sys.modules["beside_us"].WORD == "two"
    assert runtime.ui.told == ["one", "two"]


async def test_an_installed_package_loads_once_and_goes_when_it_is_removed(agent, agent_dir):
    package, path_before = parse_source("pypi:kit", agent_dir), list(sys.path)
    distribution(package.folder / "site", "kit")
    write(package.folder / "pin", package.pin)
    settings = write(agent_dir / "settings.json", json.dumps({"packages": ["pypi:kit"]}))
    async with agent() as runtime:
        await runtime.reload()
        assert sum("say" in extension.commands for extension in runtime.host.loaded) == 1
        settings.unlink()
        await runtime.reload()
        assert not any("say" in extension.commands for extension in runtime.host.loaded)
        assert (sys.path, "kit" in sys.modules) == (path_before, False)


async def test_a_task_that_reloads_ends_with_its_extension(agent):
    apis, started = [], asyncio.Event()

    async def watch(ctx):
        await ctx.reload()
        await asyncio.Event().wait()

    async with agent(apis.append, on("session_start", lambda e, _: e.reason == "reload" and started.set())) as runtime:
        task = apis[0].spawn(watch(runtime))
        await started.wait()
        late = apis[0].spawn(watch(runtime))
        await asyncio.wait([late])
        assert (task.cancelled(), late.cancelled(), len(apis)) == (True, True, 2)


async def test_a_gate_stays_shut_while_its_old_version_is_being_unloaded(agent, provider, project):
    unloading, finish = asyncio.Event(), asyncio.Event()

    async def slow_to_end():
        try:
            await asyncio.Event().wait()
        finally:
            unloading.set()
            await finish.wait()

    provider.will(call("write", {"path": "made", "content": ""})).will("done")
    gate, worker = on("tool_call", lambda event, ctx: Block()), lambda pi: pi.spawn(slow_to_end()) and None
    async with agent(worker, gate) as runtime:
        reloading = asyncio.create_task(runtime.reload())
        await unloading.wait()
        await runtime.prompt("go")
        finish.set()
        await reloading
    assert not (project / "made").exists()


async def test_a_reload_from_inside_a_reload_is_refused(agent, errors):
    async with agent(on("session_start", lambda event, ctx: ctx.reload())):
        assert "already under way" in errors.pop()


async def test_the_agent_writes_an_extension_mends_it_reloads_and_uses_its_tool(agent, provider, errors):
    source = 'def setup(pi):\n    @pi.tol\n    def double(n: int) -> int:\n        "Double it."\n        return n * 2\n'
    path = ".pi/extensions/double.py"
    provider.will(call("write", {"path": path, "content": source}), call("reload"))
    provider.will(call("edit", {"path": path, "edits": [{"oldText": "tol", "newText": "tool"}]}), call("reload"))
    provider.will(call("double", {"n": 21})).will("done")
    async with agent(EXAMPLES / "reload_tool.py", trusted=True) as runtime:
        assert (await runtime.prompt("Give yourself a tool that doubles.")).text == "done"
    _, broken, _, mended, doubled = (result.text for result in provider.requests[-1].results)
    assert errors.pop() in broken and "double.py:2: AttributeError" in broken
    assert ("double" in mended, doubled) == (True, "42")
    assert ["double" in request.tools for request in provider.requests] == [False, False, True, True]
