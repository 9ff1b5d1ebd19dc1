"""Finding and listing sessions."""

import os
from pathlib import Path

import pytest

from pi_agent.session import Session, store
from pi_ai.errors import PiError
from tests.session.build import HEADER, reply, said, session_of, user, write


def saved(directory, session_id, cwd="/project", age_s=0):
    path = write(
        directory / f"{session_id}.jsonl", said("a", None), header=HEADER | {"id": session_id, "cwd": str(cwd)}
    )
    os.utime(path, (1e9 - age_s, 1e9 - age_s))
    return path


def test_projects_that_share_a_folder_keep_their_own_sessions(agent_dir):
    one, other = Path("/work/a-b"), Path("/work/a/b")
    folder = store.session_dir(agent_dir, one)
    assert folder == store.session_dir(agent_dir, other) == agent_dir / "sessions/--work-a-b--"
    saved(folder, "oldest", one, age_s=9)
    mine, theirs = saved(folder, "mine", one, age_s=5), saved(folder, "theirs", other)
    assert (store.latest(folder, one), store.latest(folder, other)) == (mine, theirs)
    assert (store.find_exact("mine", folder, one), store.find_exact("theirs", folder, one)) == (mine, None)


def test_a_project_reached_through_a_link_is_the_same_project(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    path = saved(tmp_path, "s", tmp_path / "link")
    assert store.latest(tmp_path, tmp_path) == path


def test_a_very_deep_project_gets_a_folder_of_its_own(agent_dir):
    one, other = (Path(start, *["é" * 50] * 8) for start in ("/one", "/other"))
    folder = store.session_dir(agent_dir, one)
    assert folder != store.session_dir(agent_dir, other)
    path = session_of(user("q"), directory=folder, cwd=one).path
    assert store.latest(folder, one) == path


def test_the_latest_session_is_still_found_when_its_header_is_damaged(agent_dir):
    folder = store.session_dir(agent_dir, Path("/project"))
    saved(folder, "older")
    path = session_of(user("q"), directory=folder).path
    path.write_bytes(path.read_bytes()[10:])
    assert store.latest(folder, Path("/project")) == path


def test_a_session_is_found_by_path_id_or_a_prefix_that_is_not_ambiguous(tmp_path):
    here = tmp_path / "here"
    paths = {name: saved(here, name) for name in ("ab", "abc", "abd")} | {"xy": saved(tmp_path / "there", "xyz")}
    for reference, path in paths.items():
        assert store.find(reference, here, tmp_path) == store.find(str(path), here, tmp_path) == path
    with pytest.raises(PiError, match="3 sessions"):
        store.find("a", here, tmp_path)
    for reference in ("q", "", "*"):
        with pytest.raises(PiError, match="No session"):
            store.find(reference, here, tmp_path)


@pytest.mark.parametrize("session_id", ["", "../x", "a/b", ".a", "a-", "a\n", "é", "a" * 300])
def test_an_id_that_could_not_name_a_file_is_refused(tmp_path, session_id):
    with pytest.raises(PiError, match="cannot be a session id"):
        Session.create(tmp_path, tmp_path, id=session_id)


def test_a_listing_describes_sessions_and_passes_over_everything_else(tmp_path):
    folder = tmp_path / "project"
    session = session_of(user("first \ud83d"), reply("a"), user("second"), directory=folder)
    session.append("session_info", name="Old")
    session.append("session_info", name="New")
    older = saved(folder, "older")
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "folder.jsonl").mkdir()
    (folder / "junk.jsonl").write_bytes(b"\xff junk")
    newest, oldest = store.list_sessions(folder)
    assert (newest.id, newest.name, newest.first_prompt, newest.message_count) == (session.id, "New", "first \ud83d", 3)
    assert (oldest.path, oldest.created_ms, oldest.modified_ms) == (older, 1735787045000, 10**12)
    assert store.list_all(tmp_path) == [newest, oldest]
    assert store.list_sessions(tmp_path / "absent") == []
