import asyncio
import json
import signal
import sys

import psutil
import pytest
from hypothesis import given, strategies as st
from msgspec.structs import replace

from pi_agent.builtin.codemode import script
from pi_agent.builtin.codemode.typescript import signature
from pi_agent.extensions import AgentTool, Block, Namespace, ToolCalling, ToolResult
from pi_agent.prompt import manual_dir
from pi_ai.testing.scripted import call
from tests.builtin.conftest import alive, saved_file, until
from tests.builtin.stub_server import PIXEL
from tests.command import start_pi

ON = {"defaultTools": ["+codemode"]}


@pytest.fixture
async def agent(agent_for):
    async with agent_for(settings=ON) as started:
        yield started


def tool(name, execute=None, description="", parameters=None):
    async def echo(arguments, _):
        return ToolResult.of(name)

    return AgentTool(name, description, parameters or {"type": "object"}, execute or echo)


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [child.pid for child in children if alive(child.pid) and "worker.py" in " ".join(child.cmdline())]


async def test_the_manuals_example(agent, project):
    for name, text in {"a.md": "done", "b.md": "TODO"}.items():
        (project / name).write_text(text)
    page = (manual_dir() / "docs/codemode.md").read_text("utf-8")
    assert await agent.value(page.partition("```js")[2].partition("```")[0]) == '["b.md"]'


async def test_the_output_is_the_texts_then_the_console(agent):
    code = "text('a\\u001b[31m'); console.log('x', {n: 1n}, new Set([1])); text(undefined); return {é: '😀'}"
    assert (await agent.value(code)).splitlines() == [
        *("==> text 1/3 <==", "a", "==> text 2/3 <==", "undefined", "==> text 3/3 <==", '{"é":"😀"}'),
        *("<console_output>", 'x {"n":"1"} [1]', "</console_output>"),
    ]


async def test_exit_ends_a_script_well_even_if_caught(agent):
    assert await agent.value("store('k', 1); text('a'); try { exit() } catch {} text('b'); for (;;) {}") == "a"
    assert await agent.value("return load('k')") == "1"


async def test_calls_run_at_once_and_those_left_running_are_cancelled(agent_for):
    barrier, cancelled = asyncio.Barrier(4), asyncio.Event()

    async def meet(arguments, _):
        await barrier.wait()
        try:
            await asyncio.sleep(arguments["n"] and 100)
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return ToolResult.of("met")

    async with agent_for(settings=ON, custom_tools=[tool("meet", meet)]) as agent:
        assert await agent.value("tools.meet({n: 1}); return Promise.all([0, 0, 0].map(n => tools.meet({n})))") == (
            '["met","met","met"]'
        )
    assert cancelled.is_set()


async def test_many_calls_all_run_and_leave_a_bounded_record(agent_for, provider):
    async with agent_for(settings=ON, custom_tools=[tool("ping_me")]) as agent:
        result = await agent.script("return (await Promise.all(Array(1000).fill().map(() => tools.PingMe()))).length")
    assert result.text.endswith("\n1000")
    assert (len(result.nested_calls["calls"]), result.nested_calls["complete"]) == (256, False)


async def test_a_script_cannot_get_past_a_gate_a_schema_or_the_active_set(agent_for, project):
    def gate(pi):
        pi.on(ToolCalling)(lambda event, ctx: Block("not bash") if event.name == "bash" else None)

    calls = "tools.Bash({command: 'touch x'}), tools.write({path: 'x'}), tools.ls({}), tools.codemode({code: ''})"
    async with agent_for(settings=ON, extensions=[gate]) as agent:
        code = f"return (await Promise.allSettled([{calls}, tools.read('x')])).map(each => each.reason.message)"
        blocked, invalid, inactive, nested, loose = json.loads(await agent.value(code))
    assert blocked == "not bash"
    assert '"content" is a required property' in invalid
    assert "no tool named ls" in inactive
    assert "no tool named codemode" in nested
    assert "takes one object" in loose
    assert not (project / "x").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("text('x');\nnull.field", "(line 2)"),
        ("\n\nawait tools.read({path: 'absent'})", "(line 3)"),
        ("return (", "SyntaxError"),
        ("```js\nthrow 'in a fence'\n```", "in a fence"),
        ("for (;;) tools.ls({})", "calls are waiting"),
        ("Object.prototype.toJSON = () => 5; text('x')", "broke the JSON"),
        ("throw {code: 7}", '{"code":7}'),
        ("const a = {}; a.a = a; throw a", "cannot be shown"),
        ("await new Promise(() => {})", "nothing can settle"),
        ("const f = () => f(); f()", "stack"),
        ("const a = []; for (;;) a.push(new Uint8Array(1 << 24))", "memory"),
        ("for (;;) text('x'.repeat(1 << 20))", "output passed"),
        ("text('x'.repeat(40 << 20))", "more than 32 MB"),
        ("store('k', 'x'.repeat(1 << 18))", "262144"),
        ("for (let n = 0; ; n++) store('k' + n, 'x'.repeat(1 << 17))", "1048576"),
        ("image('https://example.invalid/a.png')", "data: URL"),
        ("await import('os')", "os"),
        ('// @options: {"timeout_ms": 300}\nfor (;;) await 0', "timed out after 300 ms"),
        ('// @options: {"timeout": 1}\n1', "unknown field `timeout`"),
        ("1\n// @options: {}", "first line"),
    ],
)
async def test_a_failure_names_its_cause_and_leaves_nothing(agent, code, cause):
    result = await agent.script(code)
    assert result.is_error
    assert cause in result.text.rpartition("Script error:")[2]
    assert (workers(), agent.entries_of("codemode-store")) == ([], [])


