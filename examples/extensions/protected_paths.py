"""Keep `write` and `edit` away from some files, under whatever name the model reaches them. `bash` is not covered."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from pi_agent.extensions import Block, ExtensionAPI, ExtensionContext, ToolCalling

PROTECTED = (".env", ".env.*", ".git", ".ssh", "node_modules")
"""Patterns for the name of a file, or of any folder on the way to it."""


def is_protected(path: Path, project: Path) -> bool:
    """Judges the path as written and as it really is. A project that lies in `node_modules` is still writable."""
    real = Path(os.path.realpath(path))
    for spelling in (Path(os.path.normpath(path)), real):
        names = spelling.relative_to(project).parts if spelling.is_relative_to(project) else spelling.parts
        if any(fnmatchcase(name.casefold(), pattern) for name in names for pattern in PROTECTED):
            return True
    # `.env` may itself be a link, to a file with an innocent name.
    return any(real.is_relative_to(os.path.realpath(link)) for pattern in PROTECTED for link in project.glob(pattern))


def setup(pi: ExtensionAPI) -> None:
    @pi.on(ToolCalling)
    def protect(event: ToolCalling, ctx: ExtensionContext) -> Block | None:
        if event.name not in ("write", "edit"):
            return None
        written = event.arguments["path"]
        if is_protected(ctx.cwd / os.path.expanduser(written), ctx.cwd):  # noqa: PTH111  # As the tools do.
            return Block(f"{written} is protected. Ask the user to make this change.")
        return None
