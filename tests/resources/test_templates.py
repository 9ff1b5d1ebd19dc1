import pytest
from hypothesis import given, strategies as st

from pi_agent.resources import SourceInfo, Template


def expand(body, arguments):
    return Template("t", "", None, body, SourceInfo("t.md", "cli", "temporary", "top-level")).expand(arguments)


@pytest.mark.parametrize(
    ("body", "arguments", "expected"),
    [
        ("$1|$2|$3|$0", "a\n b", "a|b||"),
        ("$@|$ARGUMENTS", "a  'b c'", "a b c|a b c"),
        ("${1:-x, y}|${@:-none}", "", "x, y|none"),
        ("${1:-x}|${2}", '"" b', "x|b"),
        ("${@:2}|${@:2:1}|${@:0}|${@:9}|${@:1:0}", "a b c", "b c|b|a b c||"),
        ("$10", "1 2 3 4 5 6 7 8 9 ten", "ten"),
        ("$HOME ${x} $ ${1", "a", "$HOME ${x} $ ${1"),
        ("$1|$2", "doesn't won't", "doesn't|won't"),
        ("$1|$2", '"never closed', '"never|closed'),
        ("$1", r'"the \"fast\" path"', 'the "fast" path'),
        ("$1|$2", r'C:\new "a\1b"', r"C:\new|a\1b"),
    ],
)
def test_substitution(body, arguments, expected):
    assert expand(body, arguments) == expected


@given(st.lists(st.text("a$1@{}:- \n'\"\\é").filter(lambda value: not value.endswith("\\")), max_size=5))
def test_quoted_arguments_arrive_exactly_as_typed(values):
    typed = " ".join('"' + value.replace('"', '\\"') + '"' for value in values)
    body = "".join(f"<${position + 1}>" for position in range(len(values))) + "<$@>"
    assert expand(body, typed) == "".join(f"<{value}>" for value in [*values, " ".join(values)])


@given(st.text("ab \n'\"\\"))
def test_no_letter_of_the_arguments_is_ever_lost(typed):
    assert [*filter(str.isalpha, expand("$@", typed))] == [*filter(str.isalpha, typed)]


def test_a_file_becomes_a_command(place):
    path = place.write(place.user / "prompts/fix.md", "---\nargument-hint: [file] [line]\n---\n\nFix $1.\nNow.\n")
    place.write(place.user / "prompts/sub/nested.md", "Not loaded")
    resources = place.load()
    assert resources.templates[0].argument_hint == "[file] [line]"
    assert resources.expand("/fix a.py") == "Fix a.py.\nNow."
    for other in ("/fixed a", "see /fix", "/", "/skill:fix"):
        assert resources.expand(other) == other
    info = {"path": str(path), "source": "auto", "scope": "user", "origin": "top-level", "baseDir": str(place.user)}
    assert resources.commands() == [{"name": "fix", "description": "Fix $1.", "source": "prompt", "sourceInfo": info}]


def test_a_template_may_open_with_a_rule(place):
    place.write(place.user / "prompts/rule.md", "---\nBelow the rule")
    assert place.load().expand("/rule") == "---\nBelow the rule"
