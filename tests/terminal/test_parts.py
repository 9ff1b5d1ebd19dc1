"""The pure parts: keys, wrapping, markdown, editing and colours."""

import json
import re

import pytest
from hypothesis import given, settings, strategies as st

from pi_agent.modes.terminal.device.keymap import ACTIONS, Keymap, key_name
from pi_agent.modes.terminal.device.keys import split
from pi_agent.modes.terminal.editing.field import Field
from pi_agent.modes.terminal.view.canvas import Canvas, cells, word_wrapped
from pi_agent.modes.terminal.view.markdown import MarkdownStream, render_markdown
from pi_agent.modes.terminal.view.theme import Theme, read_themes
from tests.terminal.window import DOWN, UP, ctrl, pasted

THEME = Theme()
PIECES = [
    "word ",
    "東京",
    "\n",
    "\n\n",
    "```",
    "```py\n",
    "- ",
    "1. ",
    "  ",
    "**",
    "`",
    "|a|b|\n",
    "|-|-|\n",
    "> ",
    "# ",
]
PIECES += ["[a](b)", "![i](j)", "\x1b[2J", "\x1b", "\r\n", "\t", '"""', "&#13;", "long " * 300]
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def plain(rows):
    return [re.sub(r"\x1b\[[\d;]*m", "", row) for row in rows]


def rows_of(parts, width):
    return [row for part in parts for row in part.rows(Canvas(THEME, width))]


def rendered(text, width=40):
    return plain(render_markdown(Canvas(THEME, width), text))[1:]


@pytest.mark.parametrize(
    ("sent", "name"),
    {
        "\r": "enter",
        "\n": "ctrl+j",
        "\x1b\r": "alt+enter",
        "\x1b[13;3u": "alt+enter",
        "\x1b[27;2;13~": "shift+enter",
        "\x1b[27;6;80~": "ctrl+shift+p",
        "\x1b[99;133u": "ctrl+c",  # With Num Lock on.
        "\x1b[57414u": "enter",  # On the keypad.
        "\x1b\x1b[A": "alt+up",
        "\x1bOP": "f1",
        "\x1b[3;2~": "shift+delete",
        "\x1f": "ctrl+-",
        "\x1b\x1d": "ctrl+alt+]",
        "L": "shift+l",
        "\x1b[?1;2c": "",
    }.items(),
)
def test_each_way_of_sending_a_key_gives_its_name(sent, name):
    assert [key.name for key in split(sent, final=True)[0]] == [name]


SENT = ["a", "é", "\x1b[1;5C", "\x1b[13;2u", "\x1bOA", "\x1b]11;x\x1b\\", "\x1bb", pasted("a\r\x1b[A")]


@given(st.lists(st.sampled_from(SENT)).map("".join))
def test_keys_are_the_same_when_they_come_a_character_at_a_time(sent):
    keys, rest = [], ""
    for character in sent:
        found, rest = split(rest + character, final=False)
        keys += found
    assert (keys, rest) == split(sent, final=True)


def test_every_default_key_is_in_its_one_spelling():
    assert all(key_name(key) == key for keys, _ in ACTIONS.values() for key in keys.split())


@given(st.text("ab 東\u0301", max_size=60), st.integers(2, 20))
def test_wrapping_loses_nothing_and_fits(line, width):
    pieces = list(word_wrapped(line, width))
    assert "".join(pieces) == line and all(cells(piece.removesuffix(" ")) <= width for piece in pieces)


@settings(max_examples=80)
@given(markdown, st.integers(1, 40), st.integers(20, 100))
def test_markdown_is_the_same_however_it_is_split_and_is_safe_and_fits(text, size, width):
    stream, parts = MarkdownStream(), []
    for start in range(0, len(text), size):
        parts += stream.feed(text[start : start + size], width)
    shown = plain(rows_of(parts + stream.peek(), width))
    assert rows_of(parts + stream.finish(), width) == render_markdown(Canvas(THEME, width), text)
    assert all(row.isprintable() and cells(row) <= width for row in shown)


