"""Each option reaches the provider in the field that its protocol documents."""

import json

import pytest

import pi_ai
from pi_ai.model import THINKING_LEVELS
from tests.conformance.samples import ASK, GEMINI, RESPONSES, all_but, at


@pytest.fixture
def send(provider, client, model):
    """Make a call that succeeds, and give the request that the provider received."""
    provider.always("Hello")

    async def send(context=ASK, model=model, **options):
        (await client.complete(model, context, **options)).raise_for_failure()
        return provider.requests[-1]

    return send


def by_protocol(*, chat, responses, anthropic, bedrock, gemini, interactions, mistral, pi):
    return {
        "openai-completions": chat,
        **dict.fromkeys(RESPONSES, responses),
        "anthropic-messages": anthropic,
        "bedrock-converse-stream": bedrock,
        **dict.fromkeys(GEMINI, gemini),
        "google-interactions": interactions,
        "mistral-conversations": mistral,
        "pi-messages": pi,
    }


KEY_HEADERS = {"anthropic-messages": "x-api-key", "azure-openai-responses": "api-key"}
KEY_HEADERS |= dict.fromkeys(GEMINI, "x-goog-api-key")
MAX_TOKENS = by_protocol(
    chat="max_completion_tokens",
    responses="max_output_tokens",
    anthropic="max_tokens",
    bedrock="inferenceConfig.maxTokens",
    gemini="generationConfig.maxOutputTokens",
    interactions="generation_config.max_output_tokens",
    mistral="max_tokens",
    pi="options.maxTokens",
)
TEMPERATURE = {api: ".".join([*path.split(".")[:-1], "temperature"]) for api, path in MAX_TOKENS.items()}
TOOL_CHOICE = by_protocol(
    chat=("tool_choice", "required", {"type": "function", "function": {"name": "read"}}),
    responses=("tool_choice", "required", {"type": "function", "name": "read"}),
    anthropic=("tool_choice", {"type": "any"}, {"type": "tool", "name": "read"}),
    bedrock=("toolConfig.toolChoice", {"any": {}}, {"tool": {"name": "read"}}),
    gemini=("toolConfig.functionCallingConfig", {"mode": "ANY"}, {"mode": "ANY", "allowedFunctionNames": ["read"]}),
    interactions=("generation_config.tool_choice", "any", {"allowed_tools": {"mode": "any", "tools": ["read"]}}),
    mistral=("tool_choice", "required", {"type": "function", "function": {"name": "read"}}),
    pi=("options.toolChoice", "required", {"type": "function", "function": {"name": "read"}}),
)
OUTPUT_SCHEMA = by_protocol(
    chat="response_format.json_schema.schema",
    responses="text.format.schema",
    anthropic="output_config.format.schema",
    bedrock="outputConfig.textFormat.structure.jsonSchema.schema",
    gemini="generationConfig.responseJsonSchema",
    interactions="response_format.schema",
    mistral="response_format.json_schema.schema",
    pi=None,
)
HIGH_THINKING = by_protocol(
    chat=("reasoning_effort", "high"),
    responses=("reasoning.effort", "high"),
    anthropic=("thinking.type", "enabled"),
    bedrock=("additionalModelRequestFields.thinking.type", "enabled"),
    gemini=("generationConfig.thinkingConfig.thinkingLevel", "high"),
    interactions=("generation_config.thinking_level", "high"),
    mistral=("reasoning_effort", "high"),
    pi=("options.reasoning", "high"),
)
CACHE_REQUEST = {"anthropic-messages": "cache_control", "bedrock-converse-stream": "cachePoint"}
CACHE_REQUEST |= dict.fromkeys(RESPONSES, "prompt_cache_key") | {"mistral-conversations": "x-affinity"}
takes_sampling_options = pytest.mark.parametrize("api", all_but("openai-codex-responses"))


async def test_the_prompt_the_tools_and_the_model_arrive(send, model):
    request = await send()
    assert (request.model, request.system) == (model.id, "Be brief.")
    assert (request.user_texts, request.tools) == (["Read a and b."], ["read"])


async def test_the_key_is_in_the_protocols_header_and_nowhere_else(send, provider, api):
    request = await send()
    header = KEY_HEADERS.get(api, "authorization")
    assert request.headers.pop(header) == ("Bearer " if header == "authorization" else "") + provider.api_key
    assert provider.api_key not in repr(request)


