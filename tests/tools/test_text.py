import re

import pytest
from hypothesis import given, strategies as st

from pi_agent.text import printable, visible
from pi_agent.tools.file_text import skip_lines
from pi_agent.tools.output import TextStream
from pi_agent.tools.temp_files import save_private
from pi_agent.tools.truncate import truncate_head, truncate_tail

PIECES = ["\x1b", "[", "]", "0;", "m", "\x07", "\\", "\x9b", "\r", "\n", "\t", "é", "😀", "\0", "P", " ", "\x7f"]
terminal_text = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mred\x1b[0m\tok\r\n", "red\tok\n"),
        ("a\x1b]52;c;c2VjcmV0\x07b", "ab"),
        ("\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("a\x9b2Jb\x1b(Bc\x1bcd\x1bPq#0\x1b\\e", "abcde"),
        ("\x1b]0;never closed\nnext line\x07", "0;never closed\nnext line"),
        ("é 😀 \u2028", "é 😀 \u2028"),
    ],
)
def test_escape_sequences_go_and_text_stays(text, expected):
    assert printable(text) == expected


@given(terminal_text)
def test_no_control_character_survives(text):
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", printable(text) + visible(text))
    assert len(visible(text)) == len(text)


@given(st.lists(st.sampled_from(["\x1b[31m", "\x1b]0;t\x07", "\x1b]8;;\x1b\\", "\r", "\n", "é", "😀", "\0", "m"])))
def test_streamed_output_is_the_same_however_it_is_split(pieces):
    data, stream = "".join(pieces).encode(), TextStream()
    bytewise = "".join(stream.feed(bytes([byte])) for byte in data) + stream.feed(b"", final=True)
    assert bytewise == TextStream().feed(data, final=True)


@given(st.text("aé😀\n"), st.integers(1, 5), st.integers(1, 20))
def test_truncation_keeps_one_end_within_both_limits(text, max_lines, max_bytes):
    head, tail = truncate_head(text, max_lines, max_bytes), truncate_tail(text, max_lines, max_bytes)
    assert text.startswith(head.content)
    assert text.removesuffix("\n").endswith(tail.content) if tail.truncated else tail.content == text
    for cut in (head, tail):
        assert cut.truncated == (len(text.splitlines()) > max_lines or len(text.encode()) > max_bytes)
        assert len(cut.content.encode()) <= max_bytes and len(cut.content.splitlines()) <= max_lines
    if head.truncated and not head.first_line_exceeds_limit:
        assert text[len(head.content)] == "\n"


@given(st.lists(st.integers(0, 300), max_size=8), st.integers(0, 2000))
def test_skipping_lines_agrees_with_splitting(widths, count):
    lines = ["x" * width + "\n" for width in widths] * 150
    assert skip_lines("".join(lines) + "end", count) == len("".join([*lines, "end"][:count]))


def test_saved_files_are_owner_only(bench):
    path = save_private(b"secret", "mcp", ".txt")
    assert (path.parent, path.read_bytes(), path.stat().st_mode & 0o777) == (bench.temp, b"secret", 0o600)
