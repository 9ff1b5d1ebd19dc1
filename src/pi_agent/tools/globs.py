"""Glob patterns for `find` and `grep`. ripgrep's own `--glob` would bring ignored files back into a search."""

import re
from fnmatch import fnmatchcase

from pi_agent.core.tool import ToolError

_MAX_ALTERNATIVES = 256


class Glob:
    """`*`, `?`, `[a-z]`, `{a,b}` and `**`. It matches at any depth, unless it starts with `./` or `/`."""

    def __init__(self, pattern: str) -> None:
        self._alternatives = [_segments(each) for each in _expand_braces(pattern)]

    @property
    def names(self) -> list[str]:
        """Patterns of which the last part of any matching path matches one."""
        return [segments[-1].replace("**", "*") for segments in self._alternatives]

    def matches(self, path: str) -> bool:
        parts = path.split("/")
        return any(fnmatchcase(parts[-1], segments[-1]) and _match(segments, parts) for segments in self._alternatives)


def _expand_braces(pattern: str) -> list[str]:
    pending, expanded = [pattern], []
    while pending:
        each = pending.pop()
        if group := re.search(r"\{([^{}]*)\}", each):
            pending += [each[: group.start()] + choice + each[group.end() :] for choice in group[1].split(",")]
        else:
            expanded.append(each)
        if len(pending) + len(expanded) > _MAX_ALTERNATIVES:
            raise ToolError(f"The glob has more than {_MAX_ALTERNATIVES} alternatives. Use a simpler one.")
    return expanded


def _segments(pattern: str) -> list[str]:
    escaped = re.sub(r"\\([*?\[\]])", r"[\1]", pattern.replace("[^", "[!"))
    segments = [segment for segment in escaped.split("/") if segment not in ("", ".")] or ["*"]
    return segments if pattern.startswith(("/", "./")) else ["**", *segments]


def _match(segments: list[str], parts: list[str]) -> bool:
    reached = {0}  # How many parts the segments so far can have used up.
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], segment)}):
            return False
    return len(parts) in reached
