"""The values of an entry that may be secret: working them out, and keeping them out of what is shown."""

import re
from urllib.parse import unquote

from pi_agent.builtin.mcp.config import Entry
from pi_agent.text import printable
from pi_ai.auth.values import resolve_value

_MIN_CHARS = 8  # A shorter value, such as `debug`, is more likely to be an ordinary word.
_IN_A_COMMAND_LINE = (
    r"://[^:/@\s]*:([^@\s]+)@"  # A password in an address,
    r"|[?&][^=&\s]*=([^&#\s]+)"  # a value in its query,
    r"|(?i:key|token|secret|password|bearer)[\w-]*[=: ]+([^\s/]\S*)"  # or what follows a telling word.
)


class Secrets:
    def __init__(self, entry: Entry) -> None:
        self._known: set[str] = set()
        for groups in re.findall(_IN_A_COMMAND_LINE, " ".join([*entry.args, entry.url or ""])):
            self.add("".join(groups))
            self.add(unquote("".join(groups)))

    def add(self, value: str) -> str:
        """Note a value, and its last word, which is the token of `Bearer TOKEN`. Paths are left readable."""
        self._known |= {part for part in (value, *value.split()[-1:]) if len(part) >= _MIN_CHARS and part[0] != "/"}
        return value

    async def resolve(self, value: str, what: str) -> str:
        return self.add(await resolve_value(value, what))

    def masked(self, text: str) -> str:
        """Text from a server or a library, fit to be shown."""
        text = printable(text)
        for secret in sorted(self._known, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text
