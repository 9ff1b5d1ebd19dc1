"""The loopback server, in a process of its own. It serves `/<plan>/<api>/...`, one HTTP chunk for each event."""

import asyncio
import functools
import multiprocessing
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trustme

from benchmarks.replies import MARK, Plan, render
from pi_ai.testing.scripted.dialects import DIALECTS

_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: %s\r\ntransfer-encoding: chunked\r\n\r\n"
_REFUSAL = b"HTTP/1.1 400 Bad Request\r\ncontent-length: %d\r\n\r\n%s"


@contextmanager
def serving(ca_file: Path) -> Iterator[dict[str, str]]:
    """Gives the origin for `http` and for `https`. `ca_file` gets the authority that signed for the second."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with socket.create_server(("127.0.0.1", 0)) as plain, socket.create_server(("127.0.0.1", 0)) as secure:
        sockets = {"http": plain, "https": secure}
        process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_serve(plain, secure, tls)))
        process.start()
        try:
            yield {scheme: f"{scheme}://127.0.0.1:{each.getsockname()[1]}" for scheme, each in sockets.items()}
        finally:
            process.kill()
            process.join()


async def _serve(plain: socket.socket, secure: socket.socket, tls: ssl.SSLContext) -> None:
    start = functools.partial(asyncio.start_server, _converse, backlog=4096, limit=1 << 24)
    async with await start(sock=plain) as server, await start(sock=secure, ssl=tls):
        await server.serve_forever()


async def _converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"(?i)content-length: *(\d+)", head)
            body = await reader.readexactly(int(length[1]) if length else 0)
            try:
                _, segment, api, *_ = head.split()[1].decode().split("/")
                plan = Plan.from_segment(segment)
                await _play(writer, _response(plan, api, body.count(MARK.encode())), plan.pause_ms)
            except ValueError as error:
                writer.write(_REFUSAL % (len(str(error)), str(error).encode()))
    writer.close()


@functools.lru_cache(maxsize=256)
def _response(plan: Plan, api: str, marks: int) -> list[bytes]:
    chunks = [b"%x\r\n%s\r\n" % (len(event), event) for event in render(api, plan.block(marks))]
    pieces = [_HEAD % DIALECTS[api].content_type.encode(), *chunks[:-1], chunks[-1] + b"0\r\n\r\n"]
    return pieces if plan.pause_ms else [b"".join(pieces)]


async def _play(writer: asyncio.StreamWriter, pieces: list[bytes], pause_ms: int) -> None:
    for piece in pieces:
        writer.write(piece)
        await writer.drain()
        await asyncio.sleep(pause_ms / 1000)
