"""Real responses are read correctly, however they are split or framed."""

import asyncio
import base64
import json
import re

import pytest

import pi_ai
from tests.conftest import SHARED, needs_shared
from tests.wire.serving import KEY, model, read

pytestmark = needs_shared
PATHS = sorted((SHARED / "recordings").glob("*/*.json"))
every_recording = pytest.mark.parametrize("path", PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")


def load(path):
    case = json.loads(path.read_bytes())
    response = case["response"]
    body = response["body"].encode() if "body" in response else base64.b64decode(response["body_base64"])
    return case, body, {"status": response["status"], "headers": response["headers"]}


def squeezed(text):
    return "".join(text.split())


def check(message, case, path):
    expected = case["expected"]
    usage = message.usage.to_json()
    found = {
        "text": squeezed(message.text),
        "thinking": squeezed(message.thinking),
        "toolCalls": [{"name": call.name, "arguments": call.arguments} for call in message.tool_calls],
        "stopReason": message.stop_reason,
        "usage": {name: usage[name] for name in expected.get("usage", ())},
    }
    wanted = {key: squeezed(value) if key in ("text", "thinking") else value for key, value in expected.items()}
    assert squeezed(wanted.pop("errorContains", "")) in squeezed(message.error_message or "")
    assert {key: found[key] for key in wanted} == wanted, message.error_message
    assert ("overflow" in path.stem) == bool(message.failure and message.failure.kind == "overflow")
    if "cut-tool-call" in path.stem:
        assert message.tool_calls[-1].arguments_error


def nulled(body):
    """Every object of every event gains a field that we do not know, and one that is null."""

    def rewrite(line):
        event = json.loads(line[1])
        return b"data: " + json.dumps({"error": None, "usage": None, **event, "novel": {"type": "x"}}).encode()

    return re.sub(rb"(?m)^data: ?(\{.*\})", rewrite, body)


FRAMINGS = (
    lambda body: b"\xef\xbb\xbf" + body.replace(b"\n", b"\r\n"),
    lambda body: body.replace(b"\n", b"\r").rstrip(),
    lambda body: re.sub(rb"(?m)^data: ?\{", b": still here\nid: 1\ndata:{\ndata: ", body),
    lambda body: body.replace(b"\n\n", b'\n\nevent: novel\ndata: {"type": "novel", "event_type": "novel"}\n\n'),
    nulled,
)


@every_recording
async def test_a_recording_reads_the_same_in_any_chunking_and_framing(path):
    case, body, response = load(path)
    target = model(case["api"], case["model"], provider=case["provider"])
    for chunk_bytes in (1 << 30, 1021, max(1, len(body) // 300)):
        check(await read(target, body, chunk_bytes=chunk_bytes, **response), case, path)
    if response["status"] == 200 and "body" in case["response"]:
        for reframe in FRAMINGS:
            check(await read(target, reframe(body.replace(b"\r\n", b"\n")), **response), case, path)


async def test_every_recording_reads_over_a_socket():
    async def serve(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        headers = "".join(f"{name}: {value}\r\n" for name, value in response["headers"].items())
        writer.write(f"HTTP/1.1 {response['status']} X\r\n{headers}connection: close\r\n\r\n".encode() + body)
        await writer.drain()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server, pi_ai.Client() as client:
        base_url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        for path in PATHS:
            case, body, response = load(path)
            target = model(case["api"], case["model"], provider=case["provider"], base_url=base_url)
            check(await client.complete(target, "Hi", api_key=KEY, max_retries=0), case, path)


@every_recording
async def test_a_stream_cut_in_half_is_a_failure_that_may_be_retried(path):
    case, body, response = load(path)
    if response["status"] != 200 or case["expected"].get("stopReason") == "error":
        return
    finish = re.search(rb'"(finish_reason|finishReason|stop_?[rR]eason)": ?"\w', body)
    message = await read(case["api"], body[: (finish.start() if finish else len(body)) // 2], **response)
    assert message.failure.kind == "network"
    assert squeezed(case["expected"].get("text", message.text)).startswith(squeezed(message.text))
