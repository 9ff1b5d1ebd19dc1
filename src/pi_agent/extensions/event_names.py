"""The events that reach handlers, by Pi's names for them. No other can be asked for."""

from pi_agent.core import events as loop
from pi_agent.extensions import events, lifecycle
from pi_ai.errors import PiError, did_you_mean
from pi_ai.record import Event

_KINDS: tuple[type[Event], ...] = (
    events.SessionStart,
    events.SessionShutdown,
    events.SessionBeforeSwitch,
    events.SessionBeforeFork,
    events.SessionBeforeTree,
    events.SessionTree,
    lifecycle.SessionInfoChanged,
    events.Input,
    events.UserBash,
    events.BeforeAgentStart,
    loop.AgentStart,
    loop.TurnStart,
    events.BuildingContext,
    events.BeforeProviderRequest,
    events.AfterProviderResponse,
    loop.MessageStart,
    loop.MessageUpdate,
    loop.MessageEnd,
    loop.ToolExecutionStart,
    events.ToolCalling,
    loop.ToolExecutionUpdate,
    events.ToolReturning,
    loop.ToolExecutionEnd,
    loop.TurnEnd,
    loop.AgentEnd,
    events.AgentBeforeSettle,
    lifecycle.AgentSettled,
    events.ModelSelect,
    lifecycle.ThinkingLevelChanged,
    lifecycle.ModelFallback,
    lifecycle.AutoRetryStart,
    lifecycle.AutoRetryEnd,
    lifecycle.CompactionStart,
    events.SessionBeforeCompact,
    lifecycle.CompactionEnd,
    lifecycle.SummarizationRetryScheduled,
    lifecycle.SummarizationRetryAttemptStart,
    lifecycle.SummarizationRetryFinished,
)
NAMES: dict[type[Event], str] = {kind: kind.__struct_defaults__[-1] for kind in _KINDS}
"""An event's last field is its `type`."""

_BY_NAME = {name: kind for kind, name in NAMES.items()} | {"thinking_level_select": lifecycle.ThinkingLevelChanged}

INSTEAD = {
    "session_compact": "`compaction_end`, which then has a `result`",
    "session_compact_failed": "`compaction_end`, which then has no `result`",
    "context_with_system": "`context`, which has the system messages too",
    "before_provider_headers": "`before_provider_request`, which has the headers too",
    "provider_stream_event": "`message_update`, which is the same on every protocol",
    "resources_discover": "`pi.add_resources`",
    "mcp_servers_change": "`pi.mcp_server`",
    "project_trust": "`trust.json` or the `defaultProjectTrust` setting",
}
"""What does the job of the events that only the TypeScript Pi has."""


def find_event(event: type[Event] | str) -> type[Event]:
    """The class that a class or a name stands for. Raises for one that no handler would ever be given."""
    if kind := _BY_NAME.get(event) if isinstance(event, str) else event if event in NAMES else None:
        return kind
    name = str(getattr(event, "__name__", event))
    hint = f" Use {INSTEAD[name]}." if name in INSTEAD else did_you_mean(name, _BY_NAME)
    raise PiError(f"Handlers get no event {name!r}.{hint}")
