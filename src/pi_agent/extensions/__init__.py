"""Everything that an extension imports. An extension is a Python file or package with `def setup(pi)`."""

from typing import TYPE_CHECKING

from pi_agent.core.events import (
    AgentEnd,
    AgentStart,
    MessageEnd,
    MessageStart,
    MessageUpdate,
    ToolExecutionEnd,
    ToolExecutionStart,
    ToolExecutionUpdate,
    TurnEnd,
    TurnStart,
)
from pi_agent.core.hooks import Block
from pi_agent.core.tool import AgentTool, ToolContext, ToolError, ToolResult
from pi_agent.extensions.api import ExtensionAPI
from pi_agent.extensions.context import ExtensionContext
from pi_agent.extensions.events import (
    AfterProviderResponse,
    AgentBeforeSettle,
    BeforeAgentStart,
    BeforeProviderRequest,
    BuildingContext,
    Continue,
    Handled,
    Input,
    ModelSelect,
    SessionBeforeCompact,
    SessionBeforeFork,
    SessionBeforeSwitch,
    SessionBeforeTree,
    SessionShutdown,
    SessionStart,
    SessionTree,
    ToolCalling,
    ToolReturning,
    UserBash,
    UseSummary,
)
from pi_agent.extensions.lifecycle import (
    AgentSettled,
    AutoRetryEnd,
    AutoRetryStart,
    CompactionEnd,
    CompactionStart,
    ModelFallback,
    SessionInfoChanged,
    SummarizationRetryAttemptStart,
    SummarizationRetryFinished,
    SummarizationRetryScheduled,
    ThinkingLevelChanged,
)
from pi_agent.extensions.programs import Completed
from pi_agent.extensions.registrations import Exposure, Flag, Namespace, RegisteredTool
from pi_agent.extensions.ui import UI
from pi_agent.session.messages import CustomMessage
from pi_agent.tools import ShellOutcome, ToolConfig
from pi_ai.errors import PiError
from pi_ai.messages import AssistantMessage, ImageContent, TextContent, ToolResultMessage, UserMessage

if TYPE_CHECKING:
    from pi_agent.core.function_tool import tool
else:

    def __getattr__(name: str) -> object:
        """`tool` brings in pydantic's schema generator, which a plain run does without."""
        if name != "tool":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pi_agent.core.function_tool import tool

        return tool


__all__ = [
    "UI",
    "AfterProviderResponse",
    "AgentBeforeSettle",
    "AgentEnd",
    "AgentSettled",
    "AgentStart",
    "AgentTool",
    "AssistantMessage",
    "AutoRetryEnd",
    "AutoRetryStart",
    "BeforeAgentStart",
    "BeforeProviderRequest",
    "Block",
    "BuildingContext",
    "CompactionEnd",
    "CompactionStart",
    "Completed",
    "Continue",
    "CustomMessage",
    "Exposure",
    "ExtensionAPI",
    "ExtensionContext",
    "Flag",
    "Handled",
    "ImageContent",
    "Input",
    "MessageEnd",
    "MessageStart",
    "MessageUpdate",
    "ModelFallback",
    "ModelSelect",
    "Namespace",
    "PiError",
    "RegisteredTool",
    "SessionBeforeCompact",
    "SessionBeforeFork",
    "SessionBeforeSwitch",
    "SessionBeforeTree",
    "SessionInfoChanged",
    "SessionShutdown",
    "SessionStart",
    "SessionTree",
    "ShellOutcome",
    "SummarizationRetryAttemptStart",
    "SummarizationRetryFinished",
    "SummarizationRetryScheduled",
    "TextContent",
    "ThinkingLevelChanged",
    "ToolCalling",
    "ToolConfig",
    "ToolContext",
    "ToolError",
    "ToolExecutionEnd",
    "ToolExecutionStart",
    "ToolExecutionUpdate",
    "ToolResult",
    "ToolResultMessage",
    "ToolReturning",
    "TurnEnd",
    "TurnStart",
    "UseSummary",
    "UserBash",
    "UserMessage",
    "tool",
]
