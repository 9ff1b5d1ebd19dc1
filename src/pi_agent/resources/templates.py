"""Prompt templates: Markdown files that become slash commands with arguments."""

import re
from pathlib import Path

import msgspec

from pi_agent.resources.found import SourceInfo
from pi_agent.resources.markdown import read_document

_DESCRIPTION_CHARS = 60

_PLACEHOLDER = r"""(?x)
    \$ (?P<bare> [0-9]{1,9} | @ | ARGUMENTS )
  | \$\{ (?P<braced> [0-9]{1,9} | @ | ARGUMENTS ) (?: :- (?P<default> [^}]{0,4000}+ ) )? \}
  | \$\{ @ : (?P<start> [0-9]{1,9} ) (?: : (?P<count> [0-9]{1,9} ) )? \}
"""
# A quote opens only at the start of an argument, and only if it closes: `doesn't` and `'tis` are text.
_ARGUMENT = (
    r"""(?sx) (?P<quote>["']) (?P<quoted> (?: \\(?P=quote) | (?!(?P=quote)) . )*+ ) (?P=quote) (?P<tail>\S*) | \S+"""
)


class Template(msgspec.Struct, frozen=True):
    name: str
    description: str
    argument_hint: str | None
    body: str
    source_info: SourceInfo

    def expand(self, arguments: str) -> str:
        """One pass, so that an argument which looks like a placeholder stays as typed."""
        values = _split_arguments(arguments)
        return re.sub(_PLACEHOLDER, lambda placeholder: _substitute(placeholder, values), self.body)


def load_template(info: SourceInfo) -> Template:
    path = Path(info.path)
    document = read_document(path)
    opening = document.body.partition("\n")[0]
    if len(opening) > _DESCRIPTION_CHARS:
        opening = opening[:_DESCRIPTION_CHARS] + "..."
    description = document.fields.get("description") or opening
    return Template("-".join(path.stem.split()), description, document.fields.get("argument-hint"), document.body, info)


def _split_arguments(text: str) -> list[str]:
    return [
        each["quoted"].replace("\\" + each["quote"], each["quote"]) + each["tail"] if each["quote"] else each[0]
        for each in re.finditer(_ARGUMENT, text)
    ]


def _substitute(placeholder: re.Match[str], values: list[str]) -> str:
    if placeholder["start"]:
        rest = values[max(int(placeholder["start"]) - 1, 0) :]
        return " ".join(rest[: int(placeholder["count"])] if placeholder["count"] else rest)
    which = placeholder["bare"] or placeholder["braced"]
    chosen = values[int(which) - 1 : int(which)] if which.isdigit() else values
    return " ".join(chosen) or placeholder["default"] or ""
