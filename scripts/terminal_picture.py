"""Make docs/terminal.png: run the real `pi` through a small task against scripted replies, and draw its screen.

Run it as `python -m scripts.terminal_picture`. It needs the font DejaVu Sans Mono.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

from pi_agent.cli.demo import PROJECT
from pi_ai.model import Price
from pi_ai.testing.scripted import ScriptedProvider, call, think, usage
from tests.command import PI
from tests.terminal.window import Window

_FONT_PX, _CELL, _MARGIN = 25, (15, 29), 30
_OLD = "    return [total_cents // people] * people"
_NEW = """\
    share, extra = divmod(total_cents, people)
    return [share + (n < extra) for n in range(people)]"""
_SUMMARY = """\
`split` dropped the remainder. The first people now pay **one cent more** each:

| Bill | Before | After |
|---|---|---|
| 1000 ÷ 3 | 333, 333, 333 | 334, 333, 333 |

```python
assert sum(split(1000, 3)) == 1000  # no cent is lost
```"""


def run_task(home: Path, columns: int, rows: int, theme: str) -> pyte.Screen:
    project = home / "bill"
    project.mkdir()
    for name, text in PROJECT.items():
        (project / name).write_text(text)
    subprocess.run(["git", "init", "-qb", "main"], cwd=project, check=True)
    with ScriptedProvider() as provider:
        price = Price(input=3, output=15, cache_read=0.3)
        model = provider.model("anthropic-messages", provider="scripted", cost=price)
        provider.write_models_json(home / ".pi/agent", [model])
        provider.will(think("A sum that is off by one suggests integer division."), call("read", {"path": "bill.py"}))
        provider.will(call("edit", {"path": "bill.py", "edits": [{"oldText": _OLD, "newText": _NEW}]}))
        provider.will(call("bash", {"command": "python -B -m unittest"}))
        provider.will(_SUMMARY, usage(400, 90, cache_read=2600))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        env = {"HOME": str(home), "PI_CODING_AGENT_DIR": str(home / ".pi/agent"), "PI_OFFLINE": "1", "PATH": path}
        command = [*PI, "--model", model.ref, "--use-theme", theme]
        window = Window(command, project, columns=columns, rows=rows, env=env | {"COLORTERM": "truecolor"})
        try:
            window.shows("% of ").send("The split of 1000 cents adds up to 999. Fix it.").settles("no cent is lost")
            return window.type("Now handle zero people").holds("Now handle zero people").screen
        finally:
            window.close()


def draw(screen: pyte.Screen, *, light: bool) -> Image.Image:
    ink, paper = ("#24292f", "#ffffff") if light else ("#dde1e6", "#171a1f")
    (width, height), fonts = _CELL, {}
    image = Image.new("RGB", (screen.columns * width + 2 * _MARGIN, screen.lines * height + 2 * _MARGIN), paper)
    pen = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell, left, top = screen.buffer[y][x], _MARGIN + x * width, _MARGIN + y * height
            face = "DejaVuSansMono" + ("-Bold" if cell.bold else "-Oblique" if cell.italics else "")
            font = fonts[face] = fonts.get(face) or ImageFont.truetype(f"{face}.ttf", _FONT_PX)
            if cell.bg != "default":
                pen.rectangle((left, top, left + width, top + height), f"#{cell.bg}")
            if (x, y) == (screen.cursor.x, screen.cursor.y) and not screen.cursor.hidden:
                pen.rectangle((left, top + 2, left + 2, top + height - 2), ink)
            pen.text((left, top), cell.data, ink if cell.fg == "default" else f"#{cell.fg}", font)
    return image.quantize(128)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, default=96)
    parser.add_argument("--rows", type=int, default=39)
    parser.add_argument("--theme", choices=("dark", "light"), default="dark")
    parser.add_argument("--output", type=Path, default=Path("docs/terminal.png"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        screen = run_task(Path(home).resolve(), args.columns, args.rows, args.theme)
    draw(screen, light=args.theme == "light").save(args.output, optimize=True)


if __name__ == "__main__":
    main()
