"""What every pass is given: the model that the history is for, and a place to report repairs."""

from typing import Literal, TypeVar

import msgspec

from pi_ai.compat import Compat
from pi_ai.messages import AssistantMessage
from pi_ai.model import Model
from pi_ai.record import Record

_R = TypeVar("_R", bound=Record)


class Repair(msgspec.Struct, frozen=True):
    """One change that was made to a history."""

    name: str
    """The pass that made it."""
    detail: str

    def __str__(self) -> str:
        return f"{self.name}: {self.detail}"


class Target:
    def __init__(self, model: Model, compat: Compat, foreign_thinking: Literal["text", "drop"]) -> None:
        self.model = model
        self.compat = compat
        self.foreign_thinking = foreign_thinking
        self.running = ""
        self.repairs: list[Repair] = []
        self.tool_aliases: dict[str, str] = {}
        self._author = (model.provider, model.api, model.id)

    def wrote(self, message: AssistantMessage) -> bool:
        """Whether this very model, reached the same way, wrote the message. Only then are its signatures good."""
        return (message.provider, message.api, message.model) == self._author

    def report(self, detail: str) -> None:
        self.repairs.append(Repair(self.running, detail))


def changed(record: _R, **fields: object) -> _R:
    return record.model_copy(update=fields)


def quoted(name: str) -> str:
    """An id or a name for a report: short, and with nothing in it that a terminal would obey."""
    return ascii(name if len(name) <= 40 else f"{name[:37]}...")