@pytest.mark.skipif(sys.platform == "win32", reason="there is no timer for processor time")
async def test_computing_is_limited_without_a_deadline(agent, monkeypatch):
    monkeypatch.setattr(script, "MAX_COMPUTING_S", 0.3)
    assert "computed for 0.3 s" in (await agent.script("/(a+)+b/.test('a'.repeat(99))")).text


async def test_an_abort_ends_a_loop_and_keeps_its_output(agent, provider):
    provider.will(call("codemode", {"code": "text('so far'); for (;;) {}"}))
    await agent.submit("go")
    await until(lambda: any(event.type == "tool_execution_update" for event in agent.events))
    await agent.stop()
    [end] = [event for event in agent.events if event.type == "tool_execution_end"]
    assert end.is_error and "so far" in end.result.text
    assert workers() == []


async def test_a_looping_script_ends_when_the_agent_is_killed(provider, project, agent_dir):
    provider.write_models_json(agent_dir)
    provider.will(call("codemode", {"code": "await tools.write({path: 'on', content: ''}); for (;;) {}"}))
    with start_pi("-p", "go", "--tools", "+codemode", "--model", provider.model().ref, cwd=project) as pi:
        pi.stdin.close()
        await until((project / "on").exists)
        [worker] = workers(pi.pid)
        pi.send_signal(signal.SIGKILL)
    await until(lambda: not alive(worker))


async def test_the_engine_loads_no_file_of_the_project(agent, project, monkeypatch):
    for name in ("quickjs", "json", "sitecustomize"):
        (project / f"{name}.py").write_text("raise SystemExit('imported')")
    (project / "module.js").write_text("export default 1")
    await agent.value("1")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PYTHONPATH", ".")
    assert await agent.value(f"return import('{project}/module.js').catch(() => typeof send)") == "undefined"


async def test_without_quickjs_the_result_has_the_install_command(agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "quickjs", None)
    assert "pip install '.[mcp]'" in (await agent.script("1")).text


async def test_long_output_keeps_its_ends_and_is_saved(agent):
    text = await agent.value('// @options: {"max_output_tokens": 10}\nreturn "<" + "é".repeat(999) + ">"')
    assert text.startswith("<" + "é" * 9 + "\n…981 chars truncated…\n" + "é" * 9 + ">")
    assert saved_file(text).read_text("utf-8") == "<" + "é" * 999 + ">"


async def test_images_are_checked_saved_and_shown(agent):
    result = await agent.script(
        f"image('data:image/gif;base64,{PIXEL}'); text('between'); image({{data: '{PIXEL[:20]}'}})"
    )
    assert [block.data for block in result.content if block.type == "image"] == [PIXEL]
    assert saved_file(result.content[1].text).suffix == ".png"
    assert result.content[3].text == "between"
    assert "An image was left out" in result.content[-1].text


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("// @options: {}\n", "The script is empty"),
        ("image('data:image/png;base64,AAAA')", "image() takes a PNG"),
        ("store('a', () => 1)", "a value that JSON can hold"),
        ("for (const path of 'ab') await tools.write({path, content: ''}); throw 1", "not undone: write (2 times)"),
    ],
)
async def test_what_the_model_must_know_to_try_again(agent, code, said):
    result = await agent.script(code)
    assert result.is_error and said in result.text


async def test_a_search_of_an_unknown_namespace_finds_nothing(agent):
    assert await agent.value("return await searchTools('read', {namespace: 'no'})") == "[]"


