"""The first line of a session file, and the file name that goes with it."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import BinaryIO

from pi_agent.session.entry import iso_now
from pi_ai import jsonio
from pi_ai.errors import PiError
from pi_ai.jsonio import JsonObject
from pi_ai.record import now_ms

VERSION = 3
_MAX_HEADER_BYTES = 1 << 20
_MAX_ID_LENGTH = 200  # With the time before it and a suffix after, it must fit a file name of 255 bytes.


def validate_id(session_id: str) -> str:
    if len(session_id) > _MAX_ID_LENGTH or not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?", session_id):
        raise PiError(
            f'{session_id[:60]!r} cannot be a session id. Use up to {_MAX_ID_LENGTH} letters, digits, ".", "_" and "-",'
            " with a letter or digit first and last."
        )
    return session_id


def _uuid7() -> str:
    """A UUID that sorts by time (RFC 9562), like the original's."""
    time, noise = f"{now_ms():012x}", os.urandom(10).hex()
    return f"{time[:8]}-{time[8:]}-7{noise[:3]}-{8 + int(noise[3], 16) % 4:x}{noise[4:7]}-{noise[7:19]}"


def new_header(cwd: Path | str, session_id: str | None = None, parent: Path | str | None = None) -> JsonObject:
    session_id = _uuid7() if session_id is None else validate_id(session_id)
    header = {"type": "session", "version": VERSION, "id": session_id, "timestamp": iso_now(), "cwd": str(cwd)}
    return header | {"parentSession": str(parent)} if parent else header


def file_name(header: JsonObject) -> str:
    return f"{header['timestamp'].replace(':', '-').replace('.', '-')}_{header['id']}.jsonl"


def id_in_name(path: Path) -> str | None:
    """The session id in a name that `file_name` gave."""
    match = re.fullmatch(r"\d{4}-\d\d-\d\dT[\d-]+Z_(.+)\.jsonl", path.name)
    return match[1] if match else None


def read_header(file: BinaryIO) -> JsonObject | None:
    """Read from the start of a file to just past its header. If it has none, stop before its first line."""
    start = file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
    while (line := file.readline(_MAX_HEADER_BYTES)).isspace():
        pass
    try:
        header = jsonio.loads(line)
    except ValueError:
        header = None
    if isinstance(header, dict) and header.get("type") == "session" and isinstance(header.get("id"), str):
        return header
    file.seek(start)
    return None
