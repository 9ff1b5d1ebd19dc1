"""`pi --list-models`, `pi catalog` and `pi update --models`."""

import json

import pytest

from pi_agent.cli import catalog as catalog_command, list_models
from pi_ai import Catalog, PiError
from pi_ai.catalog.store import REFRESHED
from tests.catalog.support import configured, json_server, router_model, upstream_model, upstream_provider


def listed(capsys, *argv):
    assert list_models.main(list(argv)) == 0
    return [line.split() for line in capsys.readouterr().out.splitlines()[1:]]


def test_the_list_shows_usable_models_and_filters_them(agent_dir, capsys):
    big = {"id": "big", "contextWindow": 200000, "reasoning": True, "input": ["text", "image"]}
    models = [big | {"cost": {"input": 0.5, "output": 2}}, {"id": "sm\x1b[2Jall", "headers": {"x-key": "secret"}}]
    configured(
        agent_dir, acme={"baseUrl": "https://a.test", "api": "openai-completions", "apiKey": "k", "models": models}
    )
    rows = listed(capsys)
    assert rows == [
        ["acme", "big", "200K", "16.4K", "yes", "yes", "0.5", "2"],
        ["acme", "small", "128K", "16.4K", "no", "no", "unknown", "unknown"],
    ]
    for argv in (["big"], ["--min-context", "0.2m"], ["--max-price", "1"], ["--vision"], ["--thinking", "acme"]):
        assert listed(capsys, *argv) == rows[:1]
    assert listed(capsys, "--all", "sonnet")[0][0] == "anthropic"
    list_models.main(["--json"])
    text = capsys.readouterr().out
    assert (json.loads(text)[0]["contextWindow"], "secret" in text) == (200000, False)


def test_explain_gives_each_value_with_its_origin(agent_dir, capsys):
    override = {"maxTokens": 77, "headers": {"x-key": "secret"}}
    configured(agent_dir, deepseek={"modelOverrides": {"deepseek-v4-pro": override}})
    assert catalog_command.main(["explain", "deepseek/deepseek-v4-pro", "--json"]) == 0
    rows = {row["name"]: row for row in json.loads(capsys.readouterr().out)}
    assert (rows["maxTokens"]["value"], rows["maxTokens"]["origin"]) == (77, f"{agent_dir}/models.json")
    assert rows["cost.input"]["origin"] == "models.dev"
    assert rows["compat.thinkingFormat"]["origin"].startswith("catalog/providers/deepseek.yaml:")
    assert catalog_command.main(["explain", "deepseek/deepseek-v4-pro"]) == 0
    text = capsys.readouterr().out
    assert (rows["compat.thinkingFormat"]["why"] in text, "secret" in text) == (True, False)


@pytest.fixture
def routes(monkeypatch):
    """Upstream lists as long as the real ones, in which Groq and OpenCode have moved and a provider is new."""
    moved = {"api": "https://elsewhere.test", "env": ["OTHER_KEY"]}
    stray = upstream_model("stray", provider={"npm": "@ai-sdk/anthropic", "api": "https://elsewhere.test"})
    routes = {
        "/a": {
            "groq": upstream_provider(upstream_model("fresh"), stray, **moved),
            "opencode": upstream_provider(upstream_model("claude-sonnet-5"), **moved),
            "newcomer": upstream_provider(*(upstream_model(f"m{n}") for n in range(3500))),
        },
        "/b": {"data": [router_model(f"anthropic/m{n}") for n in range(250)]},
    }
    with json_server(routes) as (url, _):
        monkeypatch.setenv("PI_MODELS_DEV_URL", f"{url}/a")
        monkeypatch.setenv("PI_OPENROUTER_MODELS_URL", f"{url}/b")
        monkeypatch.delenv("PI_OFFLINE")
        yield routes


def test_a_refresh_changes_models_and_never_where_a_key_goes(routes, agent_dir):
    assert "251 new" in catalog_command.refresh_models()
    catalog, shipped = Catalog(agent_dir), Catalog()
    assert [(m.id, m.base_url) for m in catalog.get_models("groq")] == [("fresh", "https://api.groq.com/openai/v1")]
    assert catalog.providers() == shipped.providers()
    for ref in ("opencode/claude-sonnet-5", "openai/gpt-5.5"):
        assert catalog.get_model(ref).base_url == shipped.get_model(ref).base_url
    assert catalog.get_model("openrouter/anthropic/m1").api == "anthropic-messages"  # The overrides apply too.
    assert (catalog.notices, catalog_command.main(["verify"])) == ([], 0)


def test_a_failed_refresh_leaves_the_old_catalog(routes, agent_dir):
    catalog_command.refresh_models()
    before = {path.name: path.read_bytes() for path in agent_dir.iterdir()}
    for answer in (503, b"<html>", {"data": []}, {"data": [router_model("lonely")]}):
        routes["/b"] = answer
        with pytest.raises(PiError, match="The catalog is unchanged"):
            catalog_command.refresh_models()
        assert {path.name: path.read_bytes() for path in agent_dir.iterdir()} == before


def test_a_damaged_or_outdated_refresh_is_named_and_set_aside(routes, agent_dir):
    catalog_command.refresh_models()
    path = agent_dir / REFRESHED
    good = path.read_bytes()
    for bad in (good[:-5], good.replace(b'"fresh"', b'"fresk"'), good.replace(b'"base":"', b'"base":"0')):
        path.write_bytes(bad)
        catalog = Catalog(agent_dir)
        assert catalog.get_models("groq") == Catalog().get_models("groq")
        assert str(path) in catalog.notices[0]
        assert Catalog(agent_dir).store.verify() == catalog.notices


def test_offline_there_is_no_refresh(routes, monkeypatch):
    monkeypatch.setenv("PI_OFFLINE", "1")
    with pytest.raises(PiError, match="offline"):
        catalog_command.refresh_models()
