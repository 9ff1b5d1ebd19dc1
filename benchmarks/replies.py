"""What the server answers. A request's URL names its reply, so the server needs no setting up between runs."""

import itertools
import json
from typing import Literal, Self

from msgspec import Struct, structs

from pi_ai.testing.scripted.dialect import Answer
from pi_ai.testing.scripted.dialects import DIALECTS
from pi_ai.testing.scripted.received import Received
from pi_ai.testing.scripted.steps import Block, Call, call, say, usage

MARK = "checkmark"
"""Stands once in each message of a history, and in each tool result, so that the server can count what reached it."""
LAST_WORD = "Finis"

_WORDS = ("The ", "quick ", "brown ", "fox ", "jumps ", "over ", "the ", "lazy ", "dog", ".\n\n")
_serials = itertools.count()


class _StreamedCall(Call, frozen=True):
    @property
    def pieces(self) -> tuple[str, ...]:
        return tuple(self.arguments[at : at + 16] for at in range(0, len(self.arguments), 16))


class Plan(Struct, frozen=True):
    kind: Literal["text", "write", "reads", "bash"] = "text"
    size: int = 5
    """Deltas of text, characters to write, `read` turns, or bytes for `bash` to print."""
    marks: int = 0
    """How many marks the last request must hold."""
    pause_ms: int = 0
    """Between events."""

    @property
    def segment(self) -> str:
        return "-".join(map(str, structs.astuple(self)))

    @classmethod
    def from_segment(cls, segment: str) -> Self:
        kind, *numbers = segment.split("-")
        return cls(kind, *map(int, numbers))

    @property
    def result(self) -> str:
        """What a client must end up with."""
        return prose(self.size) if self.kind == "write" else "".join(self._last_block().pieces)

    def block(self, marks: int) -> Block:
        """The reply to a request that holds this many marks."""
        if marks == self.marks:
            return self._last_block()
        if marks < self.marks and self.kind == "reads":
            return call("read", {"path": "notes.txt"})
        if marks < self.marks and self.kind == "bash":
            halves = f"{MARK[:2]}''{MARK[2:]}"  # So that only the command's output has the mark.
            return call("bash", {"command": f"yes '{'x' * 79}' | head -c {self.size}; echo {halves}"})
        raise ValueError(f"The request has {marks} of {self.marks} messages.")

    def _last_block(self) -> Block:
        if self.kind == "write":
            return _StreamedCall("write", json.dumps({"content": prose(self.size)}), None)
        deltas = self.size if self.kind == "text" else 5
        return say(*itertools.islice(itertools.cycle(_WORDS), deltas - 1), LAST_WORD)


def prose(length: int) -> str:
    sentence = "".join(_WORDS)
    return (sentence * (length // len(sentence) + 1))[:length]


def render(api: str, block: Block) -> list[bytes]:
    """The events of a reply in one protocol."""
    dialect = DIALECTS[api]
    request = Received(api, "bench", dialect.model, "", {}, {"stream_options": {"include_usage": True}}, [], [])
    reason = "toolUse" if isinstance(block, Call) else "stop"
    answer = Answer(request, [block], usage(100, 10), reason, lambda: f"{next(_serials):09}", lambda _: "c2lnbmVk")
    return list(filter(None, dialect.stream(answer)))
