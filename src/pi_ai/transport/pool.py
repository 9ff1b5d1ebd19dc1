"""The httpx transport under our own clients.

httpx's default costs four times the CPU per streamed chunk, a third more start-up time, and scans its whole pool on
every request, which makes hundreds of parallel streams quadratic. This one serves a single event loop, over direct
connections only.
"""

import asyncio
import functools
import os
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable

import httpx

from pi_ai.failure import Failure, FailureError
from pi_ai.loopback import is_loopback
from pi_ai.transport.connection import Connection

_Origin = tuple[str, str, int]
_MAX_IDLE_S = 30.0  # Routers drop quiet connections without a word, and a request sent into one would hang.
_MAX_IDLE_PER_ORIGIN = 100


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Honours `SSL_CERT_FILE` and `SSL_CERT_DIR`. Loading the certificates takes 40 ms, so it is done once, late."""
    return httpx.create_ssl_context()


class _Body(httpx.AsyncByteStream):
    def __init__(self, connection: Connection, timeout_s: float | None, release: Callable[[], None]) -> None:
        self._connection, self._timeout_s, self._release = connection, timeout_s, release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    def __anext__(self) -> Awaitable[bytes]:
        return self._connection.next_chunk(self._timeout_s)

    async def aclose(self) -> None:
        self._release()
        if not self._connection.reusable:
            await asyncio.shield(self._connection.closed)


def refuse_in_tests(host: str) -> None:
    if os.environ.get("PI_LOOPBACK_ONLY") and not is_loopback(host):  # Set by the pytest plugin.
        message = f"Tests do not reach {host}. Mark the test with @pytest.mark.cassette or @pytest.mark.live_model."
        raise FailureError(Failure(kind="network", message=message, should_retry=False))


class Pool(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._idle: dict[_Origin, list[tuple[Connection, float]]] = {}
        self._open: set[Connection] = set()
        self._stock: httpx.AsyncHTTPTransport | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if _stock_transport_is_patched():
            self._stock = self._stock or httpx.AsyncHTTPTransport(verify=tls_context())
            return await self._stock.handle_async_request(request)
        url = request.url
        if url.scheme not in ("http", "https") or not url.host:
            raise httpx.UnsupportedProtocol("the URL must start with http:// or https:// and name a host")
        origin = (url.scheme, url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80))
        timeouts = request.extensions.get("timeout", {})
        connection = self._take(origin)
        if trace := request.extensions.get("trace"):  # httpcore's names, so one listener serves both transports.
            await trace("http11.send_request_headers.started" if connection else "connection.connect_tcp.started", {})
        connection = connection or await self._connect(origin, timeouts.get("connect"))
        try:
            await connection.exchange(request, timeouts.get("read"))
        except BaseException:
            connection.close()
            raise
        body = _Body(connection, timeouts.get("read"), functools.partial(self._release, origin, connection))
        return httpx.Response(connection.status, headers=connection.headers, stream=body)

    async def aclose(self) -> None:
        for connection in self._open:
            connection.close()
        if self._open:
            await asyncio.wait([connection.closed for connection in self._open])
        if self._stock:
            await self._stock.aclose()

    def _take(self, origin: _Origin) -> Connection | None:
        idle = self._idle.get(origin)
        while idle:
            connection, since_s = idle.pop()
            if connection.reusable and time.monotonic() - since_s < _MAX_IDLE_S:
                return connection
            connection.close()
        return None

    def _release(self, origin: _Origin, connection: Connection) -> None:
        idle = self._idle.setdefault(origin, [])
        if connection.reusable and len(idle) < _MAX_IDLE_PER_ORIGIN:
            idle.append((connection, time.monotonic()))
        else:
            connection.close()

    async def _connect(self, origin: _Origin, timeout_s: float | None) -> Connection:
        scheme, host, port = origin
        refuse_in_tests(host)
        racing_s = None if host.replace(".", "").isdigit() else 0.25  # A name may have a dead IPv6 address.
        try:
            async with asyncio.timeout(timeout_s):
                _, connection = await asyncio.get_running_loop().create_connection(
                    Connection,
                    host,
                    port,
                    ssl=tls_context() if scheme == "https" else None,
                    happy_eyeballs_delay=racing_s,
                )
        except TimeoutError:
            raise httpx.ConnectTimeout("the connection timed out") from None
        except (OSError, OverflowError, UnicodeError) as error:
            raise httpx.ConnectError(str(error)) from error
        self._open.add(connection)
        connection.closed.add_done_callback(lambda _: self._open.discard(connection))
        return connection


def _stock_transport_is_patched() -> bool:
    """vcrpy, pytest-httpx and tracing libraries work by replacing this method. They must still see our calls."""
    method = vars(httpx.AsyncHTTPTransport)["handle_async_request"]
    return hasattr(method, "__wrapped__") or getattr(method, "__module__", "") != "httpx._transports.default"