@takes_sampling_options
async def test_max_tokens_is_clamped_to_the_model_and_to_the_room_left(send, provider, api):
    model = provider.model(api, reasoning=False, context_window=20_000, max_tokens=10_000)
    assert at((await send(model=model, max_tokens=500)).body, MAX_TOKENS[api]) == 500
    assert at((await send(model=model, max_tokens=99_000)).body, MAX_TOKENS[api]) == 10_000
    crowded = await send("word " * 10_000, model=model, max_tokens=99_000)
    assert 1000 < at(crowded.body, MAX_TOKENS[api]) <= 20_000 - crowded.tokens


@takes_sampling_options
async def test_a_temperature_of_zero_is_sent(send, provider, api):
    model = provider.model(api, reasoning=False, compat={"supportsTemperature": True})
    assert at((await send(model=model, temperature=0)).body, TEMPERATURE[api]) == 0


async def test_a_tool_can_be_required_or_named(send, api):
    path, required, named = TOOL_CHOICE[api]
    assert at((await send(tool_choice="required")).body, path) == required
    assert at((await send(tool_choice="read")).body, path) == named


async def test_tools_can_be_forbidden(send, api):
    request = await send(tool_choice="none")
    assert not request.tools or "none" in json.dumps(at(request.body, TOOL_CHOICE[api][0])).lower()


@pytest.mark.parametrize("api", all_but("pi-messages"))
async def test_an_output_schema_is_sent(send, api):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    sent = at((await send("Where?", output_schema=schema)).body, OUTPUT_SCHEMA[api])
    assert (json.loads(sent) if isinstance(sent, str) else sent)["properties"] == schema["properties"]


async def test_a_tool_schema_keeps_what_its_references_point_to(send):
    parameters = {
        "type": "object",
        "properties": {"where": {"$ref": "#/$defs/Place"}},
        "$defs": {"Place": {"type": "object", "properties": {"latitude": {"type": "number"}}}},
    }
    request = await send(ASK.model_copy(update={"tools": [pi_ai.Tool(name="go", parameters=parameters)]}))
    assert '"latitude"' in json.dumps(request.body)


async def test_thinking_is_asked_for_and_clamped_to_the_model(send, provider, api):
    path, value = HIGH_THINKING[api]
    model = provider.model(api, thinking_level_map={"high": "high", "xhigh": None, "max": None})
    high = await send(model=model, thinking="high")
    assert at(high.body, path).lower() == value
    assert (await send(model=model, thinking="max")).body == high.body
    assert str(at((await send(model=model, thinking="off")).body, path)).lower() != value


async def test_every_thinking_level_is_accepted_under_any_token_limit(send):
    for level in THINKING_LEVELS:
        for max_tokens in (1, 1500, 100_000):
            assert (await send(thinking=level, max_tokens=max_tokens)).user_texts


async def test_a_model_that_cannot_think_is_not_asked_to(send, provider, api):
    request = await send(model=provider.model(api, reasoning=False), thinking="high")
    assert at(request.body, HIGH_THINKING[api][0]) is None


@pytest.mark.parametrize("api", CACHE_REQUEST)  # On the others it is automatic.
async def test_caching_is_on_unless_it_is_turned_off(send, api):
    assert CACHE_REQUEST[api] in repr(await send(session_id="session"))
    assert CACHE_REQUEST[api] not in repr(await send(session_id="session", cache_retention="none"))


async def test_hooks_see_and_change_the_request_but_see_no_key(send, provider):
    seen = []

    async def on_request(request):
        seen.append(repr(request))
        request.body["extra"] = 1
        request.headers["x-hook"] = "yes"

    request = await send(
        on_request=on_request, on_response=lambda status, _: seen.append(status), headers={"X-Team": "a"}
    )
    assert (request.body["extra"], request.headers["x-hook"], request.headers["x-team"]) == (1, "yes", "a")
    assert "Read a and b." in seen[0] and provider.api_key not in seen[0]
    assert seen[1:] == [200]


async def test_calls_share_a_connection(send, provider):
    for _ in range(3):
        await send()
    assert provider.open_connections == 1
