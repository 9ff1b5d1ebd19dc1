"""Finding where each edit applies, and fitting its new text to the file.

An edit is looked for in views of the file: first with plain line endings, then also without trailing blanks and
typographic characters. A view keeps the line and column of every character, which is how a match is traced back.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from pi_agent.core.tool import ToolError
from pi_agent.tools.diff import Replacement, align
from pi_agent.tools.file_text import has_mac_endings, skip_lines, split_lines, with_line_feeds

_LOOKALIKES = {
    "'": "[\u2018-\u201b]",
    '"': "[\u201c-\u201f]",
    "-": "[\u2010-\u2015\u2212]",
    " ": "[\u00a0\u2002-\u200a\u202f\u205f\u3000]",
}


def _exact(text: str) -> str:
    return text.replace("\r\n", "\n")


def _loose(text: str) -> str:
    for plain, fancy in _LOOKALIKES.items():
        text = text if text.isascii() else re.sub(fancy, plain, text)
    return re.sub(r"[ \t](?<![ \t]{2})[ \t]*+\n", "\n", _exact(text))  # Tries each run of blanks once.


def find_replacements(name: str, text: str, edits: list[tuple[str, str]]) -> list[Replacement]:
    """One replacement for each edit, in the order of the file. Raises `ToolError` unless each has one clear place."""
    if has_mac_endings(text):
        edits = [(with_line_feeds(old), with_line_feeds(new)) for old, new in edits]
        found = find_replacements(name, with_line_feeds(text), edits)
        return [Replacement(each.start, each.end, each.text.replace("\n", "\r")) for each in found]

    @cache
    def view(simplify: Callable[[str], str]) -> str:
        return simplify(text)

    placed = []
    for index, (old, new) in enumerate(edits):
        start, end = _place(text, view, old, f"edits[{index}].oldText", name)
        fitted = _fit(text[start:end], _exact(old), _exact(new), _ending_at(text, end))
        placed.append((Replacement(start, end, fitted), index))
    placed.sort()
    for (first, one), (second, other) in pairwise(placed):
        if second.start < first.end:
            raise ToolError(f"edits[{one}] and edits[{other}] overlap in {name}. Merge them into one edit.")
    return [replacement for replacement, _ in placed]


def _place(text: str, view: Callable[[Callable[[str], str]], str], old: str, label: str, name: str) -> tuple[int, int]:
    if not old:
        raise ToolError(f"{label} is empty. Quote the text to replace, or use write for a whole file.")
    for simplify in (_exact, _loose):
        haystack, needle = view(simplify), simplify(old)
        if (start := haystack.find(needle)) < 0:
            continue
        if (again := haystack.find(needle, start + 1)) >= 0:
            first, second = (haystack.count("\n", 0, at) + 1 for at in (start, again))
            raise ToolError(
                f"{label} matches more than once in {name}, first at lines {first} and {second}. "
                "Add surrounding text to make it unique."
            )
        return _trace(text, haystack, start), _trace(text, haystack, start + len(needle))
    raise ToolError(f"{label} was not found in {name}. Read the file and copy the text exactly, with its whitespace.")


def _trace(text: str, view: str, index: int) -> int:
    if len(view) == len(text):
        return index
    column = index - view.rfind("\n", 0, index) - 1
    return skip_lines(text, view.count("\n", 0, index)) + column


def _ending_at(text: str, index: int) -> str:
    """How the line at `index` ends, or the one before it if it is the last and has no ending."""
    feed = text.find("\n", index)
    return "\r\n" if text.endswith("\r", 0, feed if feed >= 0 else max(text.rfind("\n"), 0)) else "\n"


def _fit(matched: str, old: str, new: str, last_ending: str) -> str:
    """`new` with the endings of the lines that it replaces. Lines that the edit only repeats keep the file's bytes."""
    originals, new_lines = split_lines(matched), split_lines(new)
    endings = [_ending_at(line, 0) if line.endswith("\n") else last_ending for line in originals]
    fitted = []
    for same, old_span, new_span in align(split_lines(old), new_lines):
        if same:
            fitted += originals[old_span]
            continue
        local = endings[old_span] or [endings[max(old_span.start - 1, 0)]]
        fitted += [line.replace("\n", local[min(at, len(local) - 1)]) for at, line in enumerate(new_lines[new_span])]
    return "".join(fitted)
