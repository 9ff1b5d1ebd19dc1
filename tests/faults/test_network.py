"""Whatever a server does, the command ends soon, in little memory, with the cause and without the key."""

import gzip
import time
import zlib
from email.utils import formatdate
from itertools import chain, count, repeat

import pytest

from pi_ai.testing.scripted import ScriptedProvider, call, cut, fail, fail_in_stream, respond, stall
from tests.faults.rig import END, HEAD, MEMORY_CAP, delta, limited, raw_server

NO_RETRY = {"enabled": False}
PAGE = "<!DOCTYPE html><html><title>Bad Gateway</title><body>" + "<p>filler</p>" * 5000


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (cut(), "broke"),
        (cut(clean=True), "ended the stream"),
        (fail_in_stream(message="Out of GPUs \x1b]0;title\x07"), "Out of GPUs"),
        (stall(), "timed out"),
    ],
    ids=["cut", "no-finish", "error-event", "silence"],
)
def test_a_reply_that_breaks_off_is_an_error_and_its_text_is_kept(pi, provider, ending, cause):
    pi.configure(retry=NO_RETRY, httpIdleTimeoutMs=500)
    provider.will("so far", ending)
    error = pi.refuses("hi")
    assert cause in error and "\x1b" not in error
    assert pi.stored("assistant")[0]["content"][0]["text"] == "so far"


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (respond(502, PAGE), "502", 4),
        (respond(200, PAGE), "Bad Gateway", 4),
        (respond(200), "ended the stream", 4),
        (respond(500, bytes(range(256)) * 50), "500", 4),
        (fail("auth", "Overloaded: rate limit, 503, try again"), "401", 1),
        (fail("rate_limit", headers={"retry-after": "86400"}), "429", 1),
    ],
    ids=["html", "html-as-200", "empty-200", "binary", "auth", "come-back-tomorrow"],
)
def test_the_status_decides_the_retries_and_the_report_is_brief(pi, provider, reply, cause, requests):
    provider.always(reply)
    error = pi.refuses("hi")
    assert cause in error and "filler" not in error and "\ufffd" not in error
    assert len(provider.requests) == requests


@pytest.mark.parametrize("retry", [{"baseDelayMs": 1}, NO_RETRY | {"provider": {"maxRetries": 3}}])
def test_each_form_of_retry_after_is_waited_out_at_either_layer(pi, provider, retry):
    earliest, arrivals = [0], []

    def limit(header, value, until):
        arrivals.append(time.time())
        earliest.append(until)
        return fail("rate_limit", headers={header: value})

    pi.configure(retry=retry)
    provider.will(lambda _: limit("retry-after", formatdate(then := int(time.time()) + 2, usegmt=True), then))
    provider.will(lambda _: limit("retry-after-ms", "1100", time.time() + 1.1))
    provider.will(lambda _: arrivals.append(time.time()) or "ok")
    assert pi.run("hi").stdout == b"ok\n"
    assert all(arrived >= allowed for arrived, allowed in zip(arrivals, earliest, strict=True))


def test_line_endings_comments_and_splits_do_not_change_the_reply(pi):
    text = "é\u2028😀\x85end"
    body = b"\xef\xbb\xbf: hello\n\n" + delta(content=text) + b": ping\n\n" + END
    with raw_server(lambda: slowly([HEAD, *(bytes([byte]) for byte in body.replace(b"\n", b"\r\n"))], 0.001)) as url:
        pi.use_model(base_url=url)
        assert pi.run("hi").stdout.decode() == text + "\n"


def slowly(chunks, pause_s=0.02):
    for chunk in chunks:
        yield chunk
        time.sleep(pause_s)


def test_keep_alives_carry_a_slow_model_past_the_idle_time_out(pi):
    with raw_server(lambda: slowly([HEAD, *[b": thinking\n\n"] * 50, delta(content="ok"), END])) as url:
        pi.use_model(base_url=url)
        pi.configure(retry=NO_RETRY, httpIdleTimeoutMs=500)
        assert pi.run("hi").stdout == b"ok\n"


def packed(encoding, body):
    return [HEAD.replace(b"\r\n", b"\r\ncontent-encoding: %b\r\n" % encoding, 1), body]


