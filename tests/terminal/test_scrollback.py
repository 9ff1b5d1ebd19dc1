"""What has scrolled away is the user's. It is never erased, and is written again only when they ask to see it."""

import shlex
import shutil
import subprocess
import time

import pytest

from pi_ai.testing.scripted import call, think
from tests.command import PI
from tests.terminal.window import ENTER, ESCAPE, ctrl

PARAGRAPHS = [f"Paragraph {n} goes on for long enough to be wrapped in a narrow window, to end{n}." for n in range(20)]
BEFORE = [f"shell{n}" for n in range(40)]


@pytest.fixture
def after_a_shell(provider, agent_dir):
    provider.write_models_json(agent_dir)
    return ["sh", "-c", f'printf "%s\\n" {" ".join(BEFORE)}; exec "$@"', "-", *PI, "--model", provider.model().ref]


def is_whole_and_single(text):
    marks = [*BEFORE, *(f"end{n}." for n in range(len(PARAGRAPHS)))]
    return [word for word in text.split() if word in marks] == marks and text.count("% of ") == 1


def test_a_resize_a_theme_and_a_new_session_neither_erase_nor_repeat(window, provider, after_a_shell):
    provider.will("\n\n".join(PARAGRAPHS))
    shown = window(*after_a_shell, "go", columns=44, env={"COLORTERM": "truecolor"}).settles("end19.")
    shown.resize(120, 30).until(lambda: PARAGRAPHS[-1] in shown.visible)
    shown.send("/settings").asks("Theme").type(ENTER).until(lambda: b"38;2;" in shown.received).type(ESCAPE).holds("")
    shown.send("/new").shows("New session")
    assert is_whole_and_single(shown.text)


def test_expanding_writes_again_from_the_first_thing_that_was_folded(window, provider, after_a_shell):
    provider.will(think("A thought."), call("bash", {"command": "seq 101 120"})).will("\n\n".join(PARAGRAPHS))
    shown = (
        window(*after_a_shell, "go").settles("end19.").type(ctrl("o")).shows("Shown again ━━ ● $ seq 101 120 101 102")
    )
    assert shown.text.split()[: len(BEFORE)] == BEFORE and shown.text.count("A thought.") == 1
    shown.type(ctrl("o"), "x").holds("x")  # Nothing on the screen folds, so nothing is repeated.
    assert shown.text.count("Shown again") == 1 and shown.text.count("end19.") == 1


def test_a_row_whose_width_is_in_doubt_does_not_cost_the_row_above(window, provider, after_a_shell):
    provider.will(f"**{'👩‍🔧 ' * 20}**")  # Libraries and terminals disagree on joined characters.
    shown = window(*after_a_shell, "go", columns=60, env={"TERM": "xterm-256color"}).settles("👩")
    shown.type(ctrl("t"), "x").holds("x").shows(" ".join(BEFORE))


@pytest.mark.skipif(not shutil.which("tmux"), reason="it needs tmux, a terminal that wraps its rows again")
def test_dragging_the_edge_of_tmux_leaves_one_copy(provider, after_a_shell, project, bytecode, monkeypatch):
    def tmux(*arguments):
        command = ["tmux", "-u", "-S", "socket", "-f", "/dev/null", *map(str, arguments)]
        return subprocess.run(command, cwd=project, check=True, capture_output=True, encoding="utf-8").stdout

    def wait_for(wanted):
        deadline = time.monotonic() + 30
        while not wanted(text := tmux("capture-pane", "-pJS", "-")):
            assert time.monotonic() < deadline, text
            time.sleep(0.05)
        return text

    for name, value in bytecode.items():
        monkeypatch.setenv(name, value)
    provider.will("\n\n".join(PARAGRAPHS))
    tmux("new-session", "-dx", 100, "-y", 30, shlex.join([*after_a_shell, "go"]))
    try:
        wait_for(lambda text: "end19." in text and "esc stops" not in text)
        for columns, rows in ((70, 30), (44, 20), (160, 40)):
            tmux("resize-window", "-x", columns, "-y", rows)
            text = wait_for(lambda text, rule="─" * columns: text.split().count(rule) == 2 and "% of " in text)
            assert is_whole_and_single(text) and text.count("─") == 2 * columns, text
    finally:
        tmux("kill-server")
