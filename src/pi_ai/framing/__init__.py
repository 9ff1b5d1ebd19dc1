"""Bytes in, payloads out. A framer gives the same payloads however the bytes were split."""

from typing import Protocol

from pi_ai.failure import Failure, FailureError

MAX_EVENT_BYTES = 64 << 20


class Framer(Protocol):
    def feed(self, chunk: bytes) -> list[bytes]:
        """The payloads that `chunk` completes. Raises `FailureError` for damage, or past `MAX_EVENT_BYTES`."""

    def flush(self) -> list[bytes]:
        """What is left once the body has ended cleanly."""


def check_event_size(size_bytes: int) -> None:
    if size_bytes > MAX_EVENT_BYTES:
        message = f"The reply has an event larger than the limit of {MAX_EVENT_BYTES >> 20} MB."
        raise FailureError(Failure(kind="provider", message=message))
