"""What the runtime emits besides the loop's events. `event_names` says which of these also reach extensions."""

from typing import Literal

from pi_agent.extensions.events import CompactionReason
from pi_agent.extensions.ui import Level
from pi_ai.jsonio import JsonObject
from pi_ai.model import ThinkingLevel
from pi_ai.record import Event


class AgentSettled(Event, frozen=True):
    """Nothing more will happen until the next prompt."""

    aborted: bool
    error_message: str | None = None
    """Set if the run broke off for a reason that is in no message, such as a full disk."""
    type: Literal["agent_settled"] = "agent_settled"


class QueueUpdate(Event, frozen=True):
    """The queued messages changed."""

    steering: list[str]
    follow_up: list[str]
    type: Literal["queue_update"] = "queue_update"


class CompactionStart(Event, frozen=True):
    """A compaction starts."""

    reason: CompactionReason
    type: Literal["compaction_start"] = "compaction_start"


class CompactionEnd(Event, frozen=True):
    """A compaction ended. Without a `result`, the history is as it was."""

    reason: CompactionReason
    result: JsonObject | None = None
    aborted: bool = False
    will_retry: bool = False
    error_message: str | None = None
    type: Literal["compaction_end"] = "compaction_end"


class AutoRetryStart(Event, frozen=True):
    """A request failed, and will be made again after a wait."""

    attempt: int
    max_attempts: int
    delay_ms: int
    error_message: str
    type: Literal["auto_retry_start"] = "auto_retry_start"


class AutoRetryEnd(Event, frozen=True):
    """The retries worked, ran out or were cancelled."""

    success: bool
    attempt: int
    final_error: str | None = None
    type: Literal["auto_retry_end"] = "auto_retry_end"


class SummarizationRetryScheduled(Event, frozen=True):
    """The request for a summary failed, and will be made again after a wait."""

    attempt: int
    max_attempts: int
    delay_ms: int
    error_message: str
    type: Literal["summarization_retry_scheduled"] = "summarization_retry_scheduled"


class SummarizationRetryAttemptStart(Event, frozen=True):
    """The request for a summary is being made again."""

    source: Literal["compaction", "branchSummary"]
    reason: CompactionReason | None
    type: Literal["summarization_retry_attempt_start"] = "summarization_retry_attempt_start"


class SummarizationRetryFinished(Event, frozen=True):
    """The retries of a summary are over."""

    type: Literal["summarization_retry_finished"] = "summarization_retry_finished"


class ModelFallback(Event, frozen=True):
    """The run goes on with the next model that the user listed. Both are given as `provider/id`."""

    from_model: str
    to_model: str
    error_message: str
    type: Literal["model_fallback"] = "model_fallback"


class ThinkingLevelChanged(Event, frozen=True):
    """The thinking level changed."""

    level: ThinkingLevel
    type: Literal["thinking_level_changed"] = "thinking_level_changed"


class SessionInfoChanged(Event, frozen=True):
    """The session was renamed."""

    name: str | None
    type: Literal["session_info_changed"] = "session_info_changed"


class EntryAppended(Event, frozen=True):
    """An extension stored something in the session."""

    entry: JsonObject
    type: Literal["entry_appended"] = "entry_appended"


class BashExecutionUpdate(Event, frozen=True):
    """More output from a command that the user ran."""

    id: object
    delta: str
    type: Literal["bash_execution_update"] = "bash_execution_update"


class Notice(Event, frozen=True):
    """Something that the user should be told. Headless modes put it on stderr."""

    message: str
    level: Level = "warning"
    type: Literal["notice"] = "notice"
