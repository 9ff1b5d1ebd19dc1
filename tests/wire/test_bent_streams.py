"""Streams that bend their protocol's rules are read where that takes no guessing, and fail clearly where it would."""

import json

import pytest
from hypothesis import given, settings, strategies as st

import pi_ai
from pi_ai.sync import run_sync
from tests.conftest import SHARED, needs_shared
from tests.wire.serving import APIS, client, frame, model, read, sse

CHAT = "openai-completions"


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def part(index, id, name, arguments):
    return chunk(tool_calls=[{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}])


def calls(message):
    assert message.stop_reason == "toolUse", message.error_message
    assert len({call.id for call in message.tool_calls} - {""}) == len(message.tool_calls)
    assert not any(call.arguments_error for call in message.tool_calls)
    return [(call.name, call.arguments) for call in message.tool_calls]


A, B = '{"a": 1}', '{"a": 2}'
TWO_CALLS = {
    "interleaved": [(0, "x", "f", A[:3]), (1, "y", "f", B[:3]), (0, None, None, A[3:]), (1, None, None, B[3:])],
    "no index": [(None, "x", "f", A[:3]), (None, None, None, A[3:]), (None, "y", "f", B)],
    "index always 0": [(0, "x", "f", ""), (0, None, None, A), (0, "y", "f", ""), (0, None, None, B)],
    "interleaved by id": [(0, "x", "f", A[:3]), (0, "y", "f", B[:3]), (0, "x", None, A[3:]), (0, "y", None, B[3:])],
    "no id": [(0, None, "f", A), (1, "", "f", B)],
    "neither": [(None, None, "f", A), (None, None, "f", ""), (None, None, None, B)],
    "index always 0 and no id": [(0, None, "f", ""), (0, None, None, A), (0, None, "f", ""), (0, None, None, B)],
    "one id for both": [(0, "x", "f", A[:3]), (1, "x", "f", B), (0, "x", None, A[3:])],
    "everything repeated": [(0, "x", "f", A[:3]), (0, "x", "f", A[3:]), (0, "x", "f", ""), (1, "y", "f", B)],
    "a new id each time": [(0, "x", "f", A[:3]), (0, "z", "", A[3:]), (1, "y", "f", B[:3]), (1, "w", "f", B[3:])],
    "id and name late": [(0, None, None, A[:3]), (0, "x", "f", A[3:]), (1, "y", "f", B)],
    "sent whole again": [(0, "x", "f", A[:3]), (0, None, None, A[3:]), (0, "x", "f", A), (1, "y", "f", B)],
    "all so far each time": [(0, "x", "f", A[:3]), (0, "x", "f", A[:5]), (0, "x", "f", A), (1, "y", "f", B)],
    "whole again with no name": [(0, "x", "f", A[:3]), (0, None, None, A[3:]), (0, None, None, A), (1, "y", "f", B)],
    "a stand-in first": [(0, "x", "f", "{}"), (0, None, None, A), (1, "y", "f", "{}"), (1, "y", "f", B)],
    "arguments as objects": [(1, 7, "f", {"a": 1}), (2, 8, "f", {"a": 2})],
    "an empty fragment": [(0, "x", "f", A), (1, "y", "f", B), (2, "", "", "")],
}


@pytest.mark.parametrize("api", [CHAT, "mistral-conversations"])
@pytest.mark.parametrize("bend", TWO_CALLS)
async def test_chat_call_fragments_find_their_call(api, bend):
    body = sse(*(part(*fragment) for fragment in TWO_CALLS[bend]), chunk("stop"), "[DONE]")
    assert calls(await read(api, body)) == [("f", {"a": 1}), ("f", {"a": 2})]


async def test_a_name_may_come_in_pieces_and_no_arguments_mean_an_empty_object():
    body = sse(part(0, "x", "get_", None), part(0, None, "time", None), chunk("tool_calls"))
    assert calls(await read(CHAT, body)) == [("get_time", {})]


@pytest.mark.parametrize("arguments", ["", '{"path": "a'])
async def test_a_call_that_the_output_limit_cut_is_marked(arguments):
    message = await read(CHAT, sse(part(0, "x", "f", arguments), chunk("length")))
    assert message.stop_reason == "length" and "cut off" in message.tool_calls[0].arguments_error


async def test_a_character_split_between_deltas_is_never_seen_in_halves():
    body = sse(chunk(content="a\ud83d"), chunk(content="\ude00b\udc00"), chunk("stop"))
    reply = client(body).stream(model(CHAT), "Hi")
    assert [event.delta async for event in reply if event.type == "text_delta"] == ["a", "😀b\ufffd"]
    assert reply.message.text == "a😀b\ufffd"


