"""Ask before a dangerous command, and block it when nobody can be asked.

This reads the words of a command, quoted or not, and would rather ask once too often. It guards against accidents.
It is no sandbox: a script or a variable can hide anything from it.
"""

import re
from collections.abc import Iterator

from pi_agent.extensions import Block, ExtensionAPI, ExtensionContext, ToolCalling

# A program, and a pattern for the arguments that make it dangerous. Each argument has a space on both sides.
DANGEROUS = {
    r"sudo|doas|su|pkexec|shred|wipefs|mkfs(\.\w+)?|shutdown|reboot": "",
    "rm": r" (-[a-zA-Z]*[rR]|--r)",
    "chmod|chown|chgrp": r" (-[a-zA-Z]*R|--recursive|0?777 )",
    "find": " -delete ",
    "dd": " of=",
    "git": r" push( .*)? (-[a-z]*f|--force|\+)| reset( .*)? --hard | clean( .*)? (-[a-zA-Z]*f|--force)",
}


def dangers(command: str) -> Iterator[str]:
    """The dangerous programs that a command names anywhere, so also after `xargs`, `env` or `bash -c`."""
    plain = re.sub(r"""\\\n|["'\\]""", "", command)
    for part in re.split(r"(?<![<>])&(?!>)|[;|\n()`]", plain):
        words = part.split()
        for position, word in enumerate(words):
            program = word.rpartition("/")[2]
            for names, pattern in DANGEROUS.items():
                if re.fullmatch(names, program) and re.search(pattern, f" {' '.join(words[position + 1 :])} "):
                    yield program


def setup(pi: ExtensionAPI) -> None:
    @pi.on(ToolCalling)
    async def ask_first(event: ToolCalling, ctx: ExtensionContext) -> Block | None:
        command = event.arguments.get("command")  # Of `bash`, or of any other tool that runs one.
        program = next(dangers(command), None) if isinstance(command, str) else None
        if program is None or await ctx.ui.confirm(f"Allow this use of {program}?", str(command), default=False):
            return None
        why = "The user refused it" if ctx.ui.interactive else "It needs approval, and nobody is here to give it"
        return Block(f"This use of {program} was blocked. {why}.")