def bomb():
    """Inflates to 2 GB. After a full flush, a block depends on nothing before it, so it can be repeated."""
    packer = zlib.compressobj(wbits=31)
    first, again = (packer.compress(b"x" * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + again * 2000


def calls_without_end():
    return (b"".join(delta(tool_calls=[{"index": n, "id": f"c{n}", "function": {"name": "ls"}}]) for n in range(
        start, start + 1000)) for start in count(step=1000))  # fmt: skip


ERROR_HEAD = b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n"
WITHOUT_END = {
    "line": (lambda: chain([HEAD, b"data: "], repeat(b"x" * 65536)), "limit of 64 MB"),
    "tiny-lines": (lambda: chain([HEAD], repeat(b"xx\n" * 20000)), "limit of 64 MB"),
    "reply": (lambda: chain([HEAD], repeat(b":" + b"x" * 65536 + b"\n")), "limit of 256 MB"),
    "text": (lambda: chain([HEAD], repeat(delta(content="x" * 65536))), "64 MB of content"),
    "calls": (lambda: chain([HEAD], calls_without_end()), "limit of 50000"),
    "comments": (lambda: slowly(chain([HEAD], repeat(b": ping\n\n"))), "timed out"),
    "empty-deltas": (lambda: slowly(chain([HEAD], repeat(delta(content="")))), "timed out"),
    "headers": (lambda: chain([b"HTTP/1.1 200 OK\r\n"], repeat(b"x-more: y\r\n" * 1000)), "larger than 1 MB"),
    "error-body": (lambda: chain([ERROR_HEAD], repeat(b"word " * 10000)), "400"),
    "dripping-error-body": (lambda: slowly(chain([ERROR_HEAD], repeat(b"word "))), "400"),
    "gzip-bomb": (lambda: packed(b"gzip", bomb()), "limit of 64 MB"),
    "gzip-in-gzip": (lambda: packed(b"gzip, gzip", gzip.compress(bomb())), "binary data"),
    "not-gzip": (lambda: packed(b"gzip", END), "damaged"),
    "nesting": (lambda: [HEAD, b"data: " + b"[" * 100_000 + b"]" * 100_000 + b"\n\n", END], "not JSON"),
}


@pytest.mark.parametrize("kind", WITHOUT_END)
def test_a_server_that_never_ends_is_cut_off_within_a_memory_cap(pi, kind):
    reply, cause = WITHOUT_END[kind]
    with raw_server(reply) as url:
        pi.use_model(base_url=url)
        pi.configure(retry=NO_RETRY, httpIdleTimeoutMs=300 if cause in ("timed out", "400") else 30_000)
        assert cause in pi.refuses("hi", preexec_fn=limited(**MEMORY_CAP))


def test_no_credential_follows_a_redirect(pi, provider):
    pi.use_model("anthropic-messages")
    with ScriptedProvider() as other:
        provider.always(respond(307, headers={"location": f"{other.url}/anthropic-messages/x/v1/messages"}))
        assert "redirect" in pi.refuses("hi")
        assert (other.requests, other.refusals) == ([], [])


def test_a_key_that_is_quoted_back_is_neither_printed_nor_stored(pi, provider):
    key = "sk-Zx81Qq07pLm"
    provider.will(respond(200, f'data: {{"error": {{"code": "{key}", "status": 503}}}}\n\n'))
    provider.will(fail("auth", f"Incorrect key {key}."))
    done = pi.run("--api-key", key, "--mode", "json", "hi")
    assert b"Incorrect key ***" in done.stdout
    assert key.encode() not in done.stdout + done.stderr + pi.session.read_bytes()


@pytest.mark.parametrize("shape", ["http://me:{secret}@{host}", "http://{host}?key={secret}", "me:{secret}@{host}"])
def test_a_secret_in_the_base_url_is_neither_printed_nor_stored(pi, shape):
    secret, replies = "Hunter2024x", iter([[], [ERROR_HEAD, b"No route for Hunter2024x"]])
    with raw_server(lambda: next(replies)) as url:
        pi.use_model(base_url=shape.format(secret=secret, host=url.removeprefix("http://")))
        assert secret not in pi.refuses("hi")
    assert not any(secret in path.read_text() for path in pi.agent_dir.glob("sessions/*/*"))


def nested(depth):
    return '{"command": "touch ran", "x": ' + "[" * depth + "]" * depth + "}"


@pytest.mark.parametrize("api", ["openai-completions", "anthropic-messages"])
def test_arguments_that_cannot_be_trusted_do_not_run_and_do_not_spoil_the_session(pi, provider, api):
    pi.use_model(api)
    start = '{"command": "touch ran'
    arguments = [start, start + '"', start + '",}', '["touch ran"]', nested(150), nested(300), nested(5000)]
    arguments += [nested(150)[:-1], *(f'{start}", "timeout": {n}}}' for n in ("NaN", "-Infinity", "1e999", "9" * 5000))]
    results = pi.results(*(call("bash", text) for text in arguments), words=["-p"])
    assert all("did not run" in result for result in results), results
    assert len(pi.resume().results) == len(arguments)
    assert not (pi.project / "ran").exists()