@pytest.mark.parametrize(
    "body",
    [
        sse(chunk(content="Hi"), chunk("stop"), "[DONE]").replace(b"\n\n", b"\n"),
        sse(chunk(content="Hi"), chunk("stop")).replace(b"data: ", b""),
        sse("ping", "", "null", {"choices": None}, {"choices": [None]}, chunk(content="Hi"), "[DONE]"),
        sse({"error": {"code": 0, "message": ""}, **chunk(content="Hi")}, {"message": "tick"}, chunk("stop"), "[DO"),
    ],
)
async def test_loose_framing_and_filler_change_nothing(body):
    message = await read(CHAT, body)
    assert (message.text, message.stop_reason) == ("Hi", "stop")


async def test_an_event_that_is_not_json_fails_the_reply_rather_than_leave_a_hole():
    message = await read(CHAT, sse(chunk(content="a"), '{"choices": [{"del', chunk(content="c"), chunk("stop")))
    assert (message.text, message.failure.kind) == ("a", "network")


def item(id, arguments=None, call_id=None):
    return {"type": "function_call", "id": id, "call_id": call_id or f"call_{id}", "name": "f", "arguments": arguments}


def on(name, index=None, **fields):
    return {"type": f"response.{name}", "output_index": index, **fields}


def arguments(index, item_id, delta):
    return on("function_call_arguments.delta", index, item_id=item_id, delta=delta)


X, Y = item("x", A), item("y", B)
ADDED = [on("output_item.added", 0, item=item("x")), on("output_item.added", 1, item=item("y"))]
RESPONSES = {
    "deltas only": [*ADDED, arguments(1, None, B), arguments(0, None, A)],
    "no index": [
        *({**event, "output_index": None} for event in ADDED),
        arguments(None, "x", A),
        arguments(None, "y", B),
    ],
    "index always 0": [*({**event, "output_index": 0} for event in ADDED), arguments(0, "x", A), arguments(0, "y", B)],
    "ids that change": [
        *ADDED,
        arguments(0, "p", A),
        arguments(1, "q", B),
        on("output_item.done", 0, item=item("r", A)),
    ],
    "arguments when done": [
        *ADDED,
        *(on("function_call_arguments.done", n, arguments=a) for n, a in enumerate([A, B])),
    ],
    "items when done": [on("output_item.done", 0, item=X), on("output_item.done", 1, item=Y)],
    "events repeated": [ADDED[0], *ADDED, *[on("output_item.done", 0, item=X)] * 2, on("output_item.done", 1, item=Y)],
    "nothing until the end": [],
}


@pytest.mark.parametrize("bend", RESPONSES)
async def test_response_items_are_read_from_whichever_events_come(bend):
    for output in [[X, Y], []] if RESPONSES[bend] else [[X, Y]]:
        body = sse(*RESPONSES[bend], on("completed", response={"status": "completed", "output": output}))
        assert calls(await read("openai-responses", body)) == [("f", {"a": 1}), ("f", {"a": 2})]


async def test_encrypted_reasoning_that_comes_only_at_the_end_is_kept():
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}
    final = {"output": [reasoning | {"encrypted_content": "E"}]}
    body = sse(on("output_item.done", 0, item=reasoning), on("completed", response=final))
    (block,) = (await read("azure-openai-responses", body)).content
    assert json.loads(block.thinking_signature)["encrypted_content"] == "E"


