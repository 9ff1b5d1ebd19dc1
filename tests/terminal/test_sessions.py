"""Moving within and between sessions, on a real terminal."""

import base64

import pytest

from pi_agent.session import Session, store
from pi_ai.messages import AssistantMessage, TextContent, UserMessage
from pi_ai.testing.scripted import stall
from tests.terminal.window import DOWN, ENTER, ESCAPE, TAB, UP, ctrl


@pytest.fixture(autouse=True)
def echoing(provider):
    provider.always(lambda request: f"Heard {request.user_texts[-1][:20]}.")


@pytest.fixture
def saved(agent_dir, project):
    def save(*prompts, cwd=project):
        session = Session.create(cwd, store.session_dir(agent_dir, cwd))
        for prompt in prompts:
            session.append_message(UserMessage(content=prompt))
            session.append_message(AssistantMessage(content=[TextContent(text=f"Answer to *{prompt}*.")]))
        return session

    return save


def test_the_resume_picker_previews_searches_renames_and_deletes(pi, saved, tmp_path):
    elsewhere, doomed, wanted = saved("far away", cwd=tmp_path), saved("doomed"), saved("apples", "pears")
    window = pi("--resume", ready="Sessions of this folder").type("appl").shows("last reply Answer to *pears*.")
    window.type(ctrl("r")).asks("Name of").send("Fruit").asks("→ Fruit").type(ctrl("u"), "doom", ctrl("d"))
    window.asks("for good?").type(DOWN, ENTER).asks("No saved session").type(ctrl("u"), TAB).asks("far away")
    window.send("fruit").shows("Answer to pears.", "· Fruit")
    assert not doomed.path.exists() and elsewhere.path.exists() and Session.open(wanted.path).name == "Fruit"


def test_name_session_new_and_resume(pi):
    window = pi("one").settles("Heard one.").send("/name My task").shows("· My task")
    window.send("/session").shows("Name My task", ".jsonl", "1 prompt, 1 answer, 0 tool calls").send("/new").shows(
        "New session"
    )
    window.send("/resume").asks("My task").type(ENTER).shows("Resumed session ━━ › one Heard one.")


def test_the_tree_retries_from_a_prompt_draws_branches_and_takes_labels_and_a_summary(pi, saved, provider):
    session = saved("first", "second")
    window = pi("-c").type(ESCAPE, ESCAPE).asks("→ • pi Answer to *second*.").type(UP, ENTER).asks("No summary")
    window.type(ENTER).holds("second").send(" try").settles("Heard second try.")
    assert "Answer to second" not in window.after("Another point")
    window.send("/tree").asks("├─ you second").asks("└─ • you second try").type("*second", "L").asks("Label")
    window.send("old").asks("[old]").type(ctrl("u"), ctrl("l")).asks("(labeled-only)").type(ENTER)
    provider.will("We tried again.")
    window.asks("No summary").type(DOWN, ENTER).settles("Answer to second. ◆ Summary of the branch")
    window.send("on").settles("Heard on.")
    assert "We tried again." in provider.requests[-1].user_texts[-2]
    assert list(Session.open(session.path).labels.values()) == ["old"]


def test_fork_clone_export_import_and_copy(pi, saved, project):
    session = saved("first", "second")
    window = (
        pi("-c").send("/export out.jsonl").shows("Saved out.jsonl").send("/export out.jsonl").shows("already there")
    )
    window.send("/export page.html").shows("Saved page.html").type(ctrl("x")).shows("terminal's clipboard")
    assert (
        base64.b64encode(b"Answer to *second*.") in window.received and "second" in (project / "page.html").read_text()
    )
    window.send("/fork").asks("→ second").type(ENTER).holds("second").shows(
        "Forked session ━━ › first Answer to first. Model"
    )
    window.type(ctrl("u")).send("/clone").until(lambda: window.text.count("Forked session") == 2)
    window.send("/import out.jsonl").shows("a copy of out.jsonl")
    assert "Answer to second." in window.after("Resumed session")
    assert len(store.list_sessions(session.path.parent)) == 4


def test_system_and_tools_show_what_the_model_is_given(pi, provider, project):
    (project / "AGENTS.md").write_text("Always **rhyme**.")
    window = pi(columns=200).shows("context AGENTS.md").send("/system").send("/tools").send("go").settles("Heard go.")
    shown, sent = "".join(window.text.split()), provider.requests[0]
    assert "".join(sent.system.split()) in shown and "Always**rhyme**." in shown
    assert all("".join(tool["function"]["description"].split()) in shown for tool in sent.body["tools"])


def test_a_long_session_opens_at_its_end_and_says_what_is_not_shown(pi, saved):
    saved(*(f"question {n}" for n in range(1000)))
    pi("-c").shows("1,500 earlier messages", "Answer to question 999.")


def test_leaving_a_run_for_a_new_session_gives_queued_text_back(pi, provider):
    provider.will("Busy", stall())
    pi("go").shows("Busy").send("queued").shows("Steer: queued").send("/new").shows("New session").holds("queued")
