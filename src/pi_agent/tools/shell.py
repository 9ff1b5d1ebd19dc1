"""The `bash` and `powershell` tools, and the user's own `!` commands."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

import msgspec

from pi_agent.core.tool import AgentTool, ToolContext, ToolError, ToolResult
from pi_agent.tools.arguments import explaining, field, schema, system_text
from pi_agent.tools.config import ToolConfig
from pi_agent.tools.output import CommandOutput, TextStream
from pi_agent.tools.truncate import with_notes
from pi_ai.jsonio import JsonObject

_UPDATE_EVERY_S = 0.1
_MAX_ARGUMENT_CHARS = 30_000  # Linux takes 128 KB in one argument, and a character takes up to four bytes.


class ShellOutcome(msgspec.Struct, frozen=True):
    output: str
    """The end of the output, as readable text."""
    exit_code: int | None
    """`None` if the command was cancelled."""
    truncated: bool
    full_output_path: str | None


def bash_tool(config: ToolConfig) -> AgentTool:
    return _shell_tool("bash", "Bash", _bash_argv, config)


def powershell_tool(config: ToolConfig) -> AgentTool:
    return _shell_tool("powershell", "PowerShell", _powershell_argv, config)


async def run_shell(
    command: str,
    cwd: Path,
    config: ToolConfig,
    on_output: Callable[[str], None] | None = None,
    on_cancel: Callable[[ShellOutcome], None] | None = None,
) -> ShellOutcome:
    """Run a command of the user's. Raises `ToolError` if it cannot start.

    `on_output` gets each new piece of text. `on_cancel` gets the output so far, before a cancellation passes through.
    """
    output, stream = CommandOutput("bash"), TextStream()

    def feed(chunk: bytes, *, final: bool = False) -> None:
        output.feed(chunk)
        if on_output and (text := stream.feed(chunk, final=final)):
            on_output(text)

    def finish(exit_code: int | None) -> ShellOutcome:
        feed(b"", final=True)
        end, _ = output.shown(final=True)
        whole_copy = str(output.path) if output.path and not output.save_error else None
        return ShellOutcome(end.content, exit_code, end.truncated, whole_copy)

    with closing(output):
        try:
            return finish(await _run(_bash_argv(command, config), cwd, {}, feed, config))
        except asyncio.CancelledError:
            if on_cancel:
                on_cancel(finish(None))
            raise


def _bash_argv(command: str, config: ToolConfig) -> list[str]:
    shell = config.shell_path or "bash"
    script = f"{config.command_prefix}\n{command}" if config.command_prefix else command
    script = system_text(script, "The command")
    if len(script) <= _MAX_ARGUMENT_CHARS:
        return [shell, "-c", script]
    pieces = [script[at : at + _MAX_ARGUMENT_CHARS] for at in range(0, len(script), _MAX_ARGUMENT_CHARS)]
    return [shell, "-c", 'eval "set --; $(printf %s "$@")"', shell, *pieces]


def _powershell_argv(command: str, config: ToolConfig) -> list[str]:
    script = system_text(f"[Console]::OutputEncoding = [Text.UTF8Encoding]::new()\n{command}", "The command")
    return ["pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", script]


async def _run(
    argv: list[str], cwd: Path, env: Mapping[str, str | None], on_output: Callable[[bytes], None], config: ToolConfig
) -> int:
    with explaining("run the command"):
        return await config.processes.run(argv, cwd, env, on_output)


def _shell_tool(name: str, title: str, argv: Callable[[str, ToolConfig], list[str]], config: ToolConfig) -> AgentTool:
    async def execute(arguments: JsonObject, ctx: ToolContext) -> ToolResult:
        timeout_s = arguments.get("timeout")
        if timeout_s is not None and not 0 < timeout_s < math.inf:
            raise ToolError(f"timeout must be a positive number of seconds, not {timeout_s}. Omit it for no limit.")
        with closing(_Call(name, ctx)) as call:
            return await call.run(argv(arguments["command"], config), timeout_s, config)

    return AgentTool(
        name=name,
        description=(
            f"Run a {title} command in the working directory, in a new shell with no stdin. Returns stdout and stderr "
            "together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more."
        ),
        parameters=schema({"command": field("string")}, timeout=field("number", "Seconds. Default: no limit")),
        execute=execute,
        snippet=f"Run {title} commands",
        output_schema=schema(
            {
                "output": field("string", "stdout and stderr; over 1 MB, the first and last 512 KB"),
                "truncated": field("boolean"),
                "exit_code": field("number"),
                "wall_time_seconds": field("number"),
            },
            full_output_path=field("string"),
            full_output_error=field("string"),
        ),
    )


class _Call:
    """One command of the model's, with its progress reports."""

    def __init__(self, label: str, ctx: ToolContext) -> None:
        self._ctx = ctx
        self._output = CommandOutput(label)
        self._next_update: asyncio.TimerHandle | None = None
        self._quiet_until = 0.0

    async def run(self, argv: list[str], timeout_s: float | None, config: ToolConfig) -> ToolResult:
        started = time.monotonic()
        self._ctx.update(ToolResult([]))
        try:
            async with asyncio.timeout(timeout_s and min(timeout_s, 1e9)):  # JSON has integers that no float holds.
                exit_code = await _run(argv, self._ctx.cwd, self._ctx.env, self._feed, config)
        except TimeoutError:
            return self._result(f"The command timed out after {timeout_s:g} seconds and was killed.")
        except asyncio.CancelledError:
            self._update()
            raise
        failure = f"The command exited with code {exit_code}." if exit_code else ""
        return self._result(failure, self._for_scripts(exit_code, time.monotonic() - started))

    def close(self) -> None:
        if self._next_update:
            self._next_update.cancel()
        self._output.close()

    def _feed(self, chunk: bytes) -> None:
        self._output.feed(chunk)
        if not self._next_update:
            self._next_update = asyncio.get_running_loop().call_later(self._quiet_until - time.monotonic(), self._tick)

    def _tick(self) -> None:
        self._update()
        self._next_update, self._quiet_until = None, time.monotonic() + _UPDATE_EVERY_S

    def _update(self) -> None:
        text, details = self._shown(final=False)
        self._ctx.update(ToolResult.of(text, details=details))

    def _result(self, failure: str, structured: JsonObject | None = None) -> ToolResult:
        text, details = self._shown(failure, final=True)
        return ToolResult.of(
            text or "(no output)", details=details or None, structured_content=structured, is_error=bool(failure)
        )

    def _shown(self, failure: str = "", *, final: bool) -> tuple[str, JsonObject]:
        end, note = self._output.shown(final=final)
        details: JsonObject = {"truncation": end.to_json()} if end.truncated else {}
        if self._output.path:
            details["fullOutputPath"] = str(self._output.path)
        return with_notes(end.content, note, failure), details

    def _for_scripts(self, exit_code: int, elapsed_s: float) -> JsonObject:
        text, cut = self._output.for_scripts()
        facts = {"output": text, "truncated": cut, "exit_code": exit_code, "wall_time_seconds": round(elapsed_s, 1)}
        if cut and self._output.save_error:
            facts["full_output_error"] = self._output.save_error
        elif cut:
            facts["full_output_path"] = str(self._output.path)
        return facts
