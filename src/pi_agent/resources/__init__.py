"""What the user and a trusted project add to the agent: instructions, skills, templates, themes and extensions."""

from pi_agent.resources.found import Found, SourceInfo
from pi_agent.resources.instructions import ContextFile
from pi_agent.resources.loader import ResourceFlags, Resources, load_resources
from pi_agent.resources.skills import Skill, skills_section
from pi_agent.resources.templates import Template

__all__ = [
    "ContextFile",
    "Found",
    "ResourceFlags",
    "Resources",
    "Skill",
    "SourceInfo",
    "Template",
    "load_resources",
    "skills_section",
]
