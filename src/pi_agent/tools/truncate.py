"""How much of a tool's output the model is shown."""

from typing import Literal

import msgspec

from pi_ai.jsonio import JsonObject

MAX_LINES = 2000
MAX_BYTES = 50 * 1024


class Truncation(msgspec.Struct, frozen=True, rename="camel"):
    """The part of a text that fits, and how it compares with the whole. Pi stores this in `details.truncation`."""

    content: str
    truncated: bool
    truncated_by: Literal["lines", "bytes"] | None
    total_lines: int
    total_bytes: int
    output_lines: int
    output_bytes: int
    last_line_partial: bool
    """The end was kept, and even the last line did not fit whole."""
    first_line_exceeds_limit: bool
    """The start was kept, and even the first line did not fit whole."""
    max_lines: int
    max_bytes: int

    def to_json(self) -> JsonObject:
        fields: JsonObject = msgspec.to_builtins(self)
        return fields


def truncate_head(text: str, max_lines: int = MAX_LINES, max_bytes: int = MAX_BYTES) -> Truncation:
    """Keep the first whole lines that fit, or the start of the first line if it does not."""
    return _truncate(text, max_lines, max_bytes, from_end=False)


def truncate_tail(text: str, max_lines: int = MAX_LINES, max_bytes: int = MAX_BYTES) -> Truncation:
    """Keep the last whole lines that fit, or the end of the last line if it does not."""
    return _truncate(text, max_lines, max_bytes, from_end=True)


def _truncate(text: str, max_lines: int, max_bytes: int, *, from_end: bool) -> Truncation:
    data = text.encode(errors="replace")
    lines = data.count(b"\n") + (not data.endswith(b"\n") and bool(data))
    if lines <= max_lines and len(data) <= max_bytes:
        return Truncation(text, False, None, lines, len(data), lines, len(data), False, False, max_lines, max_bytes)
    step = -1 if from_end else 1  # The end of a text is the start of its mirror image.
    window = data.removesuffix(b"\n")[::step][: max_bytes + 1]
    pieces = window.split(b"\n")
    whole = pieces[:-1] if len(window) > max_bytes else pieces
    kept = b"\n".join(whole[:max_lines]) if whole else window[:max_bytes]
    content = kept[::step].decode(errors="ignore")  # Drops a character that the cut went through.
    return Truncation(
        content=content,
        truncated=True,
        truncated_by="lines" if len(whole) >= max_lines else "bytes",
        total_lines=lines,
        total_bytes=len(data),
        output_lines=content.count("\n") + 1,
        output_bytes=len(content.encode()),
        last_line_partial=from_end and not whole,
        first_line_exceeds_limit=not from_end and not whole,
        max_lines=max_lines,
        max_bytes=max_bytes,
    )


def format_size(size_bytes: int) -> str:
    if size_bytes < 1 << 10:
        return f"{size_bytes} bytes"
    return f"{size_bytes / (1 << 10):.1f} KB" if size_bytes < 1 << 20 else f"{size_bytes / (1 << 20):.1f} MB"


def with_notes(text: str, *notes: str) -> str:
    """`text`, then each note that is not empty in brackets, which set it apart from the output."""
    bracketed = "\n".join(f"[{note}]" for note in notes if note)
    return "\n\n".join(filter(None, [text.removesuffix("\n"), bracketed])) if bracketed else text
