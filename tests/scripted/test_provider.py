"""The scripted provider as a plain HTTP client and the vendors' own SDKs see it, with none of our client code."""

import json
import os
import shlex
import subprocess
import threading

import httpx
import pytest

from pi_ai.testing.scripted import ScriptedProvider, call, say, stall, think, usage

HI = {"role": "user", "content": "hi"}
REPLY = [think("Let me ", "see."), say("One ", "moment."), call("read", {"path": "a"}), usage(7, 5)]


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider


@pytest.fixture
def post(provider):
    with httpx.Client(base_url=provider.model("anthropic-messages").base_url) as http:

        def post(*messages, model="claude-a", stream=False):
            request = http.build_request("POST", "/v1/messages", json={"model": model, "messages": messages})
            return http.send(request, stream=stream)

        yield post


def test_a_refused_request_is_noted_and_uses_up_no_reply(provider, post):
    provider.will("first")
    assert post({"role": "user", "content": ""}).status_code == 400
    assert "anthropic-messages: text content blocks must be non-empty" in provider.refusals
    assert "first" in post(HI).text
    assert "no reply left" in post(HI).text


def test_a_body_of_another_protocol_is_refused(provider, post):
    assert post({"role": "user", "parts": [{"text": "hi"}]}).status_code == 400
    assert "not a request of anthropic-messages" in provider.refusals[0]


def test_a_reply_may_depend_on_the_request(provider, post):
    provider.always(lambda request: request.user_texts[-1].upper())
    assert '"HI"' in post(HI).text


def test_a_signature_is_good_only_for_its_model_and_its_thinking(provider, post):
    provider.will(think("hm")).always("fine")
    events = [json.loads(line[6:]) for line in post(HI).text.splitlines() if line.startswith("data: ")]
    (signature,) = [event["delta"]["signature"] for event in events if "signature" in event.get("delta", {})]

    def replay(model="claude-a", **changes):
        thinking = {"type": "thinking", "thinking": "hm", "signature": signature} | changes
        return post(HI, {"role": "assistant", "content": [thinking, {"type": "text", "text": "ok"}]}, HI, model=model)

    assert replay().status_code == 200
    assert "not issued to this model" in replay(model="claude-b").text
    assert "not issued to this model" in replay(signature="forged").text
    assert "was modified" in replay(thinking="hmm").text


def test_a_request_beyond_the_window_overflows(provider, post):
    provider.context_window = 10
    assert "prompt is too long: 25 tokens > 10 maximum" in post({"role": "user", "content": "x" * 100}).text


def test_a_stall_lasts_until_its_event_or_a_hang_up(provider, post):
    resume = threading.Event()
    provider.always("before", stall(resume), "after")
    kept, dropped = post(HI, stream=True), post(HI, stream=True)
    provider.wait_for(lambda: provider.open_responses == 2)
    dropped.close()
    provider.wait_for(lambda: provider.open_responses == 1)
    resume.set()
    assert b"after" in kept.read()


def test_anthropics_sdk_reads_the_stream(provider):
    anthropic = pytest.importorskip("anthropic")
    provider.will(REPLY)
    with (
        anthropic.Anthropic(base_url=provider.model("anthropic-messages").base_url, api_key="key") as client,
        client.messages.stream(model="claude", max_tokens=9, messages=[HI]) as stream,
    ):
        thinking, text, use = stream.get_final_message().content
    assert (thinking.thinking, text.text, use.input) == ("Let me see.", "One moment.", {"path": "a"})


def test_openais_sdk_reads_both_streams(provider):
    openai = pytest.importorskip("openai")
    provider.always(REPLY)
    with openai.OpenAI(base_url=provider.model("openai-completions").base_url, api_key="key") as client:
        with client.chat.completions.stream(model="gpt", messages=[HI]) as stream:
            message = stream.get_final_completion().choices[0].message
        assert (message.content, message.tool_calls[0].function.arguments) == ("One moment.", '{"path": "a"}')

        client.base_url = provider.model("openai-responses").base_url
        with client.responses.stream(model="gpt", input=[HI]) as stream:
            response = stream.get_final_response()
        assert (response.output_text, response.output[2].arguments) == ("One moment.", '{"path": "a"}')


def test_botocore_reads_the_binary_frames(provider):
    eventstream = pytest.importorskip("botocore.eventstream")
    provider.will("Hello")
    url = provider.model("bedrock-converse-stream").base_url + "/model/nova/converse-stream"
    frames = eventstream.EventStreamBuffer()
    frames.add_data(httpx.post(url, json={"messages": [{"role": "user", "content": [{"text": "hi"}]}]}).content)
    events = {frame.headers[":event-type"]: json.loads(frame.payload) for frame in frames}
    assert list(events) == ["messageStart", "contentBlockDelta", "contentBlockStop", "messageStop", "metadata"]
    assert events["contentBlockDelta"]["delta"] == {"text": "Hello"}


@pytest.mark.skipif(not os.environ.get("PI_ORIGINAL"), reason="PI_ORIGINAL does not name the TypeScript pi")
@pytest.mark.parametrize("api", ["pi-messages", "google-generative-ai", "mistral-conversations"])
def test_the_typescript_pi_finishes_a_tool_loop(provider, agent_dir, tmp_path, api):
    (tmp_path / "a").write_text("Buy milk.")
    provider.will(REPLY).will("Done.").write_models_json(agent_dir, [provider.model(api)])
    command = [*shlex.split(os.environ["PI_ORIGINAL"]), "--model", provider.model(api).ref, "-p", "Read a."]
    output = subprocess.check_output(command, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    assert (output.strip(), provider.refusals) == ("Done.", [])
    assert [result.text for result in provider.requests[1].results] == ["Buy milk."]
