"""Making untrusted text safe to show: it is data, and never controls the terminal."""

import re
from functools import cache


@cache
def _controls() -> re.Pattern[str]:
    # The pattern starts with one character class, which `re` scans for quickly. A string sequence must end on its own
    # line, so one that is left open costs its introducer and hides nothing.
    return re.compile(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?:"
        r"(?:(?<=\x1b)\[|(?<=\x9b))[0-?]*[ -/]*[@-~]"  # CSI: colours and cursor movement.
        r"|(?<=\x1b)[\]PX^_][^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"  # Strings: titles, links, clipboard, images.
        r"|(?<=\x1b)[ -/]*[0-~]"
        r")?"
    )


def printable(text: str) -> str:
    """`text` without escape sequences and control characters, but for line feeds and tabs.

    No control character survives, so text that comes in pieces is safe piece by piece.
    """
    return _controls().sub("", text)


def visible(text: str) -> str:
    """`text` with a symbol in place of each character that `printable` would remove, for when it matters."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: _symbol(ord(control[0])), text)


def _symbol(code: int) -> str:
    # Unicode has pictures for the ASCII controls only.
    return chr(0x2400 + code) if code < 0x20 else "\u2421" if code == 0x7F else "\u2426"
