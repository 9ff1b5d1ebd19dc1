"""Holding the terminal: raw input and the modes that we ask of it, and giving all of that back."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack

from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from pi_agent.modes.terminal.device import keys
from pi_agent.modes.terminal.device.keys import Key
from pi_agent.modes.terminal.device.screen import SHOW_CURSOR, write

# Bracketed paste, xterm's and kitty's reports of modified keys, and a saved window title.
_MODES_ON = "\x1b[?2004h\x1b[>4;2m\x1b[>1u\x1b[22;2t"
_MODES_OFF = f"\x1b[23;2t\x1b[<u\x1b[>4m\x1b[?2004l\x1b[0m{SHOW_CURSOR}"
_ESCAPE_WAIT_S = 0.03
"""Escape is also how every sequence starts, so only silence shows that it was the key."""


class Keyboard:
    def __init__(self, on_keys: Callable[[list[Key]], None], on_hangup: Callable[[], object]) -> None:
        self._on_keys, self._on_hangup = on_keys, on_hangup
        self._input = create_input()
        self._held: ExitStack | None = None
        self._unfinished = ""
        self._silence: asyncio.TimerHandle | None = None

    @property
    def held(self) -> bool:
        return self._held is not None

    def take(self) -> None:
        self._held = ExitStack()
        self._held.enter_context(self._input.raw_mode())
        self._held.enter_context(self._input.attach(self._read))
        self._held.callback(write, _MODES_OFF)
        write(_MODES_ON)

    def release(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()

    def _read(self) -> None:
        if self._silence:
            self._silence.cancel()
        self._silence = asyncio.get_running_loop().call_later(_ESCAPE_WAIT_S, self._flush)
        self._deliver(self._input.read_keys(), final=False)
        if self._input.closed:
            self._on_hangup()

    def _flush(self) -> None:
        self._deliver(self._input.flush_keys(), final=True)

    def _deliver(self, presses: list[KeyPress], *, final: bool) -> None:
        found: list[Key] = []
        for press in presses:
            if press.key is Keys.BracketedPaste:
                found += [*self._split(final=True), Key(keys.PASTE, press.data)]
            else:
                self._unfinished += press.data
        if found := found + self._split(final=final):
            self._on_keys(found)

    def _split(self, *, final: bool) -> list[Key]:
        found, self._unfinished = keys.split(self._unfinished, final=final)
        return found
