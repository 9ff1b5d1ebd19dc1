"""The tables of docs/extensions.md that come from the code. Run this module to write them."""

import inspect
import re
from pathlib import Path

from pi_agent.extensions.event_names import INSTEAD, NAMES

PAGE = Path(__file__).resolve().parents[2] / "docs/extensions.md"


def event_row(kind, name):
    changeable = getattr(kind, "changeable", ())
    fields = [f"**`{field}`**" if field in changeable else f"`{field}`" for field in kind.__struct_fields__[:-1]]
    decisions = [f"`{decision.__name__}`" for decision in getattr(kind, "decisions", ())]
    when = " ".join(inspect.cleandoc(kind.__doc__).split())
    return [f"`{kind.__name__}`", f"`{name}`", when, ", ".join(fields), ", ".join(decisions)]


def table(headings, rows):
    lines = [f"| {' | '.join(row)} |\n" for row in [headings, *rows]]
    return "".join([lines[0], "|---" * len(headings) + "|\n", *lines[1:]])


def up_to_date(page):
    tables = {
        "events": table(["Class", "Name", "When", "Fields", "Decisions"], [event_row(*each) for each in NAMES.items()]),
        "other names": table(["Pi's event", "Use"], [[f"`{name}`", advice] for name, advice in INSTEAD.items()]),
    }
    for name, text in tables.items():
        page, count = re.subn(rf"(?s)(<!-- {name}: .*?-->\n).*?(<!-- end of {name} -->)", rf"\1\n{text}\n\2", page)
        assert count == 1
    return page


if __name__ == "__main__":
    PAGE.write_text(up_to_date(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
