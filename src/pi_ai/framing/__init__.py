"""Bytes in, payloads out. A framer gives the same payloads however the bytes were split."""

from typing import Protocol

MAX_EVENT_BYTES = 64 << 20


class Framer(Protocol):
    def feed(self, chunk: bytes) -> list[bytes]:
        """The payloads that `chunk` completes. Raises `FailureError` for damage, or past `MAX_EVENT_BYTES`."""

    def flush(self) -> list[bytes]:
        """What is left once the body has ended cleanly."""
