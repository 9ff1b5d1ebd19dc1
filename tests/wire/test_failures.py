"""Each failure gets its kind from the status and the code first, and from the wording second."""

import json
import time
from email.utils import formatdate

import pytest

from tests.wire.serving import model, read, sse


async def failure(status, error, **headers):
    body = error if isinstance(error, bytes) else json.dumps({"error": error}).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return (await read("openai-completions", body, status=status, headers=headers)).failure


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("prompt is too long: 213462 tokens > 200000 maximum", 200_000),
        ("input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000", 200_000),
        ("Requested token count exceeds the model's maximum context length of 131,072 tokens", 131_072),
        ("Input length 9000 exceeds the maximum allowed input length of 8192 tokens", 8192),
        ("The input token count (1250074) exceeds the maximum number of tokens allowed (1048576).", 1_048_576),
        ("This model's maximum prompt length is 131072 but the request contains 537812 tokens", 131_072),
        ("Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768),
        ("The input (9000 tokens) is longer than the model's context length (8192 tokens).", 8192),
        ("prompt token count of 130000 exceeds the limit of 128000", 128_000),
        ("Your request exceeded model token limit: 262144", 262_144),
        ("Range of input length should be [1, 30720]", 30_720),
        ("request (2009 tokens) exceeds the available context size (512 tokens)", 512),
        ("the input token count is 1100000 but model only supports up to 1048576", 1_048_576),
        ("too many tokens: total number of tokens in the prompt cannot exceed 4081", None),
        ("Total tokens of image and text exceed max message tokens.", None),
        ("total message size 5943865 exceeds limit 2097152", None),
        ("Context Window exceeded", None),
        ("Input is too long for requested model.", None),
        ("invalid params, context window exceeds limit", None),
        ("decoded body exceeds 1000000 bytes", None),
        ("Prompt exceeds max length", None),
        ("tokens to keep from the initial prompt is greater than the context length", None),
    ],
)
async def test_an_overflow_is_recognised_with_the_window_that_it_states(message, window):
    found = await failure(400, {"message": message})
    assert (found.kind, found.limit_tokens) == ("overflow", window)


def quota(id):
    details = [{"violations": [{"quotaId": id}]}, {"retryDelay": "17.5s"}]
    return {"status": "RESOURCE_EXHAUSTED", "message": "Check your quota and billing details.", "details": details}


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (401, {"message": "Overloaded, rate limit, prompt is too long"}, "auth"),
        (400, {"message": "API key not valid. Please pass a valid API key."}, "auth"),
        (400, {"message": "Request 500 of 429 bytes: service unavailable is not a tool"}, "invalid_request"),
        (
            400,
            {"message": "Provider returned error", "metadata": {"raw": '{"error": "prompt is too long"}'}},
            "overflow",
        ),
        (400, {"message": "Your credit balance is too low"}, "quota"),
        (400, {"code": "1261"}, "overflow"),
        (400, b"", "invalid_request"),
        (413, b"", "overflow"),
        (429, {"code": "insufficient_quota"}, "quota"),
        (429, {"code": 1310}, "quota"),
        (429, {"type": "GoUsageLimitError"}, "quota"),
        (429, {"message": "Too many tokens; reduce the length of the messages"}, "rate_limit"),
        (429, quota("RequestsPerMinute"), "rate_limit"),
        (429, quota("RequestsPerDayPerProject"), "quota"),
        (500, b'data: {"error": {"message": "prompt too long"}}\n\n', "overflow"),
        (529, {"type": "overloaded_error"}, "overloaded"),
    ],
)
async def test_the_kind(status, error, kind):
    assert (await failure(status, error)).kind == kind


async def test_a_wait_is_read_in_each_of_its_forms():
    assert (await failure(429, {}, retry_after_ms="250", retry_after="9")).retry_after_s == 0.25
    assert (await failure(429, {}, retry_after="1.5")).retry_after_s == 1.5
    assert (
        3000 < (await failure(429, {}, retry_after=formatdate(time.time() + 3600, usegmt=True))).retry_after_s <= 3600
    )
    assert (await failure(429, quota("PerMinute"))).retry_after_s == 17.5
    for nonsense in ("soon", "-1", "nan", "inf"):
        assert (await failure(429, {}, retry_after=nonsense)).retry_after_s is None


async def test_the_servers_verdict_on_retrying_wins():
    assert not (await failure(503, {}, x_should_retry="false")).transient


async def test_a_message_is_one_short_line_without_markup_or_escapes():
    page = await failure(502, b"<!DOCTYPE html><title>Bad gateway</title>" + b"<p>noise</p>" * 9000)
    assert page.message == "acme answered 502: Bad gateway"
    flood = await failure(400, {"message": "\x1b[2Jline\n" * 9000})
    assert len(flood.message) < 700 and flood.message.isprintable()


@pytest.mark.parametrize(("prompt_tokens", "kind"), [(8190, "overflow"), (100, None)])
async def test_a_length_stop_with_no_output_is_an_overflow_if_the_window_is_full(prompt_tokens, kind):
    body = sse({"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": prompt_tokens}})
    message = await read(model("openai-completions", context_window=8192), body)
    assert (message.failure and message.failure.kind) == kind
