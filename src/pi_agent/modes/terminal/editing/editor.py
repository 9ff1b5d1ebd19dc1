"""The prompt editor: a field, with earlier prompts, folded pastes and a menu of completions."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path
from typing import Any, Protocol

from pi_agent.modes.terminal.device.keymap import Keymap
from pi_agent.modes.terminal.device.keys import PASTE, Key
from pi_agent.modes.terminal.editing import completion
from pi_agent.modes.terminal.editing.completion import Offer
from pi_agent.modes.terminal.editing.field import Field, as_typed
from pi_agent.modes.terminal.view.canvas import Canvas, cells, one_line
from pi_agent.modes.terminal.view.figures import plural

_PASTE_LINES, _PASTE_CHARS = 10, 1000
_MENU_ROWS = 6
_MARKER = r"\[paste #\d+: [\d,]+ \w+\]"


class Sources(Protocol):
    """What completion needs from the application."""

    @property
    def cwd(self) -> Path: ...
    def commands(self) -> Mapping[str, str]: ...
    def spawn(self, work: Coroutine[Any, Any, object]) -> object: ...


class Editor:
    def __init__(self, keymap: Keymap, sources: Sources) -> None:
        self._keymap, self._sources = keymap, sources
        self.field = Field(multiline=True)
        self._pastes: dict[str, str] = {}
        self._history: list[str] = []
        self._recalled = 0
        """How many prompts back the text is from. At 0 it is the user's own."""
        self._draft = ""
        self._offers: list[Offer] = []
        self._chosen = 0
        self._project_files: list[str] | None = None

    @property
    def text(self) -> str:
        """With each paste in place of its marker."""
        return re.sub(_MARKER, lambda marker: self._pastes.get(marker[0], marker[0]), self.field.text)

    def set(self, text: str) -> None:
        self.field.set(text)
        self._recalled, self._offers = 0, []

    def put_back(self, *texts: str) -> None:
        """Before whatever has been typed since."""
        if any(texts):
            self.set("\n\n".join(filter(None, [*texts, self.field.text])))

    def remember(self, *prompts: str) -> None:
        self._history = list(reversed(dict.fromkeys(reversed([*self._history, *prompts]))))
        self._recalled = 0

    def paste(self, text: str) -> None:
        text = as_typed(text)
        lines = len(text.splitlines())
        if lines > _PASTE_LINES or len(text) > _PASTE_CHARS:
            size = plural(lines, "line") if lines > 1 else plural(len(text), "character")
            marker = f"[paste #{len(self._pastes) + 1}: {size}]"
            self._pastes[marker], text = text, marker
        self.field.insert(text)

    def intercept(self, key: Key) -> bool:
        """Take a key that is the editor's before it is the application's: those of the menu, and of the history."""
        actions: dict[str, Callable[[], object]] = {
            "tui.editor.historyPrevious": lambda: self._recall(1),
            "tui.editor.historyNext": lambda: self._recall(-1),
        }
        if self._offers:
            actions |= {
                "tui.select.up": lambda: self._choose(-1),
                "tui.select.down": lambda: self._choose(1),
                "app.interrupt": self._offers.clear,
                "tui.input.tab": self._accept,
                "tui.select.confirm": self._accept,
            }
        runs_command = self._keymap.matches(key, "tui.input.submit") and self._names_command()
        if action := self._keymap.find(key, actions):
            action()
        return action is not None and not runs_command

    def handle(self, key: Key) -> None:
        keymap, before = self._keymap, self.field.text
        marker = re.search(rf"{_MARKER}\Z", self.field.before_cursor[-100:])
        if keymap.matches(key, "tui.input.tab"):
            return self._complete_path()
        if key.name == PASTE:
            self.paste(key.text)
        elif step := keymap.find(key, {"tui.editor.cursorUp": -1, "tui.editor.cursorDown": 1}):
            return None if self.field.move_rows(step) else self._recall(-step)
        elif marker and keymap.matches(key, "tui.editor.deleteCharBackward"):
            self.field.insert("", replacing=len(marker[0]))
        else:
            self.field.handle(key, keymap)
        if self.field.text == before:
            return self._offers.clear()
        self._recalled = 0
        return self._suggest()

    def menu_rows(self, canvas: Canvas) -> list[str]:
        first = max(min(self._chosen - _MENU_ROWS // 2, len(self._offers) - _MENU_ROWS), 0)
        shown = self._offers[first : first + _MENU_ROWS]
        column, rows = max((cells(offer.label) for offer in shown), default=0) + 2, []
        for n, offer in enumerate(shown, first):
            mark, style = ("→ ", "accent bold") if n == self._chosen else ("  ", "")
            detail = offer.detail and " " * (column - cells(offer.label)) + one_line(offer.detail)
            rows.append(canvas.row((style, mark + offer.label), ("muted", detail)))
        if len(self._offers) > len(shown):
            rows.append(canvas.row(("dim", f"  {self._chosen + 1}/{len(self._offers)}")))
        return rows

    def _recall(self, step: int) -> None:
        if 0 <= (recalled := self._recalled + step) <= len(self._history):
            if not self._recalled:
                self._draft = self.field.text
            self.set(self._history[-recalled] if recalled else self._draft)
            self._recalled = recalled

    def _names_command(self) -> bool:
        return self.field.text == self.field.before_cursor and re.fullmatch(r"/[^\s/]*", self.field.text) is not None

    def _suggest(self) -> None:
        typed = completion.mention(self.field.before_cursor)
        self._offers, self._chosen = [], 0
        if self._names_command():
            self._offers = completion.commands(self.field.text, self._sources.commands())
        elif typed is None:
            self._project_files = None  # Each search starts from the files as they are then.
        elif self._project_files is None:
            self._project_files = []
            self._sources.spawn(self._list_project())
        else:
            self._offers = completion.files(typed, self._project_files)

    async def _list_project(self) -> None:
        self._project_files = await asyncio.to_thread(completion.list_project, self._sources.cwd)
        self._suggest()

    def _complete_path(self) -> None:
        self._offers, self._chosen = completion.paths(self.field.before_cursor, self._sources.cwd), 0
        if len(self._offers) == 1:
            self._accept()

    def _choose(self, step: int) -> None:
        self._chosen = (self._chosen + step) % len(self._offers)

    def _accept(self) -> None:
        offer = self._offers[self._chosen]
        self.field.insert(offer.text, replacing=offer.replacing)
        self._suggest()
