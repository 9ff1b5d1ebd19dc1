"""AWS's binary event stream: a prelude with two lengths and a CRC, typed headers, a JSON payload, and another CRC."""

import struct
from functools import lru_cache
from zlib import crc32

from pi_ai import jsonio
from pi_ai.failure import Failure, FailureError
from pi_ai.framing import check_event_size

_PRELUDE = struct.Struct(">III")
_CRC_BYTES = 4
_LENGTHS_BYTES = 8  # The part of the prelude that its CRC covers.
_FIXED_VALUE_BYTES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # Types 6 and 7 carry their own length.


class EventStreamFramer:
    """Gives each event as `{"<event type>": payload}` and each exception as `{"error": ...}`.

    A body that is plain JSON or a page is one payload at the end.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> list[bytes]:
        buffer, start = self._buffer, 0
        buffer += chunk
        payloads: list[bytes] = []
        if self._is_text():
            check_event_size(len(buffer))
            return payloads
        try:
            while len(buffer) - start >= _PRELUDE.size:
                size, headers_size, prelude_crc = _PRELUDE.unpack_from(buffer, start)
                if crc32(buffer[start : start + _LENGTHS_BYTES]) != prelude_crc:
                    raise ValueError("a checksum is wrong")
                check_event_size(size)
                if len(buffer) - start < size:
                    break
                payloads.append(_payload(bytes(buffer[start : start + size]), headers_size))
                start += size
        except (ValueError, IndexError) as error:
            # Reported in the stream, not raised, so that the whole frames before the damage are still read.
            payloads.append(_error("network_error", f"The event stream is damaged: {error}."))
        del buffer[:start]
        return payloads

    def flush(self) -> list[bytes]:
        if self._is_text():
            return [bytes(self._buffer)]
        if self._buffer:
            raise FailureError(Failure(kind="network", message="The event stream ended in the middle of a frame."))
        return []

    def _is_text(self) -> bool:
        return self._buffer.startswith((b"{", b"<"))  # As the top byte of a length, either is far past the limit.


def _payload(frame: bytes, headers_size: int) -> bytes:
    body_start = _PRELUDE.size + headers_size
    if body_start + _CRC_BYTES > len(frame):
        raise ValueError("a frame is shorter than its parts")
    if crc32(frame[:-_CRC_BYTES]) != int.from_bytes(frame[-_CRC_BYTES:]):
        raise ValueError("a checksum is wrong")
    headers, body = _headers(frame[_PRELUDE.size : body_start]), frame[body_start:-_CRC_BYTES]
    if code := headers.get(b":exception-type") or headers.get(b":error-code"):
        return _error(code.decode(errors="replace"), headers.get(b":error-message", body).decode(errors="replace"))
    return b'{"%b":%b}' % (headers.get(b":event-type", b""), body or b"{}")


def _error(code: str, message: str) -> bytes:
    return jsonio.dumps({"error": {"code": code, "message": message}})


@lru_cache(maxsize=16)  # Nearly every frame of a reply has the same headers.
def _headers(data: bytes) -> dict[bytes, bytes]:
    headers, at = {}, 0
    while at < len(data):
        name_end = at + 1 + data[at]
        name, at = data[at + 1 : name_end], name_end + 1
        size = _FIXED_VALUE_BYTES.get(data[name_end])
        if size is None:
            size, at = int.from_bytes(data[at : at + 2]), at + 2
        headers[name], at = data[at : at + size], at + size
    return headers
