import base64
import json
import re

import httpx
import pytest
import yaml
from hypothesis import given, strategies as st

import pi_ai
from pi_ai.testing import APIS, ScriptedProvider, call, fail, respond, say, use_cassette
from pi_ai.testing.cassette.rewrite import Substitution

KEY = ScriptedProvider.api_key
ODD = "plain/old+secret=42"


def everything_in(tape):
    """The file, and its bodies as they read, since YAML folds lines and puts binary data in base64."""
    return tape.read_text() + repr(yaml.safe_load(tape.read_text()))


@pytest.mark.parametrize("api", APIS)
async def test_a_key_is_kept_out_wherever_it_stood(api, provider, tape):
    model = provider.will(say(*f"It is {KEY}."), call("login", {"key": KEY})).model(api)
    with use_cassette(tape):
        live = await pi_ai.complete(model, f"My key is {KEY}", api_key=KEY)
    with use_cassette(tape):
        replayed = await pi_ai.complete(model, f"My key is {KEY}")
    assert live.text == f"It is {KEY}."
    assert (replayed.text, replayed.tool_calls[0].arguments) == ("It is REDACTED.", {"key": "REDACTED"})
    for secret in (KEY[:20], KEY[-20:], "scripted-account"):
        assert secret not in everything_in(tape)


async def test_a_key_of_no_known_shape_in_a_url_a_header_a_prompt_and_an_error(provider, tape):
    model = provider.will(fail("auth", f"Bad key {ODD}")).model(headers={"x-mine": "header-value-1"})
    model = model.model_copy(update={"base_url": model.base_url.replace("//", "//ann:pw@"), "apiKey": "extra-field-1"})

    def sign(request):
        request.url += "?sig=signed-url-1"

    options = {"headers": {"cookie": "a=cookie-value-1", "x-other": "header-value-2"}, "on_request": sign}
    with use_cassette(tape):
        await pi_ai.complete(model, f"Try {ODD} or cookie-value-1", api_key=ODD, **options)
    for secret in ("old+secret", "ann:pw", "-value-", "extra-field", "signed-url"):
        assert secret not in everything_in(tape)
    with use_cassette(tape):
        reply = await pi_ai.complete(model, f"Try {ODD} or cookie-value-1", **options)
    assert reply.failure.kind == "auth"


async def test_account_ids_in_response_headers_and_errors(provider, tape):
    team = "0b9c1f2e-1111-4222-8333-123456789abc"
    headers = {"openai-organization": "acme-research-7", "set-cookie": "sid=crumb-12345; Path=/"}
    body = {"error": {"message": f"acme-research-7 (team {team}, account 210987654321, crumb-12345) is over its limit"}}
    with use_cassette(tape):
        await pi_ai.complete(provider.will(respond(402, json.dumps(body), headers)).model(), "Hi", api_key=KEY)
    assert "REDACTED (team REDACTED, account REDACTED, REDACTED) is over its limit" in everything_in(tape)
    assert "acme" not in everything_in(tape)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("{}", "sk-ant-api03-" + "aB3_" * 10),
        ("{}", "AIza" + "b7" * 17 + "c"),
        ("{}", "AKIA" + "Q7" * 8),
        ("{}", "ghp_" + "x1" * 18),
        ("{}", "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2ln"),
        ("in organization {} on tokens", "org-" + "Ab1" * 8),
        ("arn:aws:bedrock:us-east-1:{}:inference-profile/x", "210987654321"),
        ("projects/{}/locations/us", "acme-prod"),
        ("https://api.cloudflare.com/client/v4/accounts/{}/ai", "c0" * 16),
        ("STRIPE_API_KEY={}", "rk_live_51Habcdefghijk"),
        ('{{"refresh_token": "{}"}}', "1/0abcdefghijklmnopq"),
        ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ("db:\n  password: {}", "hunter2hunter2hunter"),
        ("x-api-key: {}", "f00dfacef00dface77"),
        ("Authorization: Basic {}", "YW5uOnNlc2FtZTEyMw=="),
        ("https://maps.example/v1?q=a&key={}&z=1", "f00dfacef00dface77"),
        ("{}", "xoxb-" + "12ab" * 6),
        ("{}", "ABSK" + "Qm9k" * 12),
        ("postgres://app:{}@db/shop", "correct-horse"),
        ("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", "MIIEvQIBADANBgkq"),
    ],
)
async def test_a_secret_that_we_were_never_given_is_known_by_its_shape(template, secret, provider, tape):
    text = "Found:\n" + template.format(secret)
    provider.will(call("write", {"content": text}))
    for _ in range(2):
        with use_cassette(tape):
            await pi_ai.complete(provider.model(), text, api_key=KEY)
    assert secret[:8] not in everything_in(tape)
    assert secret[-8:] not in everything_in(tape)


