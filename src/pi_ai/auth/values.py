"""Configured values: literal text, `$NAME` or `${NAME}` from the environment, or the output of a `!command`.

A value may be a secret and a command may contain one, so errors name the place and quote neither.
"""

import asyncio
import os
import re
import signal
from collections.abc import Mapping
from contextlib import suppress

from pi_ai.errors import ConfigError

COMMAND_TIMEOUT_S = 10.0
_MAX_OUTPUT_BYTES = 64 << 10
_DRAIN_S = 0.5
_REFERENCE = r"(?a)\$(?:([$!])|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))"


def is_literal(value: str) -> bool:
    return "$" not in value and not value.startswith("!")


def unset_variables(value: str, env: Mapping[str, str] = os.environ) -> list[str]:
    """The variables that `value` needs and `env` lacks. Runs nothing."""
    if "$" not in value or value.startswith("!"):
        return []
    names = (braced or bare for escaped, braced, bare in re.findall(_REFERENCE, value) if not escaped)
    return [name for name in names if not env.get(name)]


async def resolve_value(value: str, what: str = "a configured value", env: Mapping[str, str] = os.environ) -> str:
    """The text that `value` stands for; `$$` and `$!` are a literal `$` and `!`. `what` names it in a `ConfigError`."""
    if is_literal(value):
        return value
    if value.startswith("!"):
        return await _run(value[1:], what, env)
    if unset := unset_variables(value, env):
        # A literal key that happens to hold a dollar sign must not be echoed as if its tail were a name.
        deliberate = re.search(rf"(?<!\S)\${unset[0]}|\$\{{{unset[0]}\}}", value)
        name = unset[0] if deliberate else "the variable named after the $ (or write $$ for a dollar sign)"
        raise ConfigError(f"Set {name}: {what} refers to it.")
    return re.sub(_REFERENCE, lambda found: found[1] or env[found[2] or found[3]], value)


class _Output(asyncio.SubprocessProtocol):
    """Tells the shell's exit from the end of its output, as an agent that it starts may hold the pipe for good."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.exited_or_flooded = asyncio.Event()
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        self.data += data
        if len(self.data) > _MAX_OUTPUT_BYTES:
            self.exited_or_flooded.set()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()
        self.exited_or_flooded.set()


async def _run(command: str, what: str, env: Mapping[str, str]) -> str:
    null = asyncio.subprocess.DEVNULL
    try:
        # A session of its own has no terminal to prompt on, and can be ended as a whole.
        process, output = await asyncio.get_running_loop().subprocess_shell(
            _Output, command, stdin=null, stderr=null, env=dict(env), start_new_session=True
        )
    except (OSError, ValueError):
        raise ConfigError(f"The command for {what} could not be started.") from None
    try:
        async with asyncio.timeout(COMMAND_TIMEOUT_S):
            await output.exited_or_flooded.wait()
        if len(output.data) <= _MAX_OUTPUT_BYTES:
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_S):
                    await output.drained.wait()
    except TimeoutError:
        raise ConfigError(f"The command for {what} timed out after {COMMAND_TIMEOUT_S:g} s.") from None
    finally:
        if not output.exited.is_set():
            with suppress(ProcessLookupError):
                if os.name == "posix":
                    os.killpg(process.get_pid(), signal.SIGKILL)
                else:
                    process.kill()
            await output.exited.wait()
        process.close()
    if len(output.data) > _MAX_OUTPUT_BYTES:
        raise ConfigError(f"The command for {what} printed more than {_MAX_OUTPUT_BYTES >> 10} KB.")
    if status := process.get_returncode():
        raise ConfigError(f"The command for {what} exited with status {status}. Run it in a shell to see why.")
    if not (text := output.data.decode(errors="replace").strip()):
        raise ConfigError(f"The command for {what} printed nothing.")
    return text
