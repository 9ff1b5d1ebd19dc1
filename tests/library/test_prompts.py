"""What a user of another library passes without reading our manual."""

import base64
import json

import pytest
from pydantic import ValidationError

import pi_agent
import pi_ai
from pi_agent import Agent
from pi_ai import Context, ImageContent, UserMessage
from pi_ai.testing import ScriptedModel

MODEL = "anthropic/claude-sonnet-5"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
CALL = {"id": "c1", "type": "function", "function": {"name": "price", "arguments": json.dumps({"item": "tea"})}}
CHAT = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "2.5"},
    {"role": "assistant", "content": "It is 2.50."},
]


def price(item: str) -> float:
    return 2.5


@pytest.fixture
def script():
    with ScriptedModel().always("Ok") as script:
        yield script
    assert script.refusals == []


@pytest.mark.parametrize(
    "prompt",
    [["Hi"], UserMessage(content="Hi"), {"role": "user", "content": "Hi"}, [{"role": "user", "content": "Hi"}]],
)
async def test_one_message_in_any_form(prompt, script):
    await pi_ai.complete(MODEL, prompt)
    await Agent(MODEL).prompt(prompt)
    assert [request.user_texts for request in script.requests] == [["Hi"], ["Hi"]]


async def test_a_chat_completions_history_arrives_whole(script):
    await pi_ai.complete(MODEL, Context(messages=[*CHAT, "And two?"], tools=[price]))
    await Agent(MODEL, messages=CHAT, tools=[price]).prompt("And two?")
    for request in script.requests:
        assert (request.system, list(request.tools), len(request.images)) == ("Be brief.", ["price"], 1)
        assert (request.calls[0].arguments, request.results[0].text) == ({"item": "tea"}, "2.5")
        assert "It is 2.50." in json.dumps(request.body)


def test_an_image_is_never_fetched():
    with pytest.raises(ValidationError, match="from_bytes"):
        Context(messages=[{"role": "user", "content": [{"type": "image_url", "image_url": "https://a.invalid/a.png"}]}])


async def test_an_image_from_a_file_is_known_by_its_bytes(script, tmp_path):
    (tmp_path / "a.jpg").write_bytes(base64.b64decode(PIXEL))
    image = ImageContent.from_file(tmp_path / "a.jpg")
    await pi_ai.complete(MODEL, ["What is this?", image])
    assert (image.mime_type, len(script.requests[0].turns), len(script.requests[0].images)) == ("image/png", 1, 1)
    with pytest.raises(pi_ai.PiError, match="not a PNG"):
        ImageContent.from_bytes(b"%PDF")


def test_a_mistyped_model_is_a_warning_in_every_call():
    for number, use in enumerate([Agent, lambda ref: pi_ai.stream(ref, "Hi"), lambda ref: pi_ai.preview(ref, "Hi")]):
        with pytest.warns(UserWarning, match="does not list.*claude-sonnet"):
            use(f"anthropic/claude-sonet-{number}")


def test_tools_as_an_option_point_to_where_they_belong():
    with pytest.raises(TypeError, match="A Context or an Agent"):
        pi_ai.stream(MODEL, "Hi", tools=[price])


@pytest.mark.parametrize("package", [pi_ai, pi_ai.testing, pi_agent])
def test_dir_lists_the_public_names_before_they_are_loaded(package):
    assert dir(package) == package.__all__
