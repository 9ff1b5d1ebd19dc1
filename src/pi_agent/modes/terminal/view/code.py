"""Source code in the theme's colours."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import (
    Comment,
    Generic,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    _TokenType,
    is_token_subtype,
)
from pygments.util import ClassNotFound

from pi_agent.modes.terminal.view.canvas import Span

_MAX_LEXED_CHARS = 10_000  # Some lexers are quadratic on a very long line.
_LOADER = ThreadPoolExecutor(1)
_ROLES = {
    Comment: "syntaxComment",
    Keyword.Type: "syntaxType",
    Keyword: "syntaxKeyword",
    Operator.Word: "syntaxKeyword",
    Name.Tag: "syntaxKeyword",
    Name.Class: "syntaxType",
    Name.Builtin: "syntaxType",
    Name.Function: "syntaxFunction",
    Name.Decorator: "syntaxFunction",
    Name: "syntaxVariable",
    String: "syntaxString",
    Number: "syntaxNumber",
    Operator: "syntaxOperator",
    Punctuation: "syntaxPunctuation",
    Generic.Inserted: "toolDiffAdded",
    Generic.Deleted: "toolDiffRemoved",
}


def highlight(code: str, language: str, *, wait: bool) -> tuple[list[list[Span]], int]:
    """The spans of each line; and how many lines can be split off without cutting a string or a comment.

    A language's first use compiles its lexer, which takes several frames. Without `wait`, code is plain until then.
    """
    loading = _load_lexer(language.lower())
    lexer = loading.result() if (wait or loading.done()) and len(code) <= _MAX_LEXED_CHARS else None
    if lexer is None:
        return [[("mdCodeBlock", line)] for line in code.split("\n")], code.count("\n") + 1
    lines: list[list[Span]] = [[]]
    separable = 0
    for _, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
        first, *later = text.split("\n")
        lines[-1].append((_role(kind), first))
        lines += [[(_role(kind), part)] for part in later]
        if later and not is_token_subtype(kind, String) and not is_token_subtype(kind, Comment.Multiline):
            separable = len(lines) - 1
    return lines[: code.count("\n") + 1], separable


@lru_cache(maxsize=64)
def _load_lexer(language: str) -> Future[Lexer | None]:
    return _LOADER.submit(_lexer, language)


def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def _role(kind: _TokenType) -> str:
    return next((role for parent, role in _ROLES.items() if is_token_subtype(kind, parent)), "mdCodeBlock")
