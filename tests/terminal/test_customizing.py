"""Trust, extensions, settings, themes and keys, on a real terminal."""

import json
import re
import sys
from pathlib import Path

from pi_ai.testing.scripted import call
from tests.terminal.window import DOWN, ENTER, ESCAPE, ctrl

GATE = Path(__file__).parents[2] / "examples/extensions/permission_gate.py"
EXTENSION = '''
from rich.text import Text

def setup(pi):
    @pi.on("session_start")
    def start(event, ctx):
        ctx.ui.set_status("s", "status\\x1b]52;c;eA==\\x07 [bold]line")
        ctx.ui.set_widget("w", ["widget above"])
        ctx.ui.set_widget("v", ["widget below"], "belowEditor")
        print("printed\\x1b[?1049h by accident")

    @pi.command("ask")
    async def ask(arguments, ctx):
        answers = [
            await ctx.ui.confirm("Sure?", "Really."),
            await ctx.ui.select("Which?", ["red", "green"]),
            await ctx.ui.input("Name?"),
            await ctx.ui.editor("Notes?", "one"),
            await ctx.ui.select("Other?", ["x"]),
        ]
        ctx.ui.notify(repr(answers))
        ctx.ui.set_editor_text("from the extension")

    @pi.shortcut("Alt+Ctrl+K", "Clear the widget")
    def clear(ctx):
        ctx.ui.set_widget("w", None)

    @pi.tool
    def weather(city: str) -> str:
        """The weather."""
        return "raw"

    pi.renderer("weather")(lambda event: Text(f"sunny\\x1b[?1049h, from {event.result.text}", "bold"))
    pi.renderer("bash")(lambda event: 1 / 0)
    pi.command("bye")(lambda arguments, ctx: ctx.shutdown())
'''


def test_extensions_have_dialogs_statuses_widgets_renderers_and_shortcuts(pi, provider, project):
    (project / "ext.py").write_text(EXTENSION)
    provider.will(call("weather", {"city": "Oslo"}), call("bash", {"command": "echo un$((0))harmed"})).will("Done.")
    window = pi("-e", "ext.py").shows("status [bold]line", "widget above", "widget below", "printed by accident")
    window.send("go").settles("weather city=Oslo sunny, from raw", "ZeroDivisionError", "un0harmed", "Done.")
    window.send("/ask").asks("Really.").type(ENTER).asks("Which?").type(DOWN, ENTER).asks("Name?").send("Ann")
    window.asks("Notes?").type(ctrl("j")).send("two").asks("Other?").type(ESCAPE)
    window.shows(r"[False, 'green', 'Ann', 'one\ntwo', None]").holds("from the extension")
    window.type("\x1b", ctrl("k")).hides("widget above")
    (project / "ext.py").write_text(EXTENSION.replace("widget below", "new widget"))
    window.type(ctrl("u")).send("/reload").shows("new widget").hides("widget below").send("/bye")
    assert window.exit_status() == 0 and b"[?1049h" not in window.received and b"]52" not in window.received


def test_the_trust_question_names_the_files_and_enter_does_not_trust(pi, project, agent_dir):
    (project / ".pi/extensions").mkdir(parents=True)
    (project / ".pi/extensions/own.py").write_text("def setup(pi): print('The code ran.')")
    window = pi(ready=".pi/extensions/ → Skip them this time").type(ENTER).shows("not trusted", "% of ")
    assert "The code ran." not in window.text and not (agent_dir / "trust.json").exists()
    window.send("/trust").asks("Trust").send("always").shows("The code ran.", "This project is trusted.")
    assert "Trust" not in pi().shows("The code ran.").text


def test_settings_apply_at_once_and_keep_other_keys(pi, settings):
    settings(somethingElse=1)
    window = pi(env={"COLORTERM": "truecolor"}).send("/settings").asks("Theme")
    assert b"38;2;" not in window.received
    window.type(ENTER).asks("dark").until(lambda: b"38;2;108;197;208" in window.received)
    window.send("retry").asks("off").type(ESCAPE).holds("")
    assert settings() == {"somethingElse": 1, "theme": "dark", "retry": {"enabled": False}}


