"""Each pass makes its repair, reports it, and leaves a sound history alone."""

import pytest

import pi_ai
from pi_ai import (
    AssistantMessage,
    Context,
    ImageContent,
    SystemMessage,
    TextContent,
    ThinkingContent,
    Tool,
    UserMessage,
)
from pi_ai.transform import transform
from tests.wire.serving import APIS, model

CHAT, MESSAGES, RESPONSES = "openai-completions", "anthropic-messages", "openai-responses"
CATALOG = pi_ai.Catalog(None)
PNG = ImageContent(data="aW1n", mime_type="image/png")


def blocks(content):
    return [TextContent(text=block) if isinstance(block, str) else block for block in content]


def user(*content):
    return UserMessage(content=blocks(content))


def reply(*content, by="other", **fields):
    return AssistantMessage(content=blocks(content), api=by, provider="acme", model="m", **fields)


def call(id, name="f", **arguments):
    return pi_ai.ToolCall(id=id, name=name, arguments=arguments)


def result(id, *content, name="f", **fields):
    return pi_ai.ToolResultMessage(tool_call_id=id, tool_name=name, content=blocks(content), **fields)


def thought(text, signature=None, **fields):
    return ThinkingContent(thinking=text, thinking_signature=signature, **fields)


def run(target, *messages, **options):
    """The messages after the leading one, and the passes that changed them. A second run must find nothing to do."""
    resolved = CATALOG.resolve(model(target) if isinstance(target, str) else target)
    history = transform(Context(messages=list(messages)), *resolved, **options)
    again = transform(Context(messages=history.messages), *resolved, **options)
    assert (again.messages, again.repairs) == (history.messages, [])
    return history.messages[1:], {repair.name for repair in history.repairs}


def outline(messages):
    return [f"{message.role}: {message.text}" for message in messages]


@pytest.mark.parametrize("api", APIS)
def test_a_sound_history_is_passed_on_without_a_copy(api):
    signed = call("abcdefghi").model_copy(update={"thought_signature": "c2ln"})
    history = [user("Hé"), reply("On it", signed, by=api), result("abcdefghi", "ok"), reply("Done"), user("Thanks")]
    messages, repairs = run(api, *history)
    assert not repairs and list(map(id, messages)) == list(map(id, history))


def test_a_failed_turn_is_left_out_and_its_result_is_not_given_to_an_earlier_call():
    messages, _ = run(
        CHAT, user("a"), reply(call("c")), reply("half", call("c"), stop_reason="aborted"), result("c", "r")
    )
    assert outline(messages[2:]) == [
        "toolResult: No result was recorded for this call. It may or may not have run.",
        "user: Output of an earlier call to the tool 'f':\nr",
    ]


def test_doubled_and_late_results_arrive_in_order_as_user_content():
    turn = reply(call("a"), call("b"))
    messages, repairs = run(CHAT, user("q"), turn, result("a", "1"), result("a", "2"), user("3"), result("b", "4"))
    assert [message.role for message in messages[2:]] == ["toolResult", "toolResult", "user", "user", "user"]
    assert [message.text[-1] for message in messages[2:]] == ["1", ".", "2", "3", "4"]
    assert repairs == {"pair_results"}


@pytest.mark.parametrize(
    "ids", [("", ""), ("x", "x"), ("a.b", "a:b"), ("c" * 99 + "1", "c" * 99 + "2"), ("c|1", "c|2")]
)
def test_ids_become_legal_and_unique_and_keep_their_results(ids):
    turn = [reply(call(ids[0], "f"), call(ids[1], "g")), result(ids[1], "g", name="g"), result(ids[0], "f")]
    messages, _ = run(CHAT, user("q"), *turn, *turn)
    names = {c.id: c.name for message in messages if message.role == "assistant" for c in message.tool_calls}
    assert len(names) == 4 and all(id.isalnum() and len(id) <= 40 for id in names)
    assert {m.tool_call_id: m.text for m in messages if m.role == "toolResult"} == names


def test_without_ids_results_follow_the_order_of_their_calls():
    messages, _ = run("google-vertex", user("q"), reply(call("a"), call("b")), result("b", "2"), result("a", "1"))
    assert [message.text for message in messages[2:]] == ["1", "2"]


@pytest.mark.parametrize(("by", "kept"), [(RESPONSES, "call_1|fc_1"), ("other", "call_1")])
def test_an_item_id_goes_back_only_to_its_model(by, kept):
    messages, _ = run(RESPONSES, user("q"), reply(call("call_1|fc_1"), by=by), result("call_1|fc_1", "r"))
    assert messages[1].tool_calls[0].id == messages[2].tool_call_id == kept


def test_thinking_stays_only_if_it_is_the_models_own_and_intact():
    signed, hidden = thought("t", "S"), thought("[hidden]", "R", redacted=True)
    own = reply(signed, hidden, thought("unsigned"), thought("a\ud800", "S"), "x", by=MESSAGES)
    foreign = reply(signed, hidden, TextContent(text="x", text_signature="T"))
    messages, _ = run(MESSAGES, user("q"), own, user("q"), foreign, user("q"))
    assert messages[1].content == blocks([signed, hidden, "unsigned", "a\ufffd", "x"])
    assert messages[3].content == blocks(["t", "x"])
    assert run(MESSAGES, foreign, user("q"), foreign_thinking="drop")[0][0].content == blocks(["x"])


