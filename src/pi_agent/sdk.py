"""The coding agent inside your own program."""

from pi_agent.runtime.config import Config
from pi_agent.runtime.runtime import Runtime

__all__ = ["Config", "Runtime"]
