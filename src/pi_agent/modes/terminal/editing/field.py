"""Text with a cursor, and the keys that edit it. The editor and every dialog type into one of these."""

import re
from collections.abc import Callable

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document

from pi_agent.modes.terminal.device.keymap import Keymap
from pi_agent.modes.terminal.device.keys import PASTE, Key
from pi_agent.modes.terminal.device.screen import CURSOR
from pi_agent.modes.terminal.view.canvas import Canvas, Span, cells, fit, word_wrapped
from pi_agent.text import printable

_PAGE_ROWS = 10
_KEPT_CUTS = 20


def as_typed(text: str) -> str:
    """Terminals paste a line ending as a carriage return."""
    return printable(re.sub(r"\r\n?", "\n", text))


class Field:
    def __init__(self, text: str = "", *, multiline: bool = False, secret: bool = False) -> None:
        self._buffer = Buffer(document=Document(as_typed(text)))
        self._multiline, self._secret = multiline, secret
        self._width = 80
        self._cuts: list[str] = []
        self._doing = self._did = ""
        """The kind of edit, for this key and the one before. Typing a word undoes as one, and cuts in a row join."""

    @property
    def text(self) -> str:
        return self._buffer.text

    @property
    def before_cursor(self) -> str:
        return self._buffer.document.text_before_cursor

    def set(self, text: str) -> None:
        self._buffer.save_to_undo_stack()
        self._buffer.document = Document(as_typed(text))

    def insert(self, text: str, *, replacing: int = 0) -> None:
        """Put text at the cursor, in place of so many characters before it."""
        self._buffer.save_to_undo_stack()
        self._buffer.delete_before_cursor(replacing)
        self._buffer.insert_text(as_typed(text) if self._multiline else " ".join(as_typed(text).split("\n")).strip())

    def handle(self, key: Key, keymap: Keymap) -> None:
        self._did, self._doing = self._doing, ""
        if key.name == PASTE:
            self.insert(key.text)
        elif action := keymap.find(key, self._actions()):
            action()
        elif key.text and self._did in ("seek forward", "seek back"):
            document = self._buffer.document
            self._move((document.find if self._did == "seek forward" else document.find_backwards)(key.text))
        elif key.text:
            if self._did != "type" or key.text == " ":
                self._buffer.save_to_undo_stack()
            self._doing = "type"
            self._buffer.insert_text(key.text)

    def move_rows(self, step: int) -> bool:
        """Up or down by rows as they are shown. Says whether there was anywhere to go."""
        pieces, at = self._around_cursor(abs(step))
        target = min(max(at + step, 0), len(pieces) - 1)
        column = cells(self.text[pieces[at][0] : self._buffer.cursor_position])
        start, piece = pieces[target]
        wrapped = self.text[start + len(piece) : start + len(piece) + 1] not in ("", "\n")
        if target != at:
            self._buffer.cursor_position = start + min(fit(piece, column), len(piece) - wrapped)
        return target != at

    def rows(self, canvas: Canvas, most: int, lead: Span = ("", ""), placeholder: str = "") -> list[str]:
        indent = cells(lead[1])
        self._width = canvas.inset(indent + 1).width  # The last column is for the cursor.
        pieces, at = self._around_cursor(most)
        first = max(min(at - most // 2, len(pieces) - most), 0)
        shown, rows = pieces[first : first + most], []
        for n, (start, piece) in enumerate(shown, first):
            margin = canvas.row(("", " " * indent) if start else lead)
            split = self._buffer.cursor_position - start if n == at else len(piece)
            after = ("", piece[split:]) if self.text else ("dim", placeholder)
            rows.append(margin + piece[:split] + CURSOR * (n == at) + canvas.inset(indent).row(after))
        if len(pieces) > len(shown):
            lines, document = self.text.count("\n") + 1, self._buffer.document
            rows.append(canvas.spread([], [("dim", f"line {document.cursor_position_row + 1} of {lines}")]))
        return rows

    def _around_cursor(self, reach: int) -> tuple[list[tuple[int, str]], int]:
        """The rows of the lines within reach, each with its offset; and which of them holds the cursor."""
        document = self._buffer.document
        first = max(document.cursor_position_row - reach, 0)
        offset, pieces = document.translate_row_col_to_index(first, 0), []
        for line in document.lines[first : document.cursor_position_row + reach + 1]:
            for piece in word_wrapped("•" * len(line) if self._secret else line.replace("\t", " "), self._width):
                pieces.append((offset, piece))
                offset += len(piece)
            offset += 1
        return pieces, max(n for n, (start, _) in enumerate(pieces) if start <= document.cursor_position)

    def _actions(self) -> dict[str, Callable[[], object]]:
        document = self._buffer.document

        def word_start() -> int:
            return document.find_previous_word_beginning() or -document.cursor_position

        def word_end() -> int:
            return document.find_next_word_ending(include_current_position=True) or len(document.text_after_cursor)

        return {
            "tui.input.newLine": lambda: self.insert("\n"),
            "tui.editor.cursorUp": lambda: self.move_rows(-1),
            "tui.editor.cursorDown": lambda: self.move_rows(1),
            "tui.editor.pageUp": lambda: self.move_rows(-_PAGE_ROWS),
            "tui.editor.pageDown": lambda: self.move_rows(_PAGE_ROWS),
            "tui.editor.cursorLeft": lambda: self._move(-1),
            "tui.editor.cursorRight": lambda: self._move(1),
            "tui.editor.cursorWordLeft": lambda: self._move(word_start()),
            "tui.editor.cursorWordRight": lambda: self._move(word_end()),
            "tui.editor.cursorLineStart": lambda: self._move(document.get_start_of_line_position()),
            "tui.editor.cursorLineEnd": lambda: self._move(document.get_end_of_line_position()),
            "tui.editor.jumpForward": lambda: self._seek("seek forward"),
            "tui.editor.jumpBackward": lambda: self._seek("seek back"),
            "tui.editor.deleteCharBackward": lambda: self._delete(-1),
            "tui.editor.deleteCharForward": lambda: self._delete(1),
            "tui.editor.deleteWordBackward": lambda: self._cut(word_start()),
            "tui.editor.deleteWordForward": lambda: self._cut(word_end()),
            "tui.editor.deleteToLineStart": lambda: self._cut(document.get_start_of_line_position() or -1),
            "tui.editor.deleteToLineEnd": lambda: self._cut(document.get_end_of_line_position() or 1),
            "tui.editor.yank": self._yank,
            "tui.editor.yankPop": self._yank_earlier,
            "tui.editor.undo": self._buffer.undo,
        }

    def _seek(self, direction: str) -> None:
        self._doing = direction

    def _move(self, distance: int | None) -> None:
        self._buffer.cursor_position += distance or 0

    def _delete(self, distance: int) -> str:
        self._buffer.save_to_undo_stack()
        if distance > 0:
            return self._buffer.delete(distance)
        return self._buffer.delete_before_cursor(min(-distance, self._buffer.cursor_position))

    def _cut(self, distance: int) -> None:
        self._doing, earlier = "cut", self._cuts.pop() if self._did == "cut" and self._cuts else ""
        cut = self._delete(distance)
        if joined := earlier + cut if distance > 0 else cut + earlier:
            self._cuts = [*self._cuts[-_KEPT_CUTS:], joined]

    def _yank(self, replacing: int = 0) -> None:
        if self._cuts:
            self._doing = "yank"
            self.insert(self._cuts[-1], replacing=replacing)

    def _yank_earlier(self) -> None:
        if self._did == "yank":
            self._cuts.insert(0, self._cuts.pop())
            self._yank(replacing=len(self._cuts[0]))
