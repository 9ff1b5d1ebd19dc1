"""RPC mode: commands on stdin, and responses and events on stdout, one JSON object to a line.

Only a line feed ends a record. Bad input gets an error response, and the process lives on.
"""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from pi_agent.modes.headless import Stdout, run_headless
from pi_agent.modes.launch import Launch
from pi_agent.modes.rpc_ui import RpcUI
from pi_agent.runtime.commands import execute
from pi_agent.runtime.runtime import Runtime
from pi_ai import jsonio
from pi_ai.errors import PiError, describe
from pi_ai.jsonio import JsonObject

MAX_LINE_BYTES = 64 << 20
_LAST_REPLIES_S = 2.0
_MOVES = frozenset({"new_session", "switch_session", "fork", "clone", "reload"})
"""The commands that later ones wait for, so that a prompt sent right behind one reaches the session that it opens."""


async def run_rpc(launch: Launch) -> int:
    out = Stdout()
    ui = RpcUI(out.write_record)
    return await run_headless(launch, "rpc", ui, out, lambda runtime: _Server(runtime, ui, out).serve(launch))


class _Server:
    def __init__(self, runtime: Runtime, ui: RpcUI, out: Stdout) -> None:
        self._runtime, self._ui, self._out = runtime, ui, out
        self._moving = asyncio.Lock()
        self._handling: set[asyncio.Task[None]] = set()

    async def serve(self, launch: Launch) -> int:
        runtime = self._runtime
        runtime.subscribe(self._out.write_event)
        reading = asyncio.create_task(self._read())  # From the start, since an extension may ask a question then.
        asked_to_end = asyncio.create_task(self._until_shutdown())
        try:
            async with self._moving:
                if await launch.start(runtime):
                    raise PiError("RPC mode takes no prompt or @file on the command line. Send a prompt command.")
            await asyncio.wait([reading, asked_to_end], return_when=asyncio.FIRST_COMPLETED)
            await self._let_last_commands_start()
            await runtime.stop()
            if self._handling:
                await asyncio.wait(self._handling, timeout=_LAST_REPLIES_S)
            return 0
        finally:
            self._ui.hang_up()
            tasks = [reading, asked_to_end, *self._handling]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _let_last_commands_start(self) -> None:
        """Those that came just before the end are still carried out, so take a place in the line behind them."""
        await asyncio.sleep(0)
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_REPLIES_S), self._moving:
                pass

    async def _until_shutdown(self) -> None:
        await self._runtime.shutdown_requested.wait()
        await self._runtime.wait()

    async def _read(self) -> None:
        async for line in _stdin_lines():
            try:
                if request := _parse(line):
                    self._accept(request)
            except ValueError as error:
                self._out.write_record({"type": "response", "command": "parse", "success": False, "error": str(error)})
        self._ui.hang_up()

    def _accept(self, request: JsonObject) -> None:
        """Tasks start in order, so commands that need no waiting take effect in the order in which they came."""
        if request.get("type") == "extension_ui_response":
            return self._ui.answer(request)
        task = asyncio.create_task(self._respond(request))
        self._handling.add(task)
        return task.add_done_callback(self._handling.discard)

    async def _respond(self, request: JsonObject) -> None:
        name = str(request.get("type", ""))
        async with self._moving:  # First come, first served.
            if name in _MOVES:
                return await self._carry_out(name, request)
        return await self._carry_out(name, request)

    async def _carry_out(self, name: str, request: JsonObject) -> None:
        head = {**({"id": request["id"]} if "id" in request else {}), "type": "response", "command": name}
        try:
            data = await execute(self._runtime, name, request)
            self._out.write_record(head | {"success": True} | ({} if data is None else {"data": data}))
        except Exception as error:
            logging.getLogger("pi_agent").debug("The command %s failed", name, exc_info=True)
            self._out.write_record(head | {"success": False, "error": describe(error)})


def _parse(line: bytes | None) -> JsonObject | None:
    if line is None:
        raise ValueError(f"The line is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
    if not line.strip():
        return None
    try:
        request = jsonio.loads(line)
    except ValueError as error:
        raise ValueError(f"The line is not valid JSON: {error}.") from None
    if not isinstance(request, dict):
        raise ValueError("A command must be a JSON object.")
    return request or {"type": ""}


async def _stdin_lines() -> AsyncIterator[bytes | None]:
    """`None` stands for a line that is too long. A thread reads, because stdin may be a file, a pipe or a terminal."""
    loop, lines, room = asyncio.get_running_loop(), asyncio.Queue[bytes | None](), threading.Semaphore(64)
    source = os.fdopen(os.dup(0), "rb")
    os.set_blocking(source.fileno(), True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # No extension or child process can eat the protocol.

    def put(line: bytes | None) -> None:
        room.acquire()  # Not a round trip for each line, or a run could end between two that were sent together.
        loop.call_soon_threadsafe(lines.put_nowait, line)

    def pump() -> None:
        with suppress(RuntimeError):  # The event loop has ended.
            with suppress(OSError):
                while line := source.readline(MAX_LINE_BYTES):
                    too_long = len(line) == MAX_LINE_BYTES and not line.endswith(b"\n")
                    put(None if too_long else line)
                    while too_long and line and not line.endswith(b"\n"):
                        line = source.readline(1 << 20)
            put(b"")

    threading.Thread(target=pump, daemon=True).start()
    while (line := await lines.get()) != b"":
        room.release()
        yield line
