"""Servers that others wrote: the SDK's own, and the protocol's reference servers from npm.

For the latter, `npm install --prefix DIR @modelcontextprotocol/server-everything
@modelcontextprotocol/server-filesystem`, put `node` on PATH and set PI_MCP_SERVERS=DIR.
"""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.builtin.conftest import until

FOLDER = os.environ.get("PI_MCP_SERVERS")
needs_npm = pytest.mark.skipif(not FOLDER, reason="PI_MCP_SERVERS does not name the reference servers' folder")

SDK_SERVER = """
from mcp.server.mcpserver import Context, MCPServer
server = MCPServer("sdk")

@server.tool()
async def grow(ctx: Context) -> str:
    server.add_tool(lambda: "new", name="fresh")
    await ctx.notify_tools_changed()
    return ctx.protocol_version

server.run()
"""
REFUSES_HANDSHAKES = """read -r line; case $line in
*initialize*) echo '{"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "no handshake here"}}';;
*) { echo "$line"; cat; } | "$0" -c "$1";;
esac"""
# The reference server takes no address, and would listen on every interface.
ON_LOOPBACK = """data:text/javascript,import {Server} from 'node:net'; const {listen} = Server.prototype;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, '127.0.0.1', ...rest) }"""


def program(name):
    return str(Path(FOLDER, f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js"))


@contextmanager
def everything(transport):
    if transport == "stdio":
        yield {"command": "node", "args": [program("everything")]}
        return
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = ["node", "--import", ON_LOOPBACK, program("everything"), "streamableHttp"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "PORT": str(port)}, **pipes) as server:
        try:
            assert any(b"listening" in line for line in server.stderr)
            yield {"url": f"http://127.0.0.1:{port}/mcp"}
        finally:
            server.kill()


@pytest.mark.parametrize("how", ["asked for", "after a refusal"])
async def test_the_stateless_revision_with_a_changing_list(agent_for, stubs, how):
    entry = {"command": sys.executable, "args": ["-c", SDK_SERVER], "protocol": "2026-07-28"}
    if how == "after a refusal":
        entry = {"command": "sh", "args": ["-c", REFUSES_HANDSHAKES, sys.executable, SDK_SERVER]}
    stubs.write(sdk=entry)
    async with agent_for() as agent:
        assert await agent.value("return (await tools.mcp__sdk__grow()).structuredContent.result") == "2026-07-28"
        await until(lambda: "mcp__sdk__fresh" in agent.tools.all())


@needs_npm
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_the_everything_server(agent_for, stubs, transport):
    with everything(transport) as entry:
        stubs.write(
            all=entry | {"toolExposure": {"get-tiny-image": "direct", "trigger-*": "direct", "echo": "deferred"}}
        )
        async with agent_for() as agent:
            picture = await agent.use("mcp__all__get_tiny_image")
            await agent.use("mcp__all__trigger_long_running_operation", {"duration": 0.2, "steps": 2})
            found = await agent.use("tool_search", {"query": "add up two numbers", "limit": 1})
            total = await agent.use("mcp__all__get_sum", {"a": 40, "b": 2})
            code = """const {resources: [{server, uri}]} = await tools.list_mcp_resources();
                return [await api('all'), (await tools.read_mcp_resource({server, uri})).contents[0].text,
                    (await tools.list_mcp_resource_templates({server})).resourceTemplates.length,
                    (await tools.mcp__all__get_structured_content({location: 'Chicago'})).structuredContent]"""
            api, document, templates, weather = json.loads(await agent.value(code))
    assert "image" in [block.type for block in picture.content]
    assert "1 of 2" in [event.partial_result.text for event in agent.events if event.type == "tool_execution_update"]
    assert found.details == {"loaded": ["mcp__all__get_sum"]} and "42" in total.text
    assert "tools.mcp__all__echo(args: { /** Message to echo */ message: string })" in api
    assert document.startswith("#") and templates > 0 and "temperature" in weather
    assert agent.told == ""


@needs_npm
async def test_the_filesystem_server_keeps_to_the_folder_it_was_given(agent_for, stubs, tmp_path, project):
    (shared := tmp_path / "shared é").mkdir()
    (project / "private.txt").write_text("private")
    stubs.write(fs={"command": "node", "args": [program("filesystem"), str(shared)], "exposure": "direct"})
    async with agent_for() as agent:
        await agent.use("mcp__fs__write_file", {"path": f"{shared}/a.txt", "content": "één\u2028"})
        inside = await agent.use("mcp__fs__read_text_file", {"path": f"{shared}/a.txt"})
        outside = await agent.use("mcp__fs__read_text_file", {"path": f"{project}/private.txt"})
    assert (inside.text, outside.is_error, agent.told) == ("één\u2028", True, "")