def test_blanks_surrogates_and_images_are_mended():
    svg, jpg = ImageContent(data="eA==", mime_type="image/svg+xml"), ImageContent(data="eA==", mime_type="image/JPG")
    history = [user(" "), reply(""), user(svg, jpg), reply(" ", call("c", **{"": {"k\udc00": "v\ud800"}})), result("c")]
    messages, _ = run("bedrock-converse-stream", *history)
    assert [messages[0].text, messages[-1].text] == ["(empty message)", "(no output)"]
    assert "image omitted" in messages[1].text and messages[1].content[1].mime_type == "image/jpeg"
    assert messages[2].content == [call("c", _={"k\ufffd": "v\ufffd"})]
    assert "image omitted" in run(model(CHAT, input=["text"]), user(PNG))[0][0].text


def test_an_image_that_a_result_cannot_hold_follows_the_whole_batch():
    history = [user("q"), reply(call("a"), call("b")), result("a", PNG), result("b", PNG, is_error=True)]
    messages, _ = run(MESSAGES, *history)
    assert [(m.role, PNG in m.content) for m in messages[2:]] == [
        ("toolResult", True),
        ("toolResult", False),
        ("user", True),
    ]


def test_text_moves_ahead_of_calls_with_the_reasoning_that_led_to_it():
    one, two = (thought("", f'{{"encrypted_content": "{n}"}}') for n in "12")
    messages, _ = run(RESPONSES, user("q"), reply(one, call("c"), two, by=RESPONSES), result("c", "r"))
    assert messages[1].content == blocks([two, "(no reply)", one, call("c")])


def test_roles_are_bridged_where_the_family_needs_it_on_any_host():
    history = [reply(call("abcdefghi")), result("abcdefghi", "r"), user("u"), reply("a")]
    messages, _ = run(model(CHAT, "vendor/Mistral-Next"), *history)
    assert [m.role for m in messages] == ["user", "assistant", "toolResult", "assistant", "user", "assistant", "user"]


CHANGE = SystemMessage(sections={"rules": "new"}, tools_added=[Tool(name="g")])
CHANGING = [
    SystemMessage(sections={"rules": "old"}, tools_added=[Tool(name="f")]),
    user("1"),
    reply("a"),
    CHANGE,
    user("2"),
]


@pytest.mark.parametrize(
    ("api", "flags", "prompt", "tools", "roles"),
    [
        (MESSAGES, "", "new", "fg", "user assistant user"),
        (MESSAGES, "SystemMessages", "old", "fg", "user assistant user system"),
        (MESSAGES, "SystemMessages ToolChanges", "old", "f", "user assistant user system"),
        (CHAT, "SystemMessages ToolAdditions", "old", "f", "user assistant system user"),
        ("mistral-conversations", "SystemMessages", "old", "fg", "user assistant user user"),
    ],
)
def test_a_later_system_message_is_folded_or_sent_where_it_is_accepted(api, flags, prompt, tools, roles):
    target = model(api, compat={f"supportsMidConvo{flag}": True for flag in flags.split()})
    leading, *rest = transform(Context(messages=CHANGING), *CATALOG.resolve(target)).messages
    assert (leading.text, "".join(tool.name for tool in leading.tools_added)) == (prompt, tools)
    assert [message.role for message in rest] == roles.split()


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("in_place", [False, True])
def test_a_first_system_message_that_comes_late_reaches_the_model(api, in_place):
    target = model(api, compat={"supportsMidConvoSystemMessages": in_place})
    late = SystemMessage(content="<rule>", tools_added=[Tool(name="late_tool")])
    body = str(pi_ai.preview(target, [user("1"), reply("a"), late, user("2")]).request.body)
    assert "<rule>" in body and "late_tool" in body


def test_the_result_of_a_failed_turn_does_not_part_a_sound_call_from_its_own():
    failed = reply(call("b"), stop_reason="error")
    messages, _ = run(CHAT, user("q"), reply(call("a")), failed, result("b", "stray"), result("a", "real"))
    assert outline(messages[2:]) == ["toolResult: real", "user: Output of an earlier call to the tool 'f':\nstray"]


@pytest.mark.parametrize("label", ["image/png", "application/octet-stream"])
def test_an_image_is_sent_as_the_type_that_its_bytes_have(label):
    (message,), _ = run(MESSAGES, user(ImageContent(data="/9j/4AAQ", mime_type=label)))
    assert message.content[0].mime_type == "image/jpeg"


def test_a_system_message_that_closed_a_request_stays_where_it_was():
    target = model(MESSAGES, compat={"supportsMidConvoSystemMessages": True})
    sent, _ = run(target, *CHANGING)
    again, _ = run(target, *CHANGING, reply(stop_reason="aborted"), user("3"))
    assert again[: len(sent)] == sent
    assert outline(again[-3:]) == ["system: new", "assistant: Understood.", "user: 3"]
