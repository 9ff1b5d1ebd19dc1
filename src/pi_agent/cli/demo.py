"""`pi demo`: a recorded session that fixes a failing test across three providers. It needs no key and no network.

Only the replies are recorded. The requests are built, the histories repaired, the streams decoded and the tools run by
the code that serves a real session. `scripts/record_cassettes.py demo` holds the script, and records it again.
"""

import argparse
import asyncio
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pi_agent.core.agent import Agent
from pi_agent.core.events import MessageEnd, MessageUpdate, ToolExecutionEnd, ToolExecutionStart
from pi_agent.resources.settings import DEFAULT_TOOLS
from pi_agent.text import printable
from pi_agent.tools import ToolConfig, builtin_tools
from pi_ai import AssistantMessage, Catalog, Client, Context, Model, PiError, UserMessage
from pi_ai.events import BlockEvent, TextDelta, TextEnd, ThinkingDelta, ThinkingEnd
from pi_ai.record import Event
from pi_ai.testing.cassette import use_cassette
from pi_ai.transform import transform

CASSETTE = Path(__file__).with_name("demo.yaml")
PROMPTS = ("The tests fail. Find out why, and fix it.", "Carry on.", "Check the fix, and sum up.")
PROJECT = {
    "bill.py": '''\
def split(total_cents, people):
    """Each person's share of a bill."""
    return [total_cents // people] * people
''',
    "test_bill.py": """\
import unittest

from bill import split


class SplitTest(unittest.TestCase):
    def test_even_shares(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(1000, 3)), 1000)
""",
}
_DELTA_PAUSE_S = 0.025  # On a terminal, so that the eye can follow.


def main(argv: list[str]) -> int:
    summary = "Replay a session that fixes a failing test in a temporary folder. Needs no key and no network."
    argparse.ArgumentParser(prog="pi demo", description=summary).parse_args(argv)
    console = Console(highlight=False, markup=False)
    console.width = min(console.width, 100)
    console.print(Text.assemble(("pi demo", "bold"), " is a replay of scripted replies: no model is called."))
    console.print("The tools really run, in a temporary folder.", style="dim")
    # In order, since a demo must not stop because this Python words a traceback differently.
    with in_project(), use_cassette(CASSETTE, "none", in_order=True) as cassette:
        replies = run_session(cassette.models, console)
    console.print("", _costs(replies))
    console.print("The prices are the catalog's. The token counts are part of the script.\n", style="dim")
    console.print(Text.assemble("Next, with a key of your own: ", ("ANTHROPIC_API_KEY=... pi", "bold")))
    return 0


@contextmanager
def in_project() -> Iterator[None]:
    """Work in a new copy of the project, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="pi-demo-") as folder, chdir(folder):
        for name, text in PROJECT.items():
            Path(name).write_text(text, encoding="utf-8")
        yield


def run_session(models: Sequence[Model], console: Console, api_key: str | None = None) -> list[AssistantMessage]:
    """Give each model one prompt. Gives all the replies."""
    session = _Session(models[0], console, api_key)
    asyncio.run(session.play(models))
    return [message for message in session.messages if isinstance(message, AssistantMessage)]


class _Session(Agent):
    def __init__(self, model: Model, console: Console, api_key: str | None) -> None:
        # Our own interpreter, isolated, since there may be no other, and the user's settings must not change the run.
        config = ToolConfig(command_prefix=f'python() {{ {shlex.quote(sys.executable)} -BE "$@"; }}')
        self._catalog = Catalog()
        super().__init__(
            model,
            tools=[tool for tool in builtin_tools(config) if tool.name in DEFAULT_TOOLS],
            system_prompt="You are a coding agent.",
            client=Client(catalog=self._catalog),
            api_key=api_key,
            thinking="low",
        )
        self._console = console
        self._calls: dict[str, str] = {}
        self._last_result_failed = True
        self.subscribe(self._show)

    async def play(self, models: Sequence[Model]) -> None:
        for model, prompt in zip(models, PROMPTS, strict=True):
            self.model = model
            self._show_switch(UserMessage(content=prompt))
            self._console.print(f"\n> {prompt}\n", style="bold")
            await self.prompt(prompt)
        if self._last_result_failed:
            raise PiError("The demo's tests did not pass on this machine. The tools' output is above.")

    def _show_switch(self, prompt: UserMessage) -> None:
        self._console.print()
        title = Text.assemble((self.model.ref, "bold cyan"), (f" over {self.model.api}", "dim"))
        self._console.rule(title, align="left", style="dim")
        context = Context(messages=[*self.convert_to_llm(self.messages), prompt])
        repairs = Counter(each.detail for each in transform(context, *self._catalog.resolve(self.model)).repairs)
        if repairs:
            self._console.print("The same conversation, repaired for this provider on the way out:", style="yellow")
        for detail, times in repairs.items():
            self._console.print(f"  - {detail}{f' ({times} times)' * (times > 1)}", style="yellow")

    async def _show(self, event: Event) -> None:
        match event:
            case MessageUpdate(assistant_message_event=update):
                await self._show_update(update)
            case MessageEnd(message=AssistantMessage(failed=True) as message):
                self._console.print(f"\nThe reply broke off: {message.error_message}", style="red")
            case ToolExecutionStart(args=arguments):
                self._calls[event.tool_call_id] = arguments.get("command") or arguments["path"]
            case ToolExecutionEnd():
                self._last_result_failed = event.is_error
                self._show_result(event)

    async def _show_update(self, update: BlockEvent) -> None:
        match update:
            case TextDelta() | ThinkingDelta():
                self._console.out(update.delta, end="", style="dim italic" if update.type == "thinking_delta" else None)
                await asyncio.sleep(_DELTA_PAUSE_S * self._console.is_terminal)
            case TextEnd() | ThinkingEnd():
                self._console.print()

    def _show_result(self, event: ToolExecutionEnd) -> None:
        name = (event.tool_name, "bold red" if event.is_error else "bold green")
        self._console.print(Text.assemble("  ", name, " ", self._calls[event.tool_call_id]))
        text = (event.result.details or {}).get("diff") or event.result.text
        for line in _highlights(printable(text)):
            style = {"+": "green", "-": "red"}.get(line[0], "dim")
            self._console.print(f"    {line}", style=style, no_wrap=True, overflow="ellipsis")


def _highlights(output: str) -> list[str]:
    """The lines of a tool's output without rulers and the frames of a traceback."""
    noise = ("Traceback", "  File ", "    self.")
    return [line for line in output.splitlines() if line.strip("=-.F~^ ") and not line.startswith(noise)][-8:]


def _costs(replies: Sequence[AssistantMessage]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("model")
    for heading in ("replies", "tokens in", "cached", "out", "cost"):
        table.add_column(heading, justify="right")
    groups = {reply.model: [each for each in replies if each.model == reply.model] for reply in replies}
    for name, group in (*groups.items(), ("total", replies)):
        counts = (
            (each.usage.input + each.usage.cache_write, each.usage.cache_read, each.usage.output) for each in group
        )
        tokens = (f"{sum(column):,}" for column in zip(*counts, strict=True))
        cost = sum(each.usage.cost.total for each in group)
        table.add_row(name, str(len(group)), *tokens, f"${cost:.4f}", style="bold" if name == "total" else None)
    return table
