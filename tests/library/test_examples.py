"""The examples, and the Python in the README and the library's pages, run as they are written."""

import ast
import asyncio
import inspect
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pi_ai.testing import ScriptedModel, call

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "docs/library.md", "docs/cassettes.md", "docs/sdk.md"]
PROGRAMS = sorted(path.name for path in ROOT.glob("examples/*.py") if not path.name.startswith("test_"))
OSLO = {"name": "Oslo", "population": 700_000}
ARGUMENTS = {"weekday": {"day": "2000-01-01"}, "stock": {"item": "pencil"}, "price": {"item": "coffee"}}


def plausible(request):
    sent = json.dumps(request.body)
    if '"population"' in sent:
        return json.dumps({"value": [OSLO]} if '"value"' in sent else OSLO)
    if not request.results and (known := ARGUMENTS.keys() & request.tools):
        return [call(name, ARGUMENTS[name]) for name in known]
    return "Paris"


def snippets(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture
def script(provider, agent_dir, tmp_path, monkeypatch):
    """Calls are answered in the process. Those that a cassette forwards go to the loopback provider."""
    providers = {"anthropic": "anthropic-messages", "openai": "openai-responses", "google": "google-generative-ai"}
    moved = {name: {"baseUrl": provider.model(api, provider=name).base_url} for name, api in providers.items()}
    (agent_dir / "models.json").write_text(json.dumps({"providers": moved}))
    for name in ("ANTHROPIC", "OPENAI", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", provider.api_key)
    monkeypatch.chdir(tmp_path)
    provider.always(plausible)
    with ScriptedModel().always(plausible) as script:
        yield script
    assert script.refusals + provider.refusals == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_example_runs(name, script, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    assert re.search("Paris|Oslo", capsys.readouterr().out)
    assert not any(result.is_error for request in script.requests for result in request.results)


@pytest.mark.parametrize("page", PAGES)
async def test_the_snippets_of_a_page_run_in_order(page, script, provider):
    names = {"__name__": "__main__"}
    for source in snippets(page):
        code = compile(source, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if code.co_flags & inspect.CO_COROUTINE:
            await eval(code, names)
        else:
            await asyncio.to_thread(exec, code, names)  # It may start an event loop of its own.
    assert script.requests or provider.requests


def test_the_tests_among_them_record_and_then_replay_with_no_key(script, provider, tmp_path):
    for example in ROOT.glob("examples/test_*.py"):
        shutil.copy(example, tmp_path)
    for number, source in enumerate(source for page in PAGES for source in snippets(page) if "def test_" in source):
        (tmp_path / f"test_snippet_{number}.py").write_text(source, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "pytest", "--cassette-mode=once"], check=True)
    recorded = len(provider.requests)
    keyless = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    subprocess.run([sys.executable, "-m", "pytest"], env=keyless, check=True)
    assert len(provider.requests) == recorded >= 2
