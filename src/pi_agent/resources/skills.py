"""Skills, after the Agent Skills standard: the prompt lists them, and their instructions are read on demand."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pi_agent.resources.found import SourceInfo
from pi_agent.resources.markdown import read_document
from pi_ai.errors import ConfigError

_MAX_NAME_CHARS = 64
_MAX_DESCRIPTION_CHARS = 1024


class Skill(msgspec.Struct, frozen=True):
    name: str
    description: str
    source_info: SourceInfo
    disable_model_invocation: bool = False

    @property
    def path(self) -> Path:
        return Path(self.source_info.path)

    def expand(self, request: str) -> str:
        """The instructions as they are on disk now, then the user's request."""
        # The original collapses a block with these two attributes when it shows the session.
        opening = f'<skill name="{self.name}" location="{str(self.path).replace(chr(34), "&quot;")}">'
        body = read_document(self.path).body
        return f"{opening}\nRelative paths below start at {self.path.parent}.\n\n{body}\n</skill>\n\n{request}".strip()


def is_skill_file(name: str) -> bool:
    """In any case, as a folder made on macOS or Windows may have it."""
    return name.lower() == "skill.md"


def load_skill(info: SourceInfo, notices: list[str]) -> Skill | None:
    """`None` for a loose Markdown file with no description, such as a README."""
    path = Path(info.path)
    fields = read_document(path).fields
    declared = is_skill_file(path.name)
    description = fields.get("description")
    if not description:
        if declared or info.source == "cli":
            raise ConfigError(f"{path}: a skill needs a `description:` in front matter, between two lines of `---`.")
        return None

    name = fields.get("name") or (path.parent.name if declared else path.stem)
    if len(name) > _MAX_NAME_CHARS or not re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name) or name != name.lower():
        name = "-".join(re.findall(r"[\w.:-]+", name))  # Whatever was written, the command has to be one word.
        if not name:
            raise ConfigError(f"{path}: the skill's name has no letter or digit.")
        notices.append(
            f"{path}: a skill's name should be up to {_MAX_NAME_CHARS} lower-case letters, digits and single hyphens."
            f" Loaded as {name}."
        )
    if len(description) > _MAX_DESCRIPTION_CHARS:
        notices.append(f"{path}: a skill's description should be up to {_MAX_DESCRIPTION_CHARS} characters.")
    manual = fields.get("disable-model-invocation", "").lower() in {"true", "yes", "on"}
    return Skill(name, description, info, manual)


def skills_section(skills: Iterable[Skill]) -> str:
    """For the system prompt. Empty if the model may choose no skill."""
    lines = [f"- {each.name} ({each.path}): {each.description}" for each in skills if not each.disable_model_invocation]
    if not lines:
        return ""
    advice = (
        "A skill is a file of instructions for one kind of task. If a task fits a skill below, read its file before"
        " you start, and follow it. Relative paths in a skill start at the folder of its file."
    )
    return "\n".join([advice, *lines])
