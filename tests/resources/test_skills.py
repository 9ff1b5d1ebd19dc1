import os

import pytest
import yaml
from hypothesis import HealthCheck, given, settings, strategies as st

from pi_agent.resources import skills_section

rewrites_one_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def load_one(place, content):
    place.write(place.user / "skills/pdf/SKILL.md", content)
    return place.load()


def test_the_prompt_lists_skills_without_their_instructions(place):
    path = place.skill(place.user / "skills/nested", "pdf")
    place.skill(place.home / ".agents/skills", "manual", "disable-model-invocation: true # slow\n")
    section = skills_section(place.load().skills)
    assert section.splitlines()[1:] == [f"- pdf ({path}): About pdf"]
    assert place.commands() == ["skill:manual", "skill:pdf"]
    assert skills_section([]) == ""


def test_the_command_loads_the_file_as_it_is_now(place):
    path = place.skill(place.user / "skills", "pdf")
    resources = place.load()
    path.write_text("---\ndescription: d\n---\nCosts $1.\n")
    text = resources.expand("/skill:pdf read\nit")
    assert text.startswith(f'<skill name="pdf" location="{path}">')
    assert text.endswith("\n\nCosts $1.\n</skill>\n\nread\nit")
    assert resources.expand("/skill:absent x") == "/skill:absent x"


@pytest.mark.parametrize(
    ("front", "description"),
    [
        ("description: Use when: a PDF is named", "Use when: a PDF is named"),
        ("description: >-\n  Folded: over\n\n  lines\nlicense: MIT", "Folded: over lines"),
        ("description: |\n  Literal\n  lines", "Literal lines"),
        ("description: Runs on\n  to: the next line", "Runs on to: the next line"),
        ("description:\n  Starts: below", "Starts: below"),
        ('description: "Say \\"hi\\": twice"  # note', 'Say "hi": twice'),
        ("description: 'It''s quoted'", "It's quoted"),
        ('description: "PDF" files only', '"PDF" files only'),
        ("description: **Bold** and `code`", "**Bold** and `code`"),
        ("description: [beta] Fixes #12 in C# # note", "[beta] Fixes #12 in C#"),
        ("description:\xa0Pasted\nmetadata:\n\xa0\xa0a: b", "Pasted"),
        ("description:\t2024", "2024"),
        ("  name: pdf\n  description: Indented", "Indented"),
        ("# note\ntools: [\n  a,\n]\nmetadata:\n  description: inner\ntags:\n- a\ndescription: Outer", "Outer"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n\r\n" + text.replace("\n", " \r\n")])
def test_front_matter_as_people_write_it(place, front, description, saved):
    resources = load_one(place, saved(f"---\n{front}\n---\nBody"))
    assert ([(each.name, each.description) for each in resources.skills], resources.notices) == (
        [("pdf", description)],
        [],
    )


@rewrites_one_file
@given(st.text("ab é:#'\"\\[]{}|>*&-\n", min_size=1).filter(str.strip), st.sampled_from([None, "'", '"', "|", ">"]))
def test_whatever_a_yaml_library_writes_reads_the_same(place, description, style):
    front = yaml.safe_dump({"description": description, "name": "pdf"}, default_style=style, width=20)
    front = front.replace('"description":', "description:")
    assert load_one(place, f"---\n{front}---\n").skills[0].description == " ".join(description.split())


@rewrites_one_file
@given(st.lists(st.sampled_from(["description:", "name: ", "\n", "  ", "---", *"x'\"[{&*!|>#?\x01"])).map("".join))
def test_any_front_matter_loads_or_is_named(place, front):
    resources = load_one(place, f"---\n{front}\n---\n")
    assert resources.skills or "pdf/SKILL.md" in resources.notices[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("No front matter", "needs a `description:`"),
        ("---\ndescription: never closed\n", "between two lines of `---`"),
        ('\n---\nname: pdf\ndescription: "open\n---\n', "SKILL.md:4: the front matter is not valid YAML"),
        ("---\ndescription: cut\noff here\n---\n", "SKILL.md:3: expected `key: value`"),
        ("---\ndescription: é\n---\n".encode("latin-1"), "SKILL.md:2: this is not UTF-8"),
        ("---\nmetadata:\n  " + "- " * 5000 + "\n---\n", "nested too deeply"),
        ("---\n" + "a: b\n" * 10_000 + "---\n", "longer than the limit"),
        ("x" * (2 << 20), "larger than the limit"),
    ],
    ids=range(8),
)
def test_a_broken_skill_is_named_and_the_rest_load(place, content, cause):
    place.skill(place.user / "skills", "whole")
    resources = load_one(place, content)
    [notice] = resources.notices
    assert cause in notice and "pdf/SKILL.md" in notice
    assert [each.name for each in resources.skills] == ["whole"]


def test_aliases_are_never_expanded(place):
    levels = "".join(f"  a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 40))
    resources = load_one(place, f"---\nmetadata:\n  a0: &a0 x\n{levels}description:\n  *a39\n---\n")
    assert len(resources.skills[0].description) < 100


def test_loops_pipes_and_dangling_links_do_not_stop_the_search(place):
    root = place.skill(place.user / "skills", "whole").parents[1]
    (root / "loop").symlink_to(root)
    (root / "self").symlink_to("self")
    (root / "again").symlink_to("whole")
    (root / "gone.md").symlink_to("nowhere")
    (root / "pipe").mkdir()
    os.mkfifo(root / "pipe/SKILL.md")
    resources = place.load()
    assert [each.name for each in resources.skills] == ["whole"]
    assert [notice.rpartition("/")[2] for notice in resources.notices] == [
        "gone.md does not exist.",
        "SKILL.md is not a regular file.",
    ]


def test_a_name_outside_the_standard_still_gives_a_command(place):
    resources = load_one(place, "---\nname: PDF Tools\ndescription: d\n---\nBody")
    assert "Loaded as PDF-Tools" in resources.notices[0]
    assert "Body" in resources.expand("/skill:PDF-Tools")


def test_loose_files_are_skills_only_with_a_description(place):
    place.write(place.user / "skills/README.md", "# Notes")
    place.write(place.user / "skills/loose.md", "---\ndescription: d\n---\n")
    place.skill(place.skill(place.user / "skills", "outer").parent, "bundled")
    place.write(place.user / "skills/lower/skill.md", "---\ndescription: d\n---\n")
    assert (place.commands(), place.load().notices) == (["skill:loose", "skill:lower", "skill:outer"], [])


def test_of_two_skills_with_one_name_the_more_specific_wins(place):
    user, project, named = (place.skill(each, "pdf") for each in (place.user / "skills", ".pi/skills", "extra"))
    assert place.load(trusted=True, skills=("extra",)).skills[0].path == named
    assert place.load(trusted=True).notices == [f"Skipped a skill. {user}: the name pdf is taken by {project}."]
