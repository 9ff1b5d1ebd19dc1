"""One HTTP/1.1 connection: asyncio for the socket, llhttp for the parsing.

All the body bytes that have arrived are handed over together, so a burst of small chunks costs one wake-up, and a
lone chunk is never held back.
"""

import asyncio
import re
from collections.abc import Awaitable
from typing import cast

import httptools
import httpx

_MAX_HEAD_BYTES = 1 << 20
_MAX_UNREAD_BYTES = 1 << 20  # Past this we stop reading, so a slow consumer slows the server down.
_READ_BYTES = 1 << 16  # asyncio asks for 256 KB, which malloc maps and unmaps for every read, however small.
_WRITE_BYTES = 1 << 18  # asyncio copies what the socket does not take at once, so a large body goes in slices.
_UNSAFE_IN_HEADER = re.compile(rb"[\0\r\n]")


async def _within(timeout_s: float, waiter: Awaitable[None]) -> None:
    try:
        async with asyncio.timeout(timeout_s):
            await waiter
    except TimeoutError:
        raise httpx.ReadTimeout("the server went silent") from None


class Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.closed = self._loop.create_future()
        self._waiter: asyncio.Future[None] | None = None
        self._error: httpx.TransportError | None = None
        self._body: list[bytes] = []
        self.on_body = self._body.append  # Called for each HTTP chunk, so it is not a method of ours.
        self._unread_bytes = 0
        self._unsent = memoryview(b"")
        self._may_write = True
        self._complete = True
        self._keep_alive = True
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self._parser = httptools.HttpResponseParser(self)  # It looks up the callbacks now.

    @property
    def reusable(self) -> bool:
        return self._complete and self._keep_alive and not self._unsent and not self._socket.is_closing()

    async def exchange(self, request: httpx.Request, timeout_s: float | None) -> None:
        """Send the request, and wait for the status and the headers."""
        for name, value in request.headers.raw:
            if _UNSAFE_IN_HEADER.search(name + value):
                raise httpx.LocalProtocolError(f"the header {name.decode()!r} holds a line break")
        head = [b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
        head += [b"%s: %s" % pair for pair in request.headers.raw]
        self._complete, self.status, self.headers = False, 0, []
        self._body.clear()
        self._make_room()
        self._unsent = memoryview(await request.aread())
        self._write_slice(b"\r\n".join([*head, b"", b""]))
        self._write_rest()
        while not self.status:
            await self._wait(timeout_s)

    async def next_chunk(self, timeout_s: float | None) -> bytes:
        """The body bytes that have arrived, waiting for some if need be. Raises `StopAsyncIteration` at the end."""
        while not self._body:
            if self._complete:
                raise StopAsyncIteration
            await self._wait(timeout_s)
        data = b"".join(self._body)
        self._body.clear()
        self._make_room()
        return data

    def close(self) -> None:
        self._socket.abort()

    def _write_slice(self, prefix: bytes = b"") -> None:
        data, self._unsent = prefix + self._unsent[:_WRITE_BYTES], self._unsent[_WRITE_BYTES:] or memoryview(b"")
        self._socket.write(data)

    def _write_rest(self) -> None:
        while self._unsent and self._may_write and not self._socket.is_closing():
            self._write_slice()

    def _wait(self, timeout_s: float | None) -> Awaitable[None]:
        if self._error:
            raise self._error
        if self.status and self._unread_bytes:  # Chunk headers and trailers, with no body among them.
            self._make_room()
        self._waiter = self._loop.create_future()
        return self._waiter if timeout_s is None else _within(timeout_s, self._waiter)  # A driver keeps its own time.

    def _make_room(self) -> None:
        if self._unread_bytes > _MAX_UNREAD_BYTES:
            self._socket.resume_reading()
        self._unread_bytes = 0

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _break_off(self, reason: str) -> None:
        self._error = self._error or httpx.RemoteProtocolError(reason)
        self.close()

    # Called by asyncio.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        if hasattr(transport, "max_size"):
            transport.max_size = _READ_BYTES

    def pause_writing(self) -> None:
        self._may_write = False

    def resume_writing(self) -> None:
        self._may_write = True
        self._write_rest()

    def data_received(self, data: bytes) -> None:
        if self._complete:  # Nobody asked, so this cannot be the start of the next reply.
            return self.close()
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self._break_off(f"the reply is not valid HTTP ({error})")
        self._unread_bytes += len(data)
        if not self.status and self._unread_bytes > _MAX_HEAD_BYTES:
            self._break_off("the reply's headers are larger than 1 MB")
        elif self._unread_bytes > _MAX_UNREAD_BYTES:
            self._socket.pause_reading()
        return self._wake()

    def connection_lost(self, exc: Exception | None) -> None:
        names = {name.lower() for name, _ in self.headers}
        if self.status and not exc and not self._error and not names & {b"content-length", b"transfer-encoding"}:
            self._complete = True  # With no length given, closing is how a server ends the body.
        self._error = self._error or httpx.ReadError(str(exc or "the server closed the connection"))
        self.closed.set_result(None)
        self._wake()

    # Called by the parser.

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # Trailers come this way too.
            self.headers.append((name, value))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self.status = status
        else:
            self.headers = []

    def on_message_complete(self) -> None:
        self._complete = self.status >= 200
        self._keep_alive = self._parser.should_keep_alive()
