"""Providers that the user or an extension adds or changes."""

import json

import pytest

import pi_ai
from pi_ai.catalog import Catalog
from tests.catalog.support import configured

ACME = {"baseUrl": "https://acme.test/v1", "api": "openai-completions", "apiKey": "sk-secret"}


def test_a_new_provider_gets_defaults_and_keeps_every_field_of_pis(agent_dir):
    full = {"id": "org/big", "name": "Big", "api": "anthropic-messages", "baseUrl": "https://acme.test/a"}
    full |= {
        "reasoning": True,
        "input": ["text", "image"],
        "contextWindow": 1e6,
        "maxTokens": 3,
        "headers": {"a": "$B"},
    }
    full |= {"thinkingLevelMap": {"low": None}, "promptCache": {"short": 300}, "inputLimits": {"maxRequestBytes": 5}}
    full |= {"samplingParams": {"top_k": 2}, "samplingParamsByThinkingLevel": {"off": {"top_k": 1}}}
    full |= {"cost": {"input": 1, "output": 2, "tiers": [{"inputTokensAbove": 5, "input": 2, "output": 4}]}}
    others = [{"id": "small", "type": "classifier", "contextWindow": 5}, {"id": "art", "type": "image", "output": []}]
    catalog = configured(agent_dir, acme=ACME | {"models": [{"id": "small"}, full, *others]})
    small, big = catalog.get_models("acme")
    assert (small.base_url, small.context_window, small.max_tokens, small.cost) == (
        ACME["baseUrl"],
        128000,
        16384,
        None,
    )
    assert big.to_json() == full | {"provider": "acme"}
    assert (type(big.context_window), catalog.notices) == (int, [])
    assert "sk-secret" not in repr(catalog.provider("acme"))


def test_a_base_url_sends_every_model_of_a_built_in_provider_to_the_proxy(agent_dir):
    catalog = configured(agent_dir, openrouter={"baseUrl": "https://proxy.test"})
    models = [*catalog.get_models("openrouter"), catalog.get_model("openrouter/anthropic/unlisted")]
    assert {model.base_url for model in models} == {"https://proxy.test"}
    assert catalog.provider("openrouter").key_variables == ("OPENROUTER_API_KEY",)


def test_overrides_merge_objects_and_ignore_unknown_ids(agent_dir):
    overrides = {"claude-sonnet-5": {"cost": {"input": 9}, "thinkingLevelMap": {"max": None}}, "absent": {"name": "x"}}
    model = configured(agent_dir, anthropic={"modelOverrides": overrides}).get_model("anthropic/claude-sonnet-5")
    assert (model.cost.input, model.cost.output, model.thinking_levels[-1]) == (9, 10, "xhigh")


def test_the_users_flags_beat_the_catalogs_and_a_models_beat_its_providers(agent_dir):
    off, on = {"compat": {"forceAdaptiveThinking": False}}, {"compat": {"forceAdaptiveThinking": True}}
    catalog = configured(agent_dir, anthropic=off | {"models": [{"id": "mine", **on}]})
    models = [catalog.get_model(f"anthropic/{name}") for name in ("claude-opus-5-6", "claude-opus-9", "mine")]
    models.append(pi_ai.Model(id="claude-opus-9", provider="anthropic", api="anthropic-messages"))
    assert [catalog.resolve(model)[1].force_adaptive_thinking for model in models] == [False, False, True, False]


def test_a_model_behind_a_proxy_gets_its_familys_levels(agent_dir):
    catalog = configured(agent_dir, acme=ACME | {"models": [{"id": "gpt-5.6-luna", "reasoning": True}]})
    assert catalog.get_model("acme/gpt-5.6-luna").thinking_levels[-1] == "max"


def test_an_extensions_models_replace_the_built_in_ones_and_models_json_still_wins(agent_dir):
    catalog = configured(agent_dir, groq={"modelOverrides": {"only": {"maxTokens": 7}}})
    count = len(catalog.get_models("groq"))
    catalog.register_provider("groq", {"models": [{"id": "only", "maxTokens": 5}]})
    assert [(model.id, model.max_tokens) for model in catalog.get_models("groq")] == [("only", 7)]
    catalog.unregister_provider("groq")
    assert len(catalog.get_models("groq")) == count


def test_a_bom_crlf_comments_and_trailing_commas_are_fine(agent_dir):
    text = json.dumps({"providers": {"acme": ACME | {"models": [{"id": "é"}]}}}, indent=1, ensure_ascii=False)
    (agent_dir / "models.json").write_text("// mine\n" + text.replace("]", ",]"), encoding="utf-8-sig", newline="\r\n")
    assert [model.id for model in pi_ai.get_models("acme")] == ["é"]


def test_the_default_catalog_follows_the_file(agent_dir):
    for name in ("a", "longer"):
        configured(agent_dir, acme=ACME | {"models": [{"id": name}]})
        assert pi_ai.get_models("acme")[0].id == name


@pytest.mark.parametrize(
    ("provider", "place"),
    [
        ([], r"providers\.acme: "),
        ({"apiKey": 5}, r"acme\.apiKey: "),
        ({"models": [{"id": "a"}, {}]}, r"acme\.models\[1\]: .*`id`"),
        ({"models": [{"id": "a", "contextWindow": 0}]}, r"models\[0\]\.contextWindow: "),
        ({"models": [{"id": "a", "compat": {"maxTokensField": "x"}}]}, r"models\[0\]\.compat\.maxTokensField: "),
        ({"models": [{"id": "a", "cost": {"input": 1}}]}, r"models\[0\]\.cost: give both"),
        ({"compat": {"supportsStore": "false"}}, r"acme\.compat\.supportsStore: Expected `bool`"),
        ({"modelOverrides": {"m": {"cost": {"input": -1}}}}, r"modelOverrides\.m\.cost\.input: "),
    ],
)
def test_a_wrong_value_is_an_error_that_names_the_file_and_the_key(agent_dir, provider, place):
    with pytest.raises(pi_ai.ConfigError, match=rf"models\.json: .*{place}"):
        configured(agent_dir, acme=provider).get_model("openai/gpt-5.5")


def test_a_file_that_does_not_parse_is_named_with_the_position(agent_dir):
    (agent_dir / "models.json").write_text('{"providers": {\n  "a": {} "b": {}}}')
    with pytest.raises(pi_ai.ConfigError, match=r"models\.json:2:"):
        Catalog(agent_dir).providers()


def test_unknown_keys_and_incomplete_models_are_notices(agent_dir):
    models = [{"id": "m", "compat": {"supportStore": False}}]
    catalog = configured(agent_dir, acme={"baseURL": "https://x.test", "api": "openai-completions", "models": models})
    assert catalog.get_models("acme") == []
    assert [notice.split()[-1] for notice in catalog.notices] == ["baseUrl?", "supportsStore?", '"baseUrl".']
    with pytest.raises(pi_ai.ConfigError, match="baseUrl"):
        catalog.get_model("acme/m")