@pytest.mark.parametrize(
    ("start", "unit"),
    [("", "word "), ("", "a **b** "), ("", "line\n"), ("", "x"), ("```py\n", "x = 1\n"), ('```py\n"""\n', "x\n"),
     ("- a\n", "  - x\n"), ("|a|\n|-|\n", "|x|\n")],
)  # fmt: skip
def test_what_is_open_stays_small_and_nothing_is_lost(start, unit):
    stream, letter = MarkdownStream(), re.findall(r"\w", unit)[0]
    count = 3000 // len(unit) + 300
    parts = stream.feed(start + unit * count, 80)
    assert len(rows_of(stream.peek(), 80)) < 100
    assert "".join(plain(rows_of(parts + stream.finish(), 80))).count(letter) == count


def test_a_long_paragraph_has_no_ragged_row_where_it_was_split():
    rows = rendered("word " * 1000)
    assert set(rows) == {"word word word word word word word word"}


def test_code_in_a_list_and_a_string_across_many_lines_are_kept_whole():
    assert rendered("1. Run:\n   ```sh\n   make\n     all\n   ```\n   Then wait.\n2. Go") == [
        " 1 Run:", "", "     make", "       all", "", "   Then wait.", " 2 Go",
    ]  # fmt: skip
    rows = render_markdown(Canvas(THEME, 40), '```python\nx = """\n' + "if\n" * 30 + '"""\nif\n```')
    assert {row.strip() for row in rows[2:32]} == {THEME.paint("syntaxString", "if")}
    assert THEME.paint("syntaxKeyword", "if") in rows[-1]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (f"one two{ctrl('a')}x{ctrl('e')}y", "xone twoy"),
        ("one two\x1bbx\x1bfy", "one xtwoy"),
        (f"one two three{ctrl('w') * 2}{ctrl('a')}{ctrl('y')}", "two threeone "),
        (f"a{ctrl('u')}b{ctrl('u')}{ctrl('y')}\x1by", "a"),
        (f"one two{ctrl('a')}\x1bd{ctrl('d')}", "two"),
        (f"one two{ctrl('_')}", "one"),
        (f"a\nb{UP}{ctrl('k')}", "ab"),
        (f"abc{ctrl('a')}{ctrl(']')}c-", "ab-c"),
        (f"東京\nabcd{ctrl('b') * 2}{UP}x{DOWN}y", "東x京\nabcyd"),
        (f"{'word ' * 20}{UP}X", f"{'word ' * 4}X{'word ' * 16}"),
    ],
)
def test_editing_keys(typed, text):
    field, keymap = Field(multiline=True), Keymap()
    for key in split(typed, final=True)[0]:
        field.handle(key, keymap)
    assert field.text == text


@pytest.mark.parametrize(
    ("written", "color"),
    {
        "#0af": "#00aaff",
        39: 39,
        "": "",
        "first": 4,
        "oklch(62.8% 0.2577 29.23)": "#ff0000",
        # As Pi 1.11 shows them.
        "okhsl(295 50% 67%)": "#a798d7",
        "okhsl(83 88% 67%)": "#cd9a22",
        "okhsl(229 8% 47%)": "#677176",
    }.items(),
)
def test_each_form_of_colour(tmp_path, written, color):
    path = tmp_path / "t.json"
    path.write_text(json.dumps({"name": "t", "vars": {"first": "second", "second": 4}, "colors": {"accent": written}}))
    assert read_themes([path])[0]["t"].colors["accent"] == color


@pytest.mark.parametrize("written", ["loop", "missing", 256, True, None, "okhsl(1 200% 5%)", "#12"])
def test_a_bad_colour_is_named(tmp_path, written):
    path = tmp_path / "t.json"
    path.write_text(json.dumps({"name": "t", "vars": {"loop": "loop"}, "colors": {"accent": written}}))
    themes, [problem] = read_themes([path])
    assert "t" not in themes and f"{path}: colors.accent" in problem


def test_a_table_with_too_many_columns_for_the_window_loses_no_cell():
    cells_of = [[f"{row}{n}" for n in range(12)] for row in "hab"]
    lines = ["|".join(row) for row in (cells_of[0], "-" * 12, *cells_of[1:])]
    assert {"h0: a0", "h11: b11"} <= set(rendered("\n".join(lines)))
