"""Framers give the same payloads however the bytes are split, and partial arguments never raise."""

import json
from itertools import pairwise

import pytest
from botocore.eventstream import EventStreamBuffer
from hypothesis import given, strategies as st

from pi_ai import FailureError, framing
from pi_ai.builder import parse_arguments
from pi_ai.framing.eventstream import EventStreamFramer
from pi_ai.framing.sse import SseFramer
from tests.wire.serving import frame

cuts = st.lists(st.integers(0, 400), max_size=12)
lines = st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=8) | st.just("a\u2028b\x85c\x0b")
objects = st.dictionaries(
    st.text(max_size=4),
    st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=6), st.lists, max_leaves=4),
    max_size=3,
)


def payloads(framer, body, at=()):
    edges = [0, *sorted(at), len(body) + 400]
    return [payload for start, end in pairwise(edges) for payload in framer.feed(body[start:end])] + framer.flush()


@given(st.lists(st.lists(lines, min_size=1, max_size=3)), st.sampled_from(["\n", "\r", "\r\n"]), st.booleans(), cuts)
def test_sse_data_survives_any_line_ending_and_split(events, newline, bom, at):
    text = "".join("".join(f"data: {line}\n: note\n" for line in event) + "event: x\n\n" for event in events)
    body = text.replace("\n", newline).encode("utf-8-sig" if bom else "utf-8")
    assert payloads(SseFramer(), body, at) == ["\n".join(event).encode() for event in events]


@given(st.lists(st.sampled_from([b"data:", b"event: error", b"\r", b"\n", b":", b"{", b"\xef\xbb\xbf", b"\xff"])), cuts)
def test_any_bytes_frame_the_same_in_any_split(pieces, at):
    body = b"".join(pieces)
    assert payloads(SseFramer(), body, at) == payloads(SseFramer(), body)


@given(st.lists(objects, max_size=4), cuts)
def test_event_stream_frames_read_as_botocore_reads_them(events, at):
    body = b"".join(frame("delta", event) for event in events)
    reference = EventStreamBuffer()
    reference.add_data(body)
    expected = [{message.headers[":event-type"]: json.loads(message.payload)} for message in reference]
    assert [json.loads(payload) for payload in payloads(EventStreamFramer(), body, at)] == expected


def test_a_flipped_bit_anywhere_in_a_frame_is_noticed_and_the_frame_before_is_kept():
    good = frame("delta", {"text": "hi"})
    for bit in range(len(good) * 8):
        damaged = (int.from_bytes(good) ^ (1 << bit)).to_bytes(len(good))
        first, second = map(json.loads, EventStreamFramer().feed(good + damaged))
        assert first == {"delta": {"text": "hi"}}
        assert "checksum" in second["error"]["message"]


@pytest.mark.parametrize("body", [b"data: " + b"x" * 200, b"data: x\n" * 50, b"<html>\n" * 50])
def test_an_endless_event_is_refused(body, monkeypatch):
    monkeypatch.setattr(framing, "MAX_EVENT_BYTES", 100)
    with pytest.raises(FailureError, match="larger than the limit"):
        SseFramer().feed(body)


@given(objects)
def test_only_whole_arguments_are_trusted(value):
    text = json.dumps(value)
    assert parse_arguments(text) == (value, None)
    for end in range(1, len(text)):
        arguments, error = parse_arguments(text[:end])
        assert error and arguments.keys() <= value.keys()