def test_a_theme_file_loads_and_a_pair_follows_the_terminal(pi, agent_dir):
    (agent_dir / "themes").mkdir()
    theme = {"name": "day", "vars": {"main": "#123"}, "colors": {"accent": "main"}}
    (agent_dir / "themes/day.json").write_text(json.dumps(theme))
    (agent_dir / "themes/bad.json").write_text("{")
    window = pi("--use-theme", "day/dark", env={"COLORTERM": "truecolor"}).shows("Skipped a theme.", "bad.json")
    assert b"\x1b]11;?" in window.received and b"38;2;17;34;51" not in window.received
    window.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\").until(lambda: b"38;2;17;34;51" in window.received).holds("")


def test_no_color_means_no_colour(pi, provider):
    provider.will("# Title\n\n- `code` [a](http://b)\n\n```python\nimport os\n```\nDone.")
    window = pi("--use-theme", "dark", "go", env={"NO_COLOR": "1"}).settles("Done.")
    codes = {code for sequence in re.findall(rb"\x1b\[([\d;]*)m", window.received) for code in sequence.split(b";")}
    assert b"1" in codes and codes <= {b"0", b"1", b"2", b"3", b"4"}


def test_keybindings_replace_the_defaults_and_mistakes_are_named(pi, agent_dir):
    bindings = {"$schema": "x", "app.model.select": ["Shift+Ctrl+M"], "tui.altScreen.top": [], "app.exitt": "f1"}
    (agent_dir / "keybindings.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(bindings, indent=1).encode())
    window = pi().shows("app.exitt: there is no such action. Did you mean app.exit?").type(ctrl("l"), "x").holds("x")
    window.type("\x1b[109;6u").asks("Model").type(ESCAPE).holds("x").type(ctrl("u")).send("/hotkeys")
    assert window.shows("ctrl+shift+m Choose a model").text.count("no such action") == 1


def test_a_question_taller_than_the_window_is_shown_whole(pi, project):
    ask = r"lambda arguments, ctx: ctx.ui.confirm('Run this?', '\n'.join(f'step {n};' for n in range(50)))"
    (project / "ext.py").write_text(f"def setup(pi): pi.command('ask')({ask})")
    pi("-e", "ext.py", rows=12).send("/ask").shows(*(f"step {n};" for n in range(50))).asks("→ No")


def test_a_question_that_no_longer_fits_the_window_is_shown_whole(pi, project):
    ask = r"lambda arguments, ctx: ctx.ui.confirm('Run this?', '\n'.join(f'step {n};' for n in range(12)))"
    (project / "ext.py").write_text(f"def setup(pi): pi.command('ask')({ask})")
    window = pi("-e", "ext.py").send("/ask").asks("step 11;").resize(80, 10).asks("The whole question is above")
    window.shows(" ".join(f"step {n};" for n in range(12)))


def test_a_permission_question_hides_nothing_of_the_command(pi, provider):
    provider.will(call("bash", {"command": "echo \x1b]; rm -r gone; \x07 \u202e"}))
    pi("-e", GATE, "go").asks("echo ␛]; rm -r gone; ␇ <U+202E> → No")


def test_a_question_waits_for_a_pause_in_typing_and_for_the_question_before_it(pi, project):
    (project / "ext.py").write_text(
        "import asyncio\n"
        "def setup(pi):\n"
        "    @pi.shortcut('f2', 'Ask')\n"
        "    async def ask(ctx):\n"
        "        await asyncio.sleep(0)\n"  # The next key is typed meanwhile.
        "        ctx.ui.notify(str(await asyncio.gather(ctx.ui.confirm('One?'), ctx.ui.confirm('Two?'))))\n"
    )
    window = pi("-e", "ext.py").type("\x1bOQ", "yes please").asks("One?").type(DOWN, ENTER).asks("Two?").type(ENTER)
    window.shows("[True, False]").holds("yes please")


def test_a_part_that_cannot_be_drawn_does_not_end_the_program(pi, provider, project):
    (project / "ext.py").write_text("import rich.table\ndef setup(pi): rich.table.Table.add_row = None")
    provider.will("Before.\n\n|a|\n|-|\n|b|\n\nAfter.")
    pi("-e", "ext.py", "go").settles("Before. ✗ This part cannot be shown", "After.").type("alive").holds("alive")


def test_an_mcp_server_that_writes_to_its_terminal_does_not_reach_ours(pi, agent_dir):
    noisy = {"command": sys.executable, "args": ["-c", r"import sys; sys.exit('\x1b[?1049hno licence')"]}
    (agent_dir / "mcp.json").write_text(json.dumps({"mcpServers": {"noisy": noisy}}))
    window = pi().shows("no licence")
    window.send("/mcp").until(lambda: window.text.count("noisy") > 1).holds("")
    assert b"[?1049h" not in window.received
