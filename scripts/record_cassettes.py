"""Record cassettes/ and the cassette of `pi demo` again.

With no argument it records them all: against llama.cpp for the protocols that it serves, if PI_REAL_SERVER names one,
and against the scripted provider for the rest. A real provider is called, and paid, only if you name one of its models.
"""

import argparse
import asyncio
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

import pi_ai
from pi_agent.cli import demo
from pi_ai import AssistantMessage, Context, Model, TextContent, ToolResultMessage, UserMessage
from pi_ai.testing import APIS, ScriptedProvider, call, fail_in_stream, say, think, usage, use_cassette
from pi_ai.testing.scripted.steps import Say

FOLDER = Path(__file__).resolve().parents[1] / "cassettes"
SCRIPTED = "the scripted provider (no model wrote these replies)"
LLAMA = "llama.cpp serving SmolLM2-135M-Instruct"
LLAMA_PATHS = {"openai-completions": "/v1", "openai-responses": "/v1", "anthropic-messages": ""}
DEMO_MODELS = ("anthropic/claude-sonnet-5", "openai/gpt-5.5", "google/gemini-3.5-flash")


def read_file(path: str) -> str:
    """Read a file."""
    return f"{path} says: buy milk."


async def conversation(model: Model, api_key: str | None = None) -> list[AssistantMessage]:
    """What every cassette holds: a text, a tool call, and the reply to that call's result."""
    client = pi_ai.Client(api_key=api_key, temperature=0, max_tokens=2048 if model.reasoning else 48, thinking="low")
    greeting = await client.complete(model, "Say hello.")
    context = Context(messages=[UserMessage(content="Read the file notes.txt")], tools=[pi_ai.declare_tool(read_file)])
    calling = await client.complete(model, context)
    context.messages.append(calling)
    for each in calling.tool_calls:
        content = TextContent(text=read_file(**each.arguments))
        context.messages.append(ToolResultMessage(tool_call_id=each.id, tool_name=each.name, content=[content]))
    return [reply.raise_for_failure() for reply in (greeting, calling, await client.complete(model, context))]


@contextmanager
def replacing(path: Path, against: str) -> Iterator[None]:
    """Record into a draft, so that a bad key or an outage does not cost the old cassette."""
    draft = path.with_suffix(".draft")
    try:
        with use_cassette(draft, "all", against=against):
            yield
        draft.chmod(0o644)  # These are published, and one goes into the wheel.
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    print(f"{path.name}: {against}")


def record(model: Model, against: str, api_key: str | None = None) -> None:
    with replacing(FOLDER / f"{model.api}.yaml", against):
        asyncio.run(conversation(model, api_key))


def record_locally(api: str) -> None:
    if api not in LLAMA_PATHS:
        with ScriptedProvider() as provider:
            provider.will(say("Hello", " there."))
            provider.will(think("The file will tell."), call("read_file", {"path": "notes.txt"}))
            provider.will("It says to buy milk.")
            record(provider.model(api), SCRIPTED, provider.api_key)
    elif server := os.environ.get("PI_REAL_SERVER"):
        url = server + LLAMA_PATHS[api]
        record(Model(id="smollm2", provider="local", api=api, base_url=url, context_window=8192), LLAMA, "none")
    else:
        print(f"{api}.yaml: kept, since llama.cpp is not running. `uvx nox -s record` starts it.")


def typed(text: str) -> Say:
    return say(*re.findall(r"\S+\s*", text))


def script_demo(provider: ScriptedProvider) -> None:
    run_tests = call("bash", {"command": "python -m unittest"})
    fix = {
        "oldText": "    return [total_cents // people] * people",
        "newText": "    share, extra = divmod(total_cents, people)\n"
        "    return [share + 1] * extra + [share] * (people - extra)",
    }
    provider.will(think("Run the tests first, ", "to see what fails."), run_tests, usage(12, 96, cache_write=1840))
    provider.will(
        typed("One cent goes missing. I will read the code."),
        call("read", {"path": "bill.py"}),
        usage(8, 61, cache_read=1840, cache_write=310),
    )
    provider.will(typed("The division rounds down, so I will"), fail_in_stream(), usage(8, 9, cache_read=2150))
    provider.will(
        think("Floor division drops the remainder. ", "Hand it out, a cent each."),
        call("edit", {"path": "bill.py", "edits": [fix]}),
        usage(1710, 238, reasoning=128),
    )
    provider.will(typed("The first few people now pay one cent more."), usage(290, 24, cache_read=1664))
    provider.will(run_tests, usage(1905, 31))
    provider.will(typed("Both tests pass. split(1000, 3) is now [334, 333, 333]."), usage(2011, 42))


def record_demo() -> None:
    with ScriptedProvider() as provider, demo.in_project(), replacing(demo.CASSETTE, SCRIPTED):
        script_demo(provider)
        models = [
            model.model_copy(update={"base_url": provider.model(model.api, provider=model.provider).base_url})
            for model in map(pi_ai.Catalog().get_model, DEMO_MODELS)
        ]
        demo.run_session(models, Console(quiet=True), provider.api_key)
        if provider.refusals:
            raise pi_ai.PiError(f"The scripted provider refused a request. {provider.refusals[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="`demo`, a protocol, or a real model such as openai/gpt-5-mini")
    for name in parser.parse_args().names or ["demo", *APIS]:
        if name == "demo":
            record_demo()
        elif name in APIS:
            record_locally(name)
        else:
            model = pi_ai.get_model(name)
            record(model, f"the real {model.ref}")


if __name__ == "__main__":
    try:
        main()
    except pi_ai.PiError as error:
        sys.exit(str(error))
