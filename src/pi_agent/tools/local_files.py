"""Files on this machine.

An existing file is rewritten in place. A rename would give it a new inode, and so part it from its hard links, owner,
extended attributes and bind mounts, and would fail in a read-only folder.
"""

import asyncio
import errno
import os
import stat
from collections.abc import AsyncGenerator
from contextlib import suppress
from io import FileIO
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from pi_agent.tools.temp_files import save_private

if TYPE_CHECKING:
    from pi_agent.tools.config import FileKind

_CHUNK_BYTES = 1 << 18


class LocalFiles:
    async def kind(self, path: Path) -> "FileKind":
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            return "other" if path.is_symlink() else "missing"
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"

    async def read(self, path: Path) -> AsyncGenerator[bytes, None]:
        # Handing a chunk to a thread would cost more than reading it.
        with open_regular(path, "r") as file:
            while chunk := os.read(file.fileno(), _CHUNK_BYTES):
                yield chunk
                if len(chunk) == _CHUNK_BYTES:
                    await asyncio.sleep(0)

    async def write(self, path: Path, data: bytes) -> None:
        await asyncio.to_thread(_write, path, data)

    async def names(self, path: Path) -> list[str]:
        return await asyncio.to_thread(_names, path)


def open_regular(path: Path, mode: str) -> FileIO:
    """Open a file, but nothing that could block or never end."""
    kind = path.stat().st_mode
    if stat.S_ISDIR(kind):
        raise OSError(errno.EISDIR, "It is a directory, not a file")
    if not stat.S_ISREG(kind):
        raise OSError(errno.EINVAL, "It is a pipe, socket or device, not a regular file")
    # Some files under /proc pass for regular and still wait for data.
    return FileIO(path, mode, opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0)))


def _names(path: Path) -> list[str]:
    with os.scandir(path) as entries:
        # Unlike the entry's own method, `isdir` does not raise on a link that loops.
        return [entry.name + "/" * os.path.isdir(entry) for entry in entries]  # noqa: PTH112


def _write(path: Path, data: bytes) -> None:
    try:
        file = open_regular(path, "r+")
    except FileNotFoundError:
        _create(Path(os.path.realpath(path)), data)  # A dangling link gets its target.
    else:
        with file:
            _overwrite(path, file, data)


def _create(path: Path, data: bytes) -> None:
    new_folders = list(takewhile(lambda folder: not folder.exists(), path.parents))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileIO(path, "x") as file:
            try:
                _put(file, 0, data)
            except OSError:
                path.unlink()
                raise
    except OSError:
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()
        raise


def _overwrite(path: Path, file: FileIO, data: bytes) -> None:
    before = os.fstat(file.fileno())
    old = file.read(len(data))  # The bytes past these stay until nothing more can fail.
    spare = None
    with suppress(OSError):  # If we are killed half-way, this copy is what is left of them.
        spare = save_private(old, "overwritten", f"-{path.name[-40:]}")
    try:
        _put(file, len(old), data[len(old) :])  # Growing first meets a full disk while the old bytes are untouched.
        _put(file, 0, data[: len(old)])
        os.fsync(file.fileno())  # Network file systems report a full disk only now.
        file.truncate(len(data))
    except OSError as error:
        try:
            file.truncate(before.st_size)
            _restore(file, old)
        except OSError:
            kept, spare = spare, None
            where = f"its first {len(old)} bytes are saved in {kept}" if kept else "no copy could be saved"
            raise OSError(error.errno, f"{error.strerror}. The file is now damaged, and {where}") from None
        with suppress(OSError):
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        raise
    finally:
        if spare:
            spare.unlink(missing_ok=True)
        if before.st_mode & (stat.S_ISUID | stat.S_ISGID):  # The kernel clears these bits on a write.
            with suppress(PermissionError):
                path.chmod(stat.S_IMODE(before.st_mode))


def _restore(file: FileIO, old: bytes) -> None:
    try:
        _put(file, 0, old)
    except OSError:
        # A limit on file size stops this write where it stopped the first one, and by then all is put back.
        file.seek(0)
        if file.read(len(old)) != old:
            raise


def _put(file: FileIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(file.fileno(), rest) :]
