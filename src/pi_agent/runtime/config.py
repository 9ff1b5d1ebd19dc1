"""How a runtime is set up. The command line's flags and the SDK's arguments both end here."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec

from pi_agent.core.tool import AgentTool
from pi_agent.extensions.loader import Setup
from pi_agent.resources import ResourceFlags
from pi_ai.client import Client
from pi_ai.jsonio import JsonObject
from pi_ai.model import Model, ThinkingLevel


class Config(msgspec.Struct, frozen=True, kw_only=True):
    cwd: Path | str = "."
    agent_dir: Path | str | None = None
    """Default: `PI_CODING_AGENT_DIR`, else `~/.pi/agent`."""
    trusted: bool | None = None
    """Whether to load the project's own `.pi` folder. Default: as saved in `trust.json`."""
    settings: JsonObject | None = None
    """Settings, by their JSON names, that win over the files."""

    model: Model | str | None = None
    """A model, or a pattern as `--model` takes it. Default: the session's, else the one in the settings."""
    provider: str | None = None
    api_key: str | None = None
    """For the provider of the first model only."""
    thinking: ThinkingLevel | None = None
    scoped_models: Sequence[str] = ()
    fallback: Sequence[Model | str] = ()
    max_cost: float | None = None
    """US dollars that this runtime may spend."""
    client: Client | None = None

    tools: Sequence[str] | None = None
    """Names and patterns to allow, or `+name` and `-name` to change the default selection."""
    exclude_tools: Sequence[str] = ()
    no_builtin_tools: bool = False
    custom_tools: Sequence[AgentTool | Callable[..., object]] = ()
    extensions: Sequence[Setup] = ()
    """`setup` functions, loaded after the extensions that are files."""
    flags: Mapping[str, bool | str] = {}
    """Values for the flags that extensions declare."""
    resources: ResourceFlags = ResourceFlags()

    session: Path | str | None = None
    """A session to open, by path or by the start of its id."""
    continue_latest: bool = False
    session_id: str | None = None
    fork: Path | str | None = None
    session_name: str | None = None
    session_dir: Path | str | None = None
    no_session: bool = False

    def __repr__(self) -> str:
        return f"Config(cwd={self.cwd!r}, ...)"  # Never the key.
