import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from pi_ai.testing.scripted import call, stall
from tests.command import PI, run_pi, start_pi

GATE = """
from pi_agent.extensions import Block, ToolCalling

def setup(pi):
    @pi.on(ToolCalling)
    async def gate(event, ctx):
        return None if await ctx.ui.confirm("Run it?") else Block("The user said no.")
"""


def send(pi, **record):
    pi.stdin.write(json.dumps(record).encode() + b"\n")
    pi.stdin.flush()


def until(pi, kind):
    return next(record for record in map(json.loads, pi.stdout) if record["type"] == kind)


def test_bad_input_gets_an_error_and_the_next_command_works(model, project):
    bad = [
        b"[1]",
        b"\xff\xfe{",
        b"[" * 100_000,
        b"{}",
        b'{"type": 3}',
        b'{"type": "prompt"}',
        b'{"type": "prompt", "message": 7}',
        b'{"type": "prompt", "message": "x", "images": [{"data": "bm90IGFuIGltYWdl"}]}',
        b'{"type": "set_thinking_level", "level": "huge"}',
        b'{"type": "switch_session", "sessionPath": "/no/such.jsonl"}',
        b"x" * (65 << 20),
    ]
    done = run_pi(
        *model, "--mode", "rpc", cwd=project, stdin=b"\n".join([*bad, b"", b'{"id": 1, "type": "get_state"}'])
    )
    responses = [json.loads(line) for line in done.stdout.splitlines()]
    assert [response.get("id") for response in responses if response["success"]] == [1]
    assert (len(responses), done.returncode, done.stderr) == (len(bad) + 1, 0, b"")


def test_an_extension_asks_the_client(provider, model, project):
    (project / "gate.py").write_text(GATE)
    provider.will(call("bash", {"command": "touch one"}), call("bash", {"command": "touch two"})).will("done")
    with start_pi(*model, "--mode", "rpc", "-e", "gate.py", cwd=project) as pi:
        send(pi, type="prompt", message="go")
        for answer in ({"confirmed": True}, {"cancelled": True}):
            send(pi, type="extension_ui_response", id=until(pi, "extension_ui_request")["id"], **answer)
        until(pi, "agent_settled")
    assert [(project / name).exists() for name in ("one", "two")] == [True, False]


def test_closing_stdin_during_a_reply_ends_the_process_and_keeps_the_text(provider, model, project, agent_dir):
    provider.will("SO-FAR", stall())
    with start_pi(*model, "--mode", "rpc", cwd=project) as pi:
        send(pi, type="prompt", message="go")
        while until(pi, "message_update")["assistantMessageEvent"]["type"] != "text_delta":
            pass
        pi.stdin.close()
        assert pi.wait(20) == 0
    assert "SO-FAR" in next(agent_dir.rglob("*.jsonl")).read_text()


LAUNCHER = """
import { spawn } from "node:child_process";
const [program, ...rest] = JSON.parse(process.env.OURS);
const child = spawn(program, [...rest, ...process.argv.slice(2)], { stdio: "inherit" });
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("exit", (status) => process.exit(status ?? 1));
"""
DRIVER = """
const { RpcClient } = await import(process.env.PACKAGE);
const pi = new RpcClient({ cliPath: "launcher.mjs", args: process.argv.slice(2) });
await pi.start();
await pi.promptAndWait("first");
const other = (await pi.getAvailableModels()).find((model) => model.api === "anthropic-messages");
await pi.setModel(other.provider, other.id);
await pi.setThinkingLevel("low");
await pi.cycleThinkingLevel();
await pi.setSteeringMode("all");
await pi.setFollowUpMode("all");
await pi.setAutoCompaction(false);
await pi.setAutoRetry(false);
await pi.setSessionName("driven");
const shell = await pi.bash("echo hi");
await pi.promptAndWait("second");
const seen = [shell.output, await pi.getLastAssistantText(), (await pi.getSessionStats()).userMessages];
await pi.exportHtml("page.html");
await pi.clone();
seen.push((await pi.fork((await pi.getForkMessages())[1].entryId)).text);
const state = await pi.getState();
await pi.newSession();
seen.push(state.steeringMode, state.autoCompactionEnabled, await pi.getMessages());
await pi.stop();
console.log(JSON.stringify(seen));
"""


@pytest.mark.skipif(not os.environ.get("PI_ORIGINAL"), reason="PI_ORIGINAL does not name the original Pi")
def test_the_originals_own_client_drives_us(provider, model, project):
    node, original = shlex.split(os.environ["PI_ORIGINAL"])
    package = Path(original).parents[1] / "@earendil-works/pi-coding-agent/dist/index.js"
    (project / "launcher.mjs").write_text(LAUNCHER)
    (project / "driver.mjs").write_text(DRIVER)
    provider.will("one").will("two")
    env = os.environ | {"OURS": json.dumps(PI), "PACKAGE": str(package)}
    done = subprocess.run([node, "driver.mjs", *model], cwd=project, env=env, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["hi\n", "two", 2, "second", "all", False, []]


def test_commands_sent_together_take_effect_in_order(provider, model, project):
    (project / "slow.py").write_text(
        "import asyncio\ndef setup(pi):\n    pi.on('session_shutdown')(lambda event, ctx: asyncio.sleep(0.05))"
    )
    provider.always("ok")
    commands = [{"type": "new_session"}, {"type": "prompt", "message": "one"}, {"type": "follow_up", "message": "two"}]
    with start_pi(*model, "--mode", "rpc", "-e", "slow.py", "--name", "quiet", cwd=project) as pi:
        pi.stdin.write(b"".join(json.dumps(command).encode() + b"\n" for command in commands))
        pi.stdin.flush()
        assert json.loads(pi.stdout.readline())["command"] == "new_session"
        until(pi, "agent_settled")
    assert provider.requests[-1].user_texts == ["one", "two"]
