"""Choosing a model from what the user typed and the keys that they have."""

import pytest
from hypothesis import given, strategies as st

from pi_agent.selection import default_model, scoped_models, select_model
from pi_ai import Catalog, Credentials, PiError
from pi_ai.catalog.query import ModelSearch
from tests.catalog.support import configured

CATALOG = Catalog()


def keys(names):
    return names.split().__contains__


@pytest.mark.parametrize(
    ("pattern", "usable", "ref", "level"),
    [
        ("anthropic/claude-sonnet-5:high", "", "anthropic/claude-sonnet-5", "high"),
        ("Anthropic/Claude-Sonnet-5", "openrouter", "anthropic/claude-sonnet-5", None),
        ("anthropic/sonnet-4-5", "", "anthropic/claude-sonnet-4-5", None),
        ("sonnet:low", "anthropic groq", "anthropic/claude-sonnet-5-6", "low"),
        ("sonnet", "anthropic amazon-bedrock", "anthropic/claude-sonnet-5-6", None),
        ("gpt-5", "openrouter", "openrouter/openai/gpt-5", None),
        ("gpt-5.5", "openai openrouter", "openai/gpt-5.5", None),
        ("openai/gpt-oss-120b:off", "groq", "groq/openai/gpt-oss-120b", "off"),
        ("qwen/qwen3-32b", "groq", "groq/qwen/qwen3-32b", None),
        ("amazon-bedrock/amazon.nova-pro-v1:0:max", "", "amazon-bedrock/amazon.nova-pro-v1:0", "max"),
        ("openrouter/auto", "openrouter", "openrouter/openrouter/auto", None),
    ],
)
def test_a_pattern_finds_its_model(pattern, usable, ref, level):
    found = select_model(CATALOG, pattern, usable=keys(usable))
    assert (found.model.ref, found.thinking, found.notice) == (ref, level, None)


@pytest.mark.parametrize(
    ("pattern", "usable", "words"),
    [
        ("antropic/claude-sonnet-5", "anthropic", "Did you mean anthropic?"),
        ("anthropic/claude-sonnet-5:hihg", "anthropic", "Did you mean high?"),
        ("claude-sonet-5", "anthropic", "claude-sonnet-5"),
        ("sonnet", "anthropic openrouter", "Several providers"),
        ("sonnet", "", "Set ANTHROPIC_API_KEY"),
        ("sonnet", "amazon-bedrock", "Name one of: amazon-bedrock/"),
        ("anthropic/", "", "Name a model"),
        (":high", "anthropic", "Name a model"),
        ("x" * 3000, "", "at most"),
    ],
)
def test_a_slip_or_a_doubt_is_refused(pattern, usable, words):
    with pytest.raises(PiError) as error:
        select_model(CATALOG, pattern, usable=keys(usable))
    assert words in str(error.value)


def test_an_unlisted_id_is_kept_as_typed_with_a_notice():
    found = select_model(CATALOG, "openai/gpt-5.5:nitro:low", provider="openrouter", usable=keys(""))
    assert (found.model.ref, found.thinking) == ("openrouter/openai/gpt-5.5:nitro", "low")
    assert "openai/gpt-5.5" in found.notice.partition("Nearest")[2]


@pytest.mark.parametrize(
    "variables",
    [
        "GITHUB_TOKEN",
        "HF_TOKEN",
        "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_REGION",
        "MOONSHOT_API_KEY",
        "OPENCODE_API_KEY",
        "CLOUDFLARE_API_KEY CLOUDFLARE_ACCOUNT_ID",
    ],
)
def test_a_shared_or_general_credential_picks_no_provider(monkeypatch, variables):
    for name in variables.split():
        monkeypatch.setenv(name, "x")
    usable = Credentials(CATALOG).available
    with pytest.raises(PiError, match=r"ANTHROPIC_API_KEY.*There are credentials for"):
        default_model(CATALOG, usable)
    with pytest.raises(PiError, match="No provider can be picked"):
        select_model(CATALOG, "i", usable=usable)
    assert scoped_models(Catalog(), ["*"], usable) == []


def test_the_default_comes_from_a_main_provider_then_the_users_own_then_any(agent_dir):
    catalog = configured(agent_dir, deepinfra={"apiKey": "k", "models": [{"id": "mine"}]})
    assert default_model(catalog, keys("groq deepinfra openai")).ref == "openai/gpt-6.2-sol"
    assert default_model(catalog, keys("abacus deepinfra")).ref == "deepinfra/mine"
    assert default_model(catalog, keys("abacus")).provider == "abacus"
    assert default_model(catalog, keys("opencode")).provider == "opencode"  # Its key is stored, not in the variable.


def test_a_scope_keeps_its_order_and_reports_what_is_missing():
    catalog = Catalog()
    patterns = ["groq/*OSS-?0b:low", "gpt-oss-120b", "groq/openai/gpt-oss-20b", "openai/gpt-5.5"]
    scope = scoped_models(catalog, patterns, keys("groq cerebras together"))
    assert [(each.model.ref, each.thinking) for each in scope] == [
        ("groq/openai/gpt-oss-20b", "low"),
        ("cerebras/gpt-oss-120b", None),
    ]
    assert catalog.notices == ['No model with credentials matches "openai/gpt-5.5".']
    assert "groq, together" in scoped_models(catalog, ["gpt-oss-120b"], keys("groq together"))[0].notice


SEARCH = ModelSearch(CATALOG.get_models())


def test_search_puts_exact_ids_first_and_falls_back_to_scattered_letters():
    assert SEARCH("gpt-5")[0].ref == "openai/gpt-5"
    assert {model.provider for model in SEARCH("SONNET anthropic/claude-sonnet-5-6")} >= {"anthropic"}
    assert SEARCH("anthsnt56")[0].ref == "anthropic/claude-sonnet-5-6"
    assert SEARCH("qqzzqq") == []


@given(st.text("gpt5-/:*[]^\\ é", max_size=8))
def test_any_text_gives_a_model_or_a_clear_refusal(text):
    assert len({model.ref for model in SEARCH(text)}) == len(SEARCH(text))
    try:
        assert select_model(CATALOG, text, provider="groq", usable=keys("")).model.provider == "groq"
    except PiError as error:
        assert "Name a model" in str(error)
