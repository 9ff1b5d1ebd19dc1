"""What a wire protocol is: a way to build a request and a way to decode the reply. Neither does any I/O."""

from collections.abc import Callable

import msgspec

from pi_ai.builder import MessageBuilder
from pi_ai.compat import Compat
from pi_ai.framing import Framer
from pi_ai.messages import Message, Tool
from pi_ai.model import Model, ThinkingLevel
from pi_ai.options import Options, Request
from pi_ai.transform import Repair


class Call(msgspec.Struct, frozen=True):
    """One call with every decision made: the history is valid for this model, and the limits are clamped."""

    model: Model
    compat: Compat
    system_prompt: str
    tools: list[Tool]
    messages: list[Message]
    thinking: ThinkingLevel
    max_tokens: int
    options: Options
    repairs: list[Repair]


class Decoder:
    """Reads one reply into a builder."""

    def __init__(self, call: Call, out: MessageBuilder) -> None:
        self.call = call
        self.out = out

    def feed(self, payload: bytes) -> None:
        """Take one payload from the framer. Sets `out.finished` at the protocol's last event."""
        raise NotImplementedError

    def end(self) -> None:
        """The body ended cleanly, or `out.finished` was set. The builder's `finish` is called next."""


class Protocol(msgspec.Struct, frozen=True):
    build_request: Callable[[Call], Request]
    decoder: Callable[[Call, MessageBuilder], Decoder]
    framer: Callable[[], Framer]
