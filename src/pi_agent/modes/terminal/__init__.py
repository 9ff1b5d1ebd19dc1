"""The interactive mode. Finished output goes to the terminal's own scrollback, and only a few rows below it change."""

from pi_agent.modes.terminal.main import run_terminal

__all__ = ["run_terminal"]
