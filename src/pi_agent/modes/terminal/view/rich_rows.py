"""Markdown, and whatever else rich can print, as rows. It is imported only for text that needs it."""

import io
from collections.abc import Iterable
from functools import lru_cache
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import box, markdown
from rich.color import ColorSystem
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.theme import Theme as RichTheme

from pi_agent.modes.terminal.view.canvas import Canvas, clean
from pi_agent.modes.terminal.view.theme import Theme, has_true_color

_RULE_COLUMNS = 40
_LEAST_COLUMN = 10
"""With its borders."""
_STYLES = {
    "markdown.code": "mdCode",
    "markdown.code_block": "mdCodeBlock",
    "markdown.block_quote": "mdQuote",
    "markdown.hr": "mdHr",
    "markdown.item.bullet": "mdListBullet",
    "markdown.item.number": "mdListBullet",
    "markdown.list": "",
    "markdown.link": "mdLink",
    "markdown.link_url": "mdLinkUrl",
    "markdown.table.border": "borderMuted",
    "markdown.table.header": "bold",
    "markdown.h1": "mdHeading bold underline",
    **{f"markdown.h{level}": "mdHeading bold" for level in range(2, 7)},
}
# rich drops HTML, which would lose the <T> of a type. A reference's target may lie in a block that is yet to come.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable("reference")


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text  # At the left edge, not centred.


class _Code(markdown.CodeBlock):
    """Indented or quoted code. A fence is drawn by `MarkdownStream`."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("\n".join(f"  {line}" for line in self.text.plain.splitlines()), "markdown.code_block")


class _Rule(markdown.HorizontalRule):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("─" * min(options.max_width, _RULE_COLUMNS), "markdown.hr")


class _Table(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        heads = [cell.content for cell in self.header.row.cells] if self.header and self.header.row else []
        rows = [[cell.content for cell in row.cells] for row in self.body.rows] if self.body else []
        if rows and len(heads) * _LEAST_COLUMN > options.max_width:  # Each row becomes a list of names and values.
            for n, row in enumerate(rows):
                yield from [Text()] * bool(n)
                for head, value in zip(heads, row, strict=True):
                    yield Text.assemble((f"{head.plain}: ", "markdown.table.header"), value)
            return
        table = Table(box=box.ROUNDED, border_style="markdown.table.border", header_style="markdown.table.header")
        for head in heads:
            table.add_column(head, overflow="fold")
        for row in rows:
            table.add_row(*row)
        natural = console.measure(table, options=options.update_width(options.max_width + 1)).maximum
        table.show_lines = natural > options.max_width  # Once cells wrap, only lines tell the rows apart.
        yield table


class _Markdown(markdown.Markdown):
    elements: ClassVar = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "hr": _Rule,
        "table_open": _Table,
    }

    def __init__(self, text: str, style: Style) -> None:
        self.style, self.justify, self.code_theme = style, None, ""
        self.hyperlinks = False  # So that a link shows where it leads.
        self.inline_code_lexer = self.inline_code_theme = None  # type: ignore[assignment]
        self.parsed = _PARSER.parse(text)
        for block in self.parsed:
            block.children = block.children and [_adapted(token) for token in block.children]


def _adapted(token: Token) -> Token:
    match token:
        case Token(type="softbreak"):  # Models mean their line breaks.
            return token.copy(type="hardbreak")
        case Token(markup="autolink"):  # Its text is its target, which would be shown twice.
            return Token("text", "", 0)
        case Token(type="image"):
            return Token("text", "", 0, content=f"[image: {token.content}] ({token.attrs['src']})")
    return token


def markdown_rows(canvas: Canvas, text: str, style: str) -> list[str]:
    rows = rich_rows(canvas, _Markdown(text, _rich_style(canvas.theme, style)))
    return rows[1:] if rows[:1] == [""] else rows  # rich opens a list or a table with an empty row.


def rich_rows(canvas: Canvas, renderable: RenderableType) -> list[str]:
    console = _console(canvas.theme)
    lines = console.render_lines(renderable, console.options.update_width(canvas.width), pad=False)
    return [_row(line, canvas.theme) for line in lines]


def _row(segments: Iterable[Segment], theme: Theme) -> str:
    system = ColorSystem.TRUECOLOR if has_true_color() else ColorSystem.EIGHT_BIT
    parts = []
    for text, style, control in Segment.simplify(Segment.strip_links(segments)):
        if not control:
            shown = style.without_color if style and theme.colorless else style
            parts.append(shown.render(clean(text), color_system=system) if shown else clean(text))
    return "".join(parts).rstrip(" ")


@lru_cache(maxsize=1)
def _console(theme: Theme) -> Console:
    styles = RichTheme({name: _rich_style(theme, style) for name, style in _STYLES.items()})
    return Console(file=io.StringIO(), theme=styles, markup=False, emoji=False, highlight=False, width=80, height=24)


def _rich_style(theme: Theme, style: str) -> Style:
    words = (theme.colors.get(word, word) for word in style.split())
    named = (f"color({word})" if isinstance(word, int) else "dim" if word == "faint" else word for word in words)
    return Style.parse(" ".join(named).strip())
