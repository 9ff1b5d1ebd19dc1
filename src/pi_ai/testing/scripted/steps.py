"""The steps that a scripted reply is made of. They name no protocol; each dialect renders them its own way."""

import json
import threading
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from pi_ai.jsonio import JsonObject

ErrorKind = Literal["auth", "rate_limit", "quota", "overflow", "overloaded", "invalid_request"]
StopKind = Literal["stop", "length", "toolUse"]


class Say(Struct, frozen=True):
    pieces: tuple[str, ...]


class Think(Struct, frozen=True):
    pieces: tuple[str, ...]
    signed: bool
    redacted: bool


class Call(Struct, frozen=True):
    name: str
    arguments: str
    id: str | None

    @property
    def pieces(self) -> tuple[str, ...]:
        middle = len(self.arguments) // 2
        return self.arguments[:middle], self.arguments[middle:]


class Tokens(Struct, frozen=True):
    input: int
    output: int
    cache_read: int
    cache_write: int
    reasoning: int

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output


class Stop(Struct, frozen=True):
    reason: StopKind


class Stall(Struct, frozen=True):
    until: threading.Event | None
    before_headers: bool


class Cut(Struct, frozen=True):
    clean: bool
    before_headers: bool


class Fail(Struct, frozen=True):
    kind: ErrorKind
    message: str | None
    headers: Mapping[str, str]


class FailInStream(Struct, frozen=True):
    kind: ErrorKind
    message: str | None


class Respond(Struct, frozen=True):
    status: int
    body: bytes
    headers: Mapping[str, str]


Block = Say | Think | Call
Step = Block | Tokens | Stop | Stall | Cut | Fail | FailInStream | Respond


def say(*pieces: str) -> Say:
    """A text block, with one delta for each piece."""
    return Say(pieces)


def think(*pieces: str, signed: bool = True, redacted: bool = False) -> Think:
    """A thinking block, signed where the protocol signs. With `redacted`, give no pieces."""
    return Think(pieces, signed, redacted)


def call(name: str, arguments: JsonObject | str | None = None, *, id: str | None = None) -> Call:
    """A tool call. Arguments given as a string are sent as they are, so they may be cut off or invalid."""
    return Call(name, arguments if isinstance(arguments, str) else json.dumps(arguments or {}), id)


def usage(input: int = 0, output: int = 0, *, cache_read: int = 0, cache_write: int = 0, reasoning: int = 0) -> Tokens:
    """The counts to report, meant as in `pi_ai.Usage`. Without this step, four characters count as a token."""
    return Tokens(input, output, cache_read, cache_write, reasoning)


def stop(reason: StopKind) -> Stop:
    """Why the reply ends. Without this step: `toolUse` if it has a call, else `stop`."""
    return Stop(reason)


def stall(until: threading.Event | None = None, *, before_headers: bool = False) -> Stall:
    """Go silent, with the block before still open, until the event is set or the client hangs up."""
    return Stall(until, before_headers)


def cut(*, clean: bool = False, before_headers: bool = False) -> Cut:
    """Drop the connection. With `clean`, end the HTTP body properly, but without the protocol's last event."""
    return Cut(clean, before_headers)


def fail(kind: ErrorKind, message: str | None = None, *, headers: Mapping[str, str] | None = None) -> Fail:
    """Answer with the protocol's HTTP error of this kind, in the provider's usual words unless others are given."""
    return Fail(kind, message, headers or {})


def fail_in_stream(kind: ErrorKind = "overloaded", message: str | None = None) -> FailInStream:
    """End the stream with the protocol's error event."""
    return FailInStream(kind, message)


def respond(status: int, body: bytes | str = b"", headers: Mapping[str, str] | None = None) -> Respond:
    """Answer with exactly this, as a gateway might: a redirect, an HTML page."""
    return Respond(status, body.encode() if isinstance(body, str) else body, headers or {})
