"""Server-sent events. Only CR, LF and CRLF end a line, so the work is done on bytes."""

from codecs import BOM_UTF8

from pi_ai import jsonio
from pi_ai.framing import check_event_size

_FIELDS = (b"data", b"event", b"error", b"id", b"retry", b"")
_BYTES_PER_LINE = 48  # What holding one costs, which for a flood of tiny lines is most of the memory.


class SseFramer:
    """Gives the data of each event. A body with no events, such as plain JSON or a page, is one payload at the end.

    Payloads say what they are, so event names are dropped. The exception is an error that only the framing marks as
    one: it is given as `{"error": ...}`.
    """

    def __init__(self) -> None:
        self._partial_line = bytearray()
        self._after_cr = False
        self._at_start = True
        self._data: list[bytes] = []
        self._is_error = False
        self._other_lines: list[bytes] = []
        self._held_bytes = 0
        self._had_event = False

    def feed(self, chunk: bytes) -> list[bytes]:
        payloads: list[bytes] = []
        data = self._data
        for line in self._whole_lines(chunk):
            if line.startswith(b"data: "):
                data.append(line[6:])
                self._held_bytes += len(line)
            elif line:
                self._read_field(line)
            elif data:
                payloads.append(self._dispatch())
            else:
                self._is_error = False
        held_lines = len(data) + len(self._other_lines)
        check_event_size(self._held_bytes + len(self._partial_line) + held_lines * _BYTES_PER_LINE)
        return payloads

    def flush(self) -> list[bytes]:
        payloads = self.feed(b"\r\r")  # Some servers leave out the blank line after their last event.
        return payloads if self._had_event or not self._other_lines else [b"\n".join(self._other_lines)]

    def _whole_lines(self, chunk: bytes) -> list[bytes]:
        if not chunk:
            return []
        if chunk[-1:] == b"\n" and not (self._partial_line or self._after_cr or self._at_start):  # As most chunks are.
            return chunk.splitlines()
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if not end:
            self._partial_line += chunk
            return []
        whole = bytes(self._partial_line) + chunk[:end]
        self._partial_line[:] = chunk[end:]
        if self._at_start:
            self._at_start, whole = False, whole.removeprefix(BOM_UTF8)
        return whole.splitlines()

    def _read_field(self, line: bytes) -> None:
        name, _, value = line.partition(b":")
        if name == b"event":
            self._is_error = value.strip() == b"error"
        elif name in (b"data", b"error"):  # Older llama.cpp servers report a failure in a field of their own.
            self._is_error |= name == b"error"
            self._data.append(value.removeprefix(b" "))
            self._held_bytes += len(line)
        elif name not in _FIELDS and not self._had_event:
            self._other_lines.append(line)
            self._held_bytes += len(line)

    def _dispatch(self) -> bytes:
        payload = b"\n".join(self._data)
        if self._is_error and b'"error"' not in payload:
            payload = jsonio.dumps({"error": payload.decode(errors="replace")})
        self._data.clear()
        self._is_error, self._held_bytes, self._had_event = False, 0, True
        return payload
