"""Our own parsers, fed damaged forms of good input. `PI_FUZZ` sets the number of examples for each."""

import os
import struct
import zlib
from functools import cache
from pathlib import Path

import httpx
from hypothesis import HealthCheck, given, settings, strategies as st

import pi_ai
from pi_agent.resources.markdown import read_document
from pi_agent.resources.templates import Template
from pi_agent.session import Session
from pi_ai import jsonio
from pi_ai.builder import parse_arguments
from pi_ai.errors import PiError
from pi_ai.framing.eventstream import EventStreamFramer
from pi_ai.sync import complete_sync
from pi_ai.testing.scripted import APIS, ScriptedProvider, call, say, think

fuzz = settings(max_examples=int(os.environ.get("PI_FUZZ", "100")), suppress_health_check=list(HealthCheck))
TOKENS = [*"{}[]\",:\\\n\r\0$-#|&*!'", "null", "NaN", "1e999", "-1", "9" * 30, "\\ud800", "data: ", "---\n", "[" * 300]
splices = st.lists(
    st.tuples(
        st.integers(0, 9999), st.integers(0, 12), st.sampled_from(TOKENS).map(str.encode) | st.binary(max_size=3)
    ),
    min_size=1,
    max_size=4,
)


def damaged(data, splices):
    for position, removed, inserted in splices:
        at = position * 7919 % len(data)
        data = data[:at] + inserted + data[at + removed :] or b" "
    return data


@cache
def good_streams():
    """For each protocol, a model and the bytes of a reply with every kind of block."""
    bodies = []

    async def keep(response):
        bodies.append(await response.aread())

    with ScriptedProvider() as provider:
        provider.always(think("Hm", "m."), say("Hé", "llo"), call("read", {"path": "a", "limit": 5}))
        client = pi_ai.Client(http=httpx.AsyncClient(event_hooks={"response": [keep]}), api_key=provider.api_key)
        models = list(map(provider.model, APIS))
        assert all(complete_sync(model, "hi", client=client).tool_calls for model in models)
    return list(zip(models, bodies, strict=True))


@fuzz
@given(st.integers(0, len(APIS) - 1), splices)
def test_any_stream_gives_a_message_that_can_be_stored_and_sent_to_any_model(which, splices):
    model, body = good_streams()[which]
    transport = httpx.MockTransport(lambda _: httpx.Response(200, content=damaged(body, splices)))
    client = pi_ai.Client(http=httpx.AsyncClient(transport=transport), api_key=ScriptedProvider.api_key, max_retries=0)
    message = complete_sync(model, "hi", client=client)
    session = Session.create(Path(), None)
    session.append_message(message)
    (stored,) = session.fork(None, Path()).view().messages
    assert stored.to_json() == message.to_json()
    for other, _ in good_streams():
        assert jsonio.dumps(pi_ai.preview(other, [pi_ai.UserMessage(content="hi"), stored]).request.body)


@fuzz
@given(splices, st.integers(0, 60))
def test_a_frame_with_sound_checksums_and_any_content_gives_one_payload(splices, headers_size):
    content = damaged(b'\x0b:event-type\x07\x00\x0bmessageStop{"stopReason":"end_turn"}', splices)
    frame = struct.pack(">II", len(content) + 16, headers_size)
    frame += zlib.crc32(frame).to_bytes(4) + content
    assert len(EventStreamFramer().feed(frame + zlib.crc32(frame).to_bytes(4))) == 1


@fuzz
@given(splices)
def test_any_arguments_come_back_from_json_as_they_were_parsed(splices):
    text = damaged(b'{"a": [1, 2.5, {"b": "c\\n"}], "d": true}', splices).decode(errors="replace")
    arguments, _ = parse_arguments(text)
    assert jsonio.loads(jsonio.dumps(pi_ai.ToolCall(id="a", name="b", arguments=arguments)))["arguments"] == arguments


@fuzz
@given(splices, st.text("ab \"'\\$1@{}\n"))
def test_any_template_expands_or_is_refused_by_name(tmp_path, splices, arguments):
    good = b'---\ndescription: "Say: hi"\nargument-hint: [a] [b]\nname: >\n  x\n---\n$1 ${2:-b} ${@:2:1} $ARGUMENTS'
    (path := tmp_path / "template.md").write_bytes(damaged(good, splices))
    try:
        body = read_document(path).body
    except PiError as error:
        assert str(path) in str(error)
    else:
        assert Template("t", "", None, body, None).expand(arguments).startswith(body.partition("$")[0])


@fuzz
@given(splices)
def test_any_session_opens_and_goes_on_or_is_refused_by_name(tmp_path, splices):
    good = Session.create(tmp_path, None)
    for n in range(2):
        good.append_message(pi_ai.UserMessage(content="hi", timestamp=n))
        made = pi_ai.ToolCall(id=f"c{n}", name="read", arguments={"path": "a"})
        kept = good.append_message(pi_ai.AssistantMessage(content=[made], timestamp=n))
        good.append("compaction", summary="Notes.", firstKeptEntryId=kept.id, tokensBefore=5)
    data = b"\n".join([jsonio.dumps(good.header), *(entry.line() for entry in good.entries())])
    (path := tmp_path / "session.jsonl").write_bytes(damaged(data, splices))
    try:
        session = Session.open(path)
    except PiError as error:
        assert str(path) in str(error)
    else:
        session.append_message(pi_ai.UserMessage(content="again"))
        assert Session.open(path).view().messages[-1].text == "again"