@pytest.mark.parametrize(("starts", "deltas"), [((0, 0), (0, 0)), ((0, 1), (None, None)), ((None, None), (0, 1))])
async def test_message_blocks_survive_missing_and_repeated_indexes(starts, deltas):
    events = []
    for start, index, text in zip(starts, deltas, (A, B), strict=True):
        block = {"type": "tool_use", "id": "same", "name": "f", "input": {"a": 0}}
        events.append({"type": "content_block_start", "index": start, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": {"partial_json": text}})
    body = sse(*events, {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": None})
    assert calls(await read("anthropic-messages", body)) == [("f", {"a": 1}), ("f", {"a": 2})]


WHOLE = {
    CHAT: {
        "choices": [
            {"message": {"content": "Hi", **part(None, "x", "f", A)["choices"][0]["delta"]}, "finish_reason": "stop"}
        ]
    },
    "anthropic-messages": {
        "type": "message",
        "content": [{"type": "text", "text": "Hi"}, {"type": "tool_use", "id": "x", "name": "f", "input": {"a": 1}}],
        "stop_reason": "tool_use",
    },
    "openai-responses": {"status": "completed", "output": [{"type": "message", "content": [{"text": "Hi"}]}, X]},
    "google-vertex": [
        {"candidates": [{"content": {"parts": [{"text": "Hi"}, {"functionCall": {"name": "f", "args": {"a": 1}}}]}}]},
        {"candidates": [{"finishReason": "STOP"}]},
    ],
    "google-interactions": {
        "status": "requires_action",
        "steps": [{"type": "model_output", "content": [{"text": "Hi"}]}, item("x", {"a": 1})],
    },
    "bedrock-converse-stream": {
        "output": {"message": {"content": [{"text": "Hi"}, {"toolUse": {"name": "f", "input": {"a": 1}}}]}},
        "stopReason": "tool_use",
    },
}


@pytest.mark.parametrize("api", WHOLE)
async def test_a_host_that_ignores_stream_is_read(api):
    message = await read(api, json.dumps(WHOLE[api], indent=2).encode(), chunk_bytes=7)
    assert (message.text, calls(message)) == ("Hi", [("f", {"a": 1})])


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "body", [b'{"error": {"message": "No luck"}}', b'{"detail": "No luck"}', b"<html><title>No luck</title><p>noise"]
)
async def test_an_error_body_with_status_200_is_a_failure_in_the_servers_words(api, body):
    message = await read(api, body)
    assert message.error_message == "acme reported an error: No luck"


@pytest.mark.parametrize("error", [b"event: error\ndata: No luck\n\n", b'error: {"message": "No luck"}\n\n'])
async def test_an_error_that_only_the_framing_marks_keeps_the_text_before_it(error):
    message = await read(CHAT, sse(chunk(content="Hi")) + error + sse("[DONE]"))
    assert (message.text, message.error_message) == ("Hi", "acme reported an error: No luck")


async def test_an_exception_frame_is_a_failure_of_its_kind():
    body = frame("contentBlockDelta", {"delta": {"text": "Hi"}})
    body += frame("throttlingException", {"message": "Too many tokens, please wait"}, ":exception-type")
    message = await read("bedrock-converse-stream", body)
    assert (message.text, message.failure.kind) == ("Hi", "rate_limit")
    assert message.error_message.endswith("Too many tokens, please wait")


async def test_a_pi_delta_for_a_block_that_never_started_is_refused():
    message = await read("pi-messages", sse({"type": "text_delta", "contentIndex": 10**9, "delta": "x"}))
    assert "had not started" in message.error_message


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield value, key
        yield from places(child)


@needs_shared
@settings(max_examples=300)
@given(st.sampled_from(sorted(SHARED.glob("recordings/*/*-t*.json")) or [None]), st.randoms(use_true_random=True))
def test_no_damage_to_a_real_stream_raises_or_breaks_the_order_of_events(path, random):
    case = json.loads(path.read_bytes())
    lines = case["response"].get("body", "").split("\n")
    events = [json.loads(line[5:]) for line in lines if line.startswith("data:") and "{" in line]
    events = events[:15] + events[15:][-15:]
    spots = list(places(events))
    for parent, key in random.sample(spots, min(len(spots), 6)):
        parent[key] = random.choice([None, None, None, "", 0, -1.5, True, [], {}, "\ud83d", [1], {"x": 1}])

    async def stream():
        return [event async for event in client(sse(*events)).stream(model(case["api"]), "Hi")]

    _, *middle, last = run_sync(stream())
    pi_ai.AssistantMessage.model_validate(last.message.to_json())
    open_blocks = set()
    for event in middle:
        assert (event.content_index in open_blocks) != event.type.endswith("start")
        (open_blocks.remove if event.type.endswith("end") else open_blocks.add)(event.content_index)
    assert last.type == "error" or not open_blocks


async def test_a_quoted_null_is_not_a_finish_reason():
    message = await read(CHAT, sse(chunk("null", content="a"), chunk("stop", content="b")))
    assert (message.text, message.stop_reason) == ("ab", "stop")


async def test_zeros_that_a_proxy_fills_in_do_not_erase_the_count_of_the_prompt():
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 7, "cache_read_input_tokens": 90}}}
    zeros = {"input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 3}
    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": zeros}
    usage = (await read("anthropic-messages", sse(start, end))).usage
    assert (usage.input, usage.cache_read, usage.output) == (7, 90, 3)


async def test_a_nested_object_is_not_taken_for_arguments_sent_again():
    nested = [part(0, "x", "f", '{"a": '), part(0, None, None, A)]
    whole = await read(CHAT, sse(*nested, part(0, None, None, "}"), chunk("tool_calls")))
    assert calls(whole) == [("f", {"a": {"a": 1}})]
    assert (await read(CHAT, sse(*nested, chunk("length")))).tool_calls[0].arguments_error
