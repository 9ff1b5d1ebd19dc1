"""Versions 1 and 2 of the format, as version 3. A line that needs no change, or cannot be read, keeps its bytes."""

from collections.abc import Iterable

from pi_agent.session.header import VERSION
from pi_ai import jsonio
from pi_ai.jsonio import JsonObject


def upgraded(header: JsonObject, lines: Iterable[bytes], version: int) -> bytes:
    """The whole file, from its header and the lines after it."""
    out = [jsonio.dumps(header | {"version": VERSION})]
    parent_id = None
    for index, line in enumerate(filter(None, map(bytes.strip, lines)), 1):
        try:
            stored = jsonio.loads(line)
        except ValueError:
            stored = None
        if not isinstance(stored, dict):
            out.append(line)
            continue
        entry = _with_custom_role(stored)
        if version == 1:
            entry = _linked(entry, index, parent_id)
            parent_id = entry["id"]
        out.append(line if entry is stored else jsonio.dumps(entry))
    return b"\n".join([*out, b""])


def _id_at(index: int) -> str:
    """Ids come from positions, so every reader of an old file agrees on them."""
    return f"{index:08x}"


def _linked(entry: JsonObject, index: int, parent_id: str | None) -> JsonObject:
    """Version 1 is a list: entries have no ids, and a compaction points at a position, counting the header as 0."""
    links = {"type": entry.get("type"), "id": _id_at(index), "parentId": parent_id}
    entry = links | entry | links
    if entry["type"] == "compaction" and isinstance(entry.get("firstKeptEntryIndex"), int):
        entry["firstKeptEntryId"] = _id_at(max(entry.pop("firstKeptEntryIndex"), 1))
    return entry


def _with_custom_role(entry: JsonObject) -> JsonObject:
    match entry:
        case {"type": "message", "message": {"role": "hookMessage"} as message}:
            return entry | {"message": {**message, "role": "custom"}}
    return entry
