"""The benchmark's own checks, which are what make its figures worth reading. Nothing here is timed or installed."""

import re
import sys

import pytest

from benchmarks import command, library, report, subjects
from benchmarks.bench import Bench, Row, Sample, WrongResult
from benchmarks.replies import Plan
from benchmarks.server import serving
from tests.command import PI


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    ca_file = tmp_path_factory.mktemp("server") / "ca.pem"
    with serving(ca_file) as origins:
        yield origins, ca_file


@pytest.fixture
def bench(tmp_path_factory, server, monkeypatch):
    monkeypatch.setattr(subjects, "command", lambda _: PI)
    monkeypatch.setattr(subjects, "client", lambda *_: [sys.executable, str(subjects.CLIENTS / "ours_client.py")])
    return Bench(tmp_path_factory.mktemp("bench"), *server, "ours")


def row(name):
    return next(each for each in (*library.LIBRARY, *command.COMMAND) if each.name == name)


@pytest.mark.parametrize("name", ["cold-https", "tool-call", "turns", "resume-all"])
def test_a_row_runs_and_is_measured(bench, name):
    sample = row(name).measure(bench, 4)
    assert sample.ms > 0
    assert sample.mb > 10


def test_a_subject_that_ends_up_with_other_text_is_caught(bench, monkeypatch):
    monkeypatch.setattr(Plan, "result", "Something else")
    with pytest.raises(WrongResult, match="Something else"):
        row("deltas").measure(bench, 4)


def test_a_request_that_lacks_part_of_the_history_is_refused(bench, monkeypatch):
    monkeypatch.setattr(library.histories, "messages", lambda *_, **__: [])
    with pytest.raises(WrongResult, match="0 of 4 messages"):
        row("history").measure(bench, 4)


def test_a_missed_target_is_marked_and_a_bare_loop_is_no_peer():
    medians = {"ours": Sample(60, 10), "pi": Sample(100, 40), "tau": Sample(200, 30), "bare": Sample(30, 5)}
    table = report.comparison([(Row("x", "{size} things", print, (), 100), medians)], 10, ("ms", "mb"))
    assert table.endswith("| 1,000 things | 60 / 10 | 100 / 40 | 200 / 30 | 30 / 5 | **0.60** / 0.33 | 2.00 / 2.00 |")


def test_an_update_replaces_one_table_of_the_page_and_nothing_else(tmp_path, monkeypatch):
    before = report.PAGE.read_text(encoding="utf-8")
    monkeypatch.setattr(report, "PAGE", tmp_path / "page.md")
    report.PAGE.write_text(before, encoding="utf-8")
    report.update_page({"library": "NEW"})
    expected = re.sub(r"(?s)(<!-- library -->\n).*?(<!-- end -->)", r"\1NEW\n\2", before)
    assert report.PAGE.read_text(encoding="utf-8") == expected != before
