"""The page that the agent reads to extend itself is true to the code."""

import re

import pytest

from pi_agent.extensions import UI, ExtensionAPI, ExtensionContext
from pi_agent.prompt import manual_dir
from pi_ai.testing.scripted import call
from tests.extensions.conftest import EXAMPLES, User, write
from tests.extensions.events_table import PAGE, up_to_date

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_tables_are_those_of_the_code():
    assert up_to_date(TEXT) == TEXT, "Run: python -m tests.extensions.events_table"


@pytest.mark.parametrize(("name", "kind"), [("pi", ExtensionAPI), ("ctx", ExtensionContext)])
def test_the_page_names_every_member_and_no_other(name, kind):
    members = {member for member in [*vars(kind), *getattr(kind, "__annotations__", ())] if member[0] != "_"}
    assert set(re.findall(rf"(?<![\w./]){name}\.(?!extensions)(\w+)", TEXT)) == members


def test_the_page_names_every_example_and_ui_call():
    assert set(re.findall(r"\(\.\./examples/extensions/(.*?)\)", TEXT)) == {path.name for path in EXAMPLES.glob("*.py")}
    assert all(f"{name}(" in TEXT for name in vars(UI) if name[0] != "_" and name not in ("clear", "interactive"))


async def test_the_snippets_do_what_the_page_says(agent, provider, project, agent_dir):
    for number, source in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", TEXT)):
        write(agent_dir / f"extensions/snippet_{number}.py", source)
    write(project / "poem", "one two\nthree\n")
    calls = [call(name, {"path": "poem"}) for name in ("count_words", "lines")]
    provider.will(*calls, call("write", {"path": "uv.lock", "content": ""})).will("TODO").will("done")
    async with agent(ui=User(agrees=False)) as runtime:
        for text in ("/hello Ada", "/note buy milk", "tl;dr"):
            await runtime.prompt(text)
        assert (runtime.ui.told, runtime.ui.shown) == (["Hello, Ada!"], {"notes": ["buy milk"]})
    last = provider.requests[-1]
    assert [result.text.strip() for result in last.results][:2] == ["3", "2 poem"]
    assert "uv lock" in last.results[2].text
    assert last.user_texts == ["Answer in one line.", "Do not leave a TODO. Finish it."]
    assert str(manual_dir()) in last.system and (manual_dir() / "docs/extensions.md").samefile(PAGE)
