"""No protocol and no pass asks which provider, model or host it is dealing with."""

import ast
import re
from pathlib import Path

import pytest

import pi_ai

ROOT = Path(pi_ai.__file__).parent
SOURCES = sorted([*ROOT.glob("wire/**/*.py"), *ROOT.glob("transform/*.py")])
IDENTITY = re.compile(r"\b(model\.(id|name|provider|base_url|ref)|model_id)\b")
NAMES = re.compile(r"(?i)claude|gpt|gemini|llama|kimi|qwen|deepseek|grok|mistral|anthropic|openai|\.(com|ai)\b")
TEXT_TESTS = {"startswith", "endswith", "search", "match", "fullmatch", "find"}
# This looks for an API version in the URL's path, which says nothing of who serves it.
ALLOWED = ("urlsplit(call.model.base_url).path",)


def vendor_tests(source):
    for node in ast.walk(ast.parse(source)):
        is_text_test = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in TEXT_TESTS
        if isinstance(node, ast.Compare | ast.Match) or is_text_test:
            text = ast.unparse(node)
            literals = [n.value for n in ast.walk(node) if isinstance(n, ast.Constant) and isinstance(n.value, str)]
            if (
                literals
                and (IDENTITY.search(text) or NAMES.search(" ".join(literals)))
                and not any(map(text.count, ALLOWED))
            ):
                yield text


def test_no_line_tests_a_provider_a_model_or_a_host():
    assert len(SOURCES) > 20
    assert [(path.name, test) for path in SOURCES for test in vendor_tests(path.read_text())] == []


@pytest.mark.parametrize("line", ['model.provider == "x"', '"claude" in name', 'call.model.id.startswith("o3")'])
def test_the_check_notices_one(line):
    assert list(vendor_tests(line))


def test_every_flag_is_acted_on_or_declared_as_ignored():
    import yaml

    flags = yaml.safe_load((ROOT.parents[1] / "catalog/compat.yaml").read_text())["flags"]
    code = "".join(path.read_text() for path in ROOT.rglob("*.py") if path.name != "compat.py").replace("_", "").lower()
    assert {name for name in flags if f".{name.lower()}" not in code} == {n for n in flags if "ignored" in flags[n]}
