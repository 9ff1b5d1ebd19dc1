"""A question that is answered by typing."""

from pi_agent.modes.terminal.dialogs.base import Actions, Dialog
from pi_agent.modes.terminal.editing.field import Field
from pi_agent.modes.terminal.view.canvas import Canvas


class TextDialog(Dialog[str]):
    def __init__(self, title: str, field: Field | None = None, *, placeholder: str = "") -> None:
        super().__init__(title, field=field)
        self._placeholder = placeholder

    def actions(self) -> Actions:
        return {"tui.input.submit": ("done", lambda: self.close(self.field.text)), **super().actions()}

    def body(self, canvas: Canvas, most: int) -> list[str]:
        return self.field.rows(canvas, most - 1, ("accent", "› "), self._placeholder)