async def test_secrets_of_the_environment_of_the_caller_and_of_later_calls(provider, tape, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "from-the-env-1")
    monkeypatch.setenv("PGPASSWORD", "from-the-env-2")
    with use_cassette(tape, secrets=["pin9"]):
        prompt = "from-the-env-1 from-the-env-2 pin9 from-the-next-call"
        await pi_ai.complete(provider.will("Ok").model(), prompt, api_key=KEY)
        await pi_ai.complete(provider.will("Ok").model(), "Hi", api_key="from-the-next-call")
    assert "REDACTED REDACTED REDACTED REDACTED" in tape.read_text()
    assert "from-the" not in everything_in(tape)


async def test_ordinary_text_is_left_alone(provider, tape, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    text = "ollama postgres sk-learn-pipeline-for-beginners api_key=settings.openai_api_key_v2 max_token=100000"
    text += " secret = load_secret_from_v2"
    provider.will(say(*text))
    for _ in range(2):
        with use_cassette(tape):
            assert (await pi_ai.complete(provider.model(), "Hi", api_key="ollama")).text == text


@given(st.lists(st.text("ab-", max_size=4), max_size=8))
def test_rewriting_pieces_is_rewriting_their_whole(pieces):
    rewritten = Substitution("a-b", {}, "X").pieces(pieces)
    assert "".join(rewritten) == "".join(pieces).replace("a-b", "X")
    assert len(rewritten) == len(pieces)


@given(st.lists(st.binary(max_size=6) | st.sampled_from([b"data: ", b'{"a": "b"}', b"\n\n", b"\r\n", b"\0\0\0\x10"])))
def test_a_body_with_nothing_to_replace_keeps_its_bytes(parts):
    assert Substitution("never matches", {}).body(b"".join(parts)) == b"".join(parts)


AWS = {
    "AWS_ACCESS_KEY_ID": "AKIAPRIVATEPRIVATE12",
    "AWS_SECRET_ACCESS_KEY": "private/secret+1",
    "AWS_SESSION_TOKEN": "private-session-1",
    "AWS_REGION": "eu-west-3",
}
AZURE = {"AZURE_OPENAI_API_KEY": "private-key-1", "AZURE_OPENAI_RESOURCE_NAME": "private"}
CLOUDFLARE = {"CLOUDFLARE_API_KEY": "private-key-1", "CLOUDFLARE_ACCOUNT_ID": "private1", "CLOUDFLARE_GATEWAY_ID": "gw"}


@pytest.mark.parametrize(
    ("provider_id", "env"),
    [
        ("amazon-bedrock", AWS),
        ("azure", AZURE),
        ("cloudflare-workers-ai", CLOUDFLARE),
        ("cloudflare-ai-gateway", CLOUDFLARE),
    ],
)
async def test_a_cloud_account_stays_out_and_is_not_needed_to_replay(provider_id, env, tape, monkeypatch):
    def quote_the_request(request):
        return httpx.Response(403, json={"message": f"Denied: {request.url} {dict(request.headers)}"})

    model = next(model for model in pi_ai.get_models() if model.provider == provider_id)
    async with httpx.AsyncClient(transport=httpx.MockTransport(quote_the_request)) as http:
        with monkeypatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            with use_cassette(tape):
                await pi_ai.Client(http=http).complete(model, "Hi")
        assert "private" not in everything_in(tape).lower()
        assert not re.search(r"Signature=[0-9a-f]", everything_in(tape))
        with use_cassette(tape, "none"):
            assert "Denied" in (await pi_ai.Client(http=http).complete(model, "Hi")).error_message


@pytest.mark.parametrize("before", ["", "a", "ab"])
async def test_a_key_in_base64_cannot_be_decoded_from_the_file(before, provider, tape):
    encoded = base64.b64encode(f"{before}{KEY}\n".encode()).decode()
    provider.will(say(*encoded))
    for _ in range(2):
        with use_cassette(tape):
            await pi_ai.complete(provider.model(), f"Decode {encoded}", api_key=KEY)
    assert encoded[8:16] not in everything_in(tape)


async def test_a_key_that_a_reply_uses_as_the_name_of_a_field(provider, tape):
    with use_cassette(tape):
        await pi_ai.complete(provider.will(respond(401, json.dumps({ODD: "unknown"}))).model(), "Hi", api_key=ODD)
    assert "old+secret" not in everything_in(tape)


async def test_the_users_stored_credentials_stay_out_when_a_tool_prints_them(provider, tape, agent_dir, monkeypatch):
    files = {
        "auth.json": {"a": {"type": "oauth", "access": "private-1", "refresh": "private-2", "expires": 1}},
        "models.json": {"providers": {"openai": {"headers": {"X-Key": "private-3"}}}},
        "mcp.json": {"mcpServers": {"a": {"headers": {"Authorization": "Bearer private-4"}}}},
        "mcp-auth.json": {"a": {"tokens": {"refresh_token": "private-5"}}},
    }
    for name, content in files.items():
        (agent_dir / name).write_text(json.dumps(content))
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "private-6")
    monkeypatch.setenv("OPENAI_API_KEY_2", "private-7")
    with use_cassette(tape):
        await pi_ai.complete(provider.will("Ok").model(), f"{files} private-6 private-7", api_key=KEY)
    assert "private" not in everything_in(tape)
