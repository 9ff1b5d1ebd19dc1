"""The tree, what it adds up to, and the file it is kept in."""

import gzip
import json
import stat
from pathlib import Path

import pytest

from pi_agent.session import Session
from pi_agent.session.messages import BashExecutionMessage, CustomMessage, to_llm
from pi_ai import jsonio
from pi_ai.errors import PiError
from pi_ai.messages import SystemMessage, Tool, Usage
from tests.conftest import SHARED, needs_shared
from tests.session.build import HEADER, WHEN, reply, result, said, session_of, texts, user, write

STORED = Path(__file__).with_name("stored-v3.jsonl")


def test_the_file_appears_with_the_first_message_and_only_its_owner_can_reach_it(tmp_path):
    session = Session.create(tmp_path, tmp_path / "sessions/project")
    session.append("model_change", provider="p", modelId="m")
    session.append_message(SystemMessage(content="prompt"))
    assert not (tmp_path / "sessions").exists()
    session.append_message(user("hello"))
    assert texts(Session.open(session.path)) == ["prompt", "hello"]
    places = (session.path, session.path.parent, session.path.parent.parent)
    assert [stat.S_IMODE(place.stat().st_mode) for place in places] == [0o600, 0o700, 0o700]
    assert list(session.path.parent.iterdir()) == [session.path]


def test_a_stored_session_of_every_entry_type_still_means_the_same():
    session = Session.open(STORED)
    view = session.view()
    roles = ["system", "compactionSummary", "branchSummary", "user", "assistant", "toolResult", "assistant"]
    assert [message.role for message in view.messages] == [*roles, "bashExecution", "custom"]
    assert view.messages[5].text == "(output dropped)"
    assert (view.model, view.thinking) == (("acme", "falcon-2"), "high")
    assert [tool.name for tool in view.system.tools_added] == ["read", "edit", "bash"]
    assert (session.name, list(session.labels.values()), session.warnings) == ("Rename greet", ["first try"], [])
    assert session.stats().cost_usd == pytest.approx(0.062)


def test_the_view_grows_in_place_and_equals_the_one_read_back(tmp_path):
    first = user("one")
    session = session_of(first, directory=tmp_path)
    view = session.view()
    session.append_message(SystemMessage(sections={"a": "A", "b": "B"}, tools_added=[Tool(name="read")]))
    session.append_message(SystemMessage(sections={"a": None}))
    session.append_message(reply("two", tokens=5))
    session.append("thinking_level_change", thinkingLevel="low")
    assert session.view() is view
    assert view.messages[0] is first
    assert (view.system.sections, view.model, view.thinking, view.measured) == ({"b": "B"}, ("p", "m"), "low", 3)
    assert Session.open(session.path).view() == view


def test_edits_and_settings_belong_to_their_branch():
    session = session_of(user("one"), reply("two"), user("three"))
    one, two, three = session.view().entry_ids
    session.append("context_edit", targetId=two, replacement=None)
    session.append("context_edit", targetId=one, replacement=None)
    session.append("context_edit", targetId=two, replacement={"content": "changed"})
    session.append("model_change", provider="q", modelId="n")
    assert (texts(session), session.view().model) == (["changed", "three"], ("q", "n"))
    session.move_to(three)
    assert (texts(session), session.view().model) == (["one", "two", "three"], ("p", "m"))
    session.move_to(None)
    assert session.append_message(user("anew")).parent_id is None
    with pytest.raises(PiError, match="no entry 'nope'"):
        session.move_to("nope")


def test_an_old_compaction_with_no_checkpoint_keeps_the_prompt():
    session = session_of(SystemMessage(content="prompt"), user("old"), user("kept"))
    session.append("compaction", summary="notes", firstKeptEntryId=session.leaf_id, tokensBefore=1)
    assert texts(session) == ["prompt", "notes", "kept"]


def test_a_model_sees_our_own_messages_as_the_users(tmp_path):
    plain = user("plain")
    session = session_of(
        plain,
        BashExecutionMessage(command="make", output="boom", exit_code=2),
        BashExecutionMessage(command="secret", exclude_from_context=True),
        CustomMessage(custom_type="x", content="note", details="private"),
        directory=tmp_path,
    )
    assert session.entries()[-1].type == "custom_message"
    assert to_llm(session.view().messages)[0] is plain
    shown = to_llm(Session.open(session.path).view().messages)
    assert {message.role for message in shown} == {"user"}
    assert [m.text for m in shown] == ["plain", "Ran `make`\n```\nboom\n```\n\nIt exited with status 2.", "note"]