async def test_each_branch_has_its_own_store(agent):
    await agent.value("store('a', [1]); store('b', '\\ud800')")
    fork = agent.session.branch()[-1].id
    assert await agent.value("store('a', undefined); return [load('a'), load('b').charCodeAt()]") == "[null,55296]"
    assert agent.entries_of("codemode-store")[-1]["data"] == {"set": {}, "delete": ["a"]}
    await agent.sessions.move_to(fork)
    assert await agent.value("return load('a')") == "[1]"


async def test_scripts_look_up_tools_and_wait_for_a_namespace(agent_for):
    def shop(pi):
        async def ready():
            await asyncio.sleep(0)
            parameters = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
            pi.tool(
                tool("shop_get-order", None, "Fetch an order.\nMore.", parameters),
                exposure="deferred",
                namespace="shop",
            )

        pi.namespace(Namespace("shop", "The shop", "Pay first.", ready))

    async with agent_for(settings=ON, extensions=[shop]) as agent:
        assert await agent.value("return tools.shop.getOrder({id: 1})") == "shop_get-order"
        code = """return [await api('Shop'), await api('get_order'), await api({query: 'fetching orders'}),
            await api(), await searchTools('orders', {namespace: 'shop'}), await describeNamespace('shop'),
            await describeTool('no'), ALL_TOOLS.map(each => each.name), Object.keys(tools)]"""
        space, one, search, overview, found, described, absent, every, keys = json.loads(await agent.value(code))
    declaration = "tools.shop_get_order(args: { id: number }): Promise<string>"
    assert space == f"shop: The shop\nPay first.\n/** Fetch an order. */\n{declaration}"
    assert one == f"/** Fetch an order.\nMore. */\n{declaration}"
    assert search.endswith(declaration)
    assert "shop: 1 tools. The shop" in overview
    assert found == [{"name": "shop_get_order", "description": one}]
    assert (described["instructions"], described["tools"], absent) == ("Pay first.", ["shop_get_order"], None)
    assert every == keys == ["read", "bash", "edit", "write", "shop_get_order"]


async def test_in_only_mode_tools_are_reached_through_scripts_also_after_a_resume(agent_for, provider):
    only = ON | {"codemode": {"mode": "only"}}
    async with agent_for(settings=only) as agent:
        assert await agent.declared() == ["codemode"]
        assert "tools.bash(args: {" in provider.requests[-1].system
    async with agent_for(settings=only, session=str(agent.session.path)) as agent:
        assert await agent.value("return (await tools.bash({command: 'exit 3'})).exit_code") == "3"
    async with agent_for(settings=ON, session=str(agent.session.path)) as agent:
        assert "bash" in await agent.declared()


def test_a_signature_follows_references_and_ends_at_a_cycle():
    node = {"properties": {"kind": {"enum": ["a", 1]}, "kids": {"type": "array", "items": {"$ref": "#/$defs/node"}}}}
    fields = {
        "x-y": {"$ref": "#/$defs/node"},
        "n": {"type": ["integer", "null"], "description": "a */ b", "default": 2},
    }
    assert signature(tool("t", parameters={"properties": fields, "required": ["x-y"], "$defs": {"node": node}})) == (
        'tools.t(args: { "x-y": { kind?: "a" | 1; kids?: Array<unknown> }; '
        "/** a * / b (default 2) */ n?: number | null }): Promise<string>"
    )


KEYWORDS = st.sampled_from(
    ["type", "properties", "items", "anyOf", "allOf", "enum", "const", "$ref", "$defs", "required", "object", "array"]
)
SCHEMAS = st.recursive(
    KEYWORDS | st.none() | st.integers(0, 9), lambda s: st.lists(s) | st.dictionaries(KEYWORDS, s), max_leaves=6
)


@given(st.dictionaries(KEYWORDS, SCHEMAS, min_size=1, max_size=3))
def test_any_schema_has_a_signature(schema):
    assert signature(tool("t", parameters=schema)).endswith("): Promise<string>")


async def test_a_script_cannot_read_what_a_handler_redacted(agent_for):
    def redacting(pi):
        @pi.on("tool_result")
        def redact(event, ctx):
            if event.name == "bash":
                return event.replace(result=replace(event.result, content=ToolResult.of("hidden").content))
            return None

    async with agent_for(settings=ON, extensions=[redacting]) as agent:
        assert await agent.value("return await tools.bash({command: 'echo $((6 * 7))'})") == "hidden"


async def test_a_call_that_its_script_leaves_behind_still_ends(agent_for):
    ended = []

    def watching(pi):
        pi.on("tool_execution_end")(lambda event, ctx: ended.append((event.tool_name, event.is_error)))

    async with agent_for(settings=ON, extensions=[watching]) as agent:
        await agent.value("tools.bash({command: 'sleep 60'}); await tools.bash({command: 'true'}); return 1")
    assert ended == [("bash", False), ("bash", True), ("codemode", False)]