def test_totals_cover_every_branch_and_everything_that_is_billed(tmp_path):
    spent = Usage.model_validate({"output": 10, "cost": {"total": 1}})
    session = session_of(user("q"), reply("", ("c", "read", {}), tokens=7, cost=1), directory=tmp_path)
    session.append_message(result("c", "r", usage=spent))
    session.move_to(None)
    session.append("usage", kind="unheard_of", usage=spent)
    session.append("branch_summary", summary="s", fromId="x", usage=spent)
    session.append("custom", customType="x", usage=spent)
    stats = session.stats()
    assert (stats.cost_usd, stats.total_tokens, stats.tool_calls, stats.total_messages) == (4, 37, 1, 3)
    assert Session.open(session.path).stats() == stats


def test_the_tree_has_the_shape_that_rpc_gives(tmp_path):
    label = said("l", "c", type="label", targetId="b", label="here")
    entries = [said("a", None), said("b", "a"), said("c", "a"), label, said("z", None)]
    a, b, c, label, z = ({"entry": entry, "children": []} for entry in entries)
    a["children"], c["children"] = [b | {"label": "here", "labelTimestamp": WHEN}, c], [label]
    assert json.loads(jsonio.dumps(Session.open(write(tmp_path / "s.jsonl", *entries)).tree())) == [a, z]


def test_a_chain_of_twenty_thousand_entries_can_be_walked_and_encoded(tmp_path):
    chain = [said(str(n), str(n - 1) if n else None) for n in range(20_000)]
    tree = Session.open(write(tmp_path / "s.jsonl", *chain)).tree()
    assert max(depth for _, depth in tree.walk()) == 19_999
    assert jsonio.dumps(tree).endswith(b'"children":[' + b"]}" * 20_000 + b"]")


def test_a_fork_has_everything_and_an_extract_has_one_branch_with_its_labels(tmp_path):
    entries = [
        said("a", None) | {"future": [1]},
        said("x", "a", type="hologram", usage="much", message="hi"),
        said("b", "x"),
        said("c", "a"),
        said("l", "c", type="label", targetId="b", label="mine"),
    ]
    source = Session.open(write(tmp_path / "s.jsonl", *entries, header=HEADER | {"future": True}))
    before = source.path.read_bytes()
    fork = Session.open(source.fork(tmp_path / "f", tmp_path, id="new").path)
    assert [entry.to_json() for entry in fork.entries()] == entries
    assert (fork.id, fork.cwd, fork.header["parentSession"]) == ("new", tmp_path, str(source.path))
    assert fork.header["future"]
    clone = Session.open(source.extract("b", tmp_path / "e").path)
    assert (texts(clone), clone.labels, clone.get("c")) == (["a", "b"], {"b": "mine"}, None)
    assert source.extract(None, None).entries() == []
    assert source.path.read_bytes() == before


def test_names_and_labels_can_be_cleared():
    session = session_of(user("q"))
    target = session.leaf_id
    for value in ("set", None):
        session.append("session_info", name=value)
        session.append("label", targetId=target, label=value)
        assert (session.name, session.labels.get(target)) == (value, value)


def test_an_old_file_is_upgraded_by_the_first_append_and_not_by_reading(tmp_path):
    def old(text, role="user"):
        return {"type": "message", "timestamp": WHEN, "message": {"role": role, "content": text, "customType": "x"}}

    compaction = {"type": "compaction", "timestamp": WHEN, "summary": "notes", "firstKeptEntryIndex": 3}
    lines = [old("gone"), b'{"torn\n', old("kept"), compaction, old("hook", "hookMessage")]
    path = write(tmp_path / "s.jsonl", *lines, header={k: v for k, v in HEADER.items() if k != "version"})
    path.chmod(0o640)
    before = path.read_bytes()
    session, rival = Session.open(path), Session.open(path)
    assert (texts(session), path.read_bytes()) == (["notes", "kept", "hook"], before)
    session.append_message(user("new"))
    with pytest.raises(PiError, match="Another program"):
        rival.append_message(user("would overwrite"))
    again = Session.open(path)
    assert (again.header["version"], texts(again)) == (3, ["notes", "kept", "hook", "new"])
    assert b'{"torn\n' in path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("content", [None, b""])
def test_an_absent_or_empty_file_can_start_a_session(tmp_path, content):
    path = tmp_path / "s.jsonl"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(PiError, match=r"s\.jsonl"):
        Session.open(path)
    Session.open(path, tmp_path).append_message(user("first"))
    assert (Session.open(path).cwd, texts(Session.open(path))) == (tmp_path, ["first"])


@needs_shared
def test_every_session_of_the_original_is_read_whole(tmp_path):
    sources = sorted((SHARED / "pi-formats/sessions").iterdir())
    assert sources
    for source in sources:
        data = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
        session = Session.open(write(tmp_path / "s.jsonl", data, header=None))
        assert session.view().messages
        assert all(entry.message and not entry.incomplete for entry in session.entries() if entry.role)
        assert (len(session.entries()), session.warnings) == (data.count(b"\n") - 1, [])
