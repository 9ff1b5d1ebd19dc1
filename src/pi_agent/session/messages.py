"""The messages that only the coding agent knows, and what a model is shown in their place."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from pi_ai.messages import (
    AssistantMessage,
    Message,
    SystemMessage,
    ToolResultMessage,
    UserBlock,
    UserMessage,
    text_of,
)
from pi_ai.record import Record, now_ms


class _Aside(Record):
    """A message that reaches the model as the user's."""

    timestamp: int = Field(default_factory=now_ms)

    def _content_for_model(self) -> str | list[UserBlock]:
        raise NotImplementedError

    def as_user(self) -> UserMessage:
        return UserMessage(content=self._content_for_model(), timestamp=self.timestamp)


class BashExecutionMessage(_Aside):
    """A command that the user ran with `!`."""

    role: Literal["bashExecution"] = "bashExecution"
    command: str
    output: str = ""
    exit_code: int | None = None
    cancelled: bool = False
    truncated: bool = False
    full_output_path: str | None = None
    full_output_error: str | None = None
    exclude_from_context: bool | None = None

    @property
    def text(self) -> str:
        parts = [f"Ran `{self.command}`\n" + (f"```\n{self.output}\n```" if self.output else "It printed nothing.")]
        if self.cancelled:
            parts.append("It was cancelled.")
        elif self.exit_code:
            parts.append(f"It exited with status {self.exit_code}.")
        if self.truncated:
            whole = f" All of it is in {self.full_output_path}" if self.full_output_path else ""
            parts.append(f"The output was shortened.{whole}")
        return "\n\n".join(parts)

    def _content_for_model(self) -> str:
        return self.text


class CustomMessage(_Aside):
    """Context from an extension."""

    role: Literal["custom"] = "custom"
    custom_type: str
    content: str | list[UserBlock]
    display: bool = True
    details: Any = None
    """For the extension. The model never sees it."""

    @property
    def text(self) -> str:
        return text_of(self.content)

    def _content_for_model(self) -> str | list[UserBlock]:
        return self.content


class _Summary(_Aside):
    summary: str

    @property
    def text(self) -> str:
        return self.summary


class BranchSummaryMessage(_Summary):
    role: Literal["branchSummary"] = "branchSummary"
    from_id: str | None = None

    def _content_for_model(self) -> str:
        return f"We tried another path and then returned here. Notes on it:\n\n<summary>\n{self.summary}\n</summary>"


class CompactionSummaryMessage(_Summary):
    role: Literal["compactionSummary"] = "compactionSummary"
    tokens_before: int = 0

    def _content_for_model(self) -> str:
        return f"These notes stand in for our conversation up to here:\n\n<summary>\n{self.summary}\n</summary>"


AgentMessage = Annotated[
    SystemMessage
    | UserMessage
    | AssistantMessage
    | ToolResultMessage
    | BashExecutionMessage
    | CustomMessage
    | BranchSummaryMessage
    | CompactionSummaryMessage,
    Field(discriminator="role"),
]

MESSAGE_TYPES: dict[str, type[AgentMessage]] = {
    "system": SystemMessage,
    "user": UserMessage,
    "assistant": AssistantMessage,
    "toolResult": ToolResultMessage,
    "bashExecution": BashExecutionMessage,
    "custom": CustomMessage,
    "branchSummary": BranchSummaryMessage,
    "compactionSummary": CompactionSummaryMessage,
}
_PLAIN_ROLES = frozenset({"system", "user", "assistant", "toolResult"})


def to_llm(messages: Iterable[AgentMessage]) -> list[Message]:
    """What a model is given for these messages. Those that it knows pass through as the same objects."""
    shown: list[Any] = []
    for message in messages:
        if message.role in _PLAIN_ROLES:  # `isinstance` on a pydantic model is ten times slower.
            shown.append(message)
        elif isinstance(message, _Aside) and not (message.role == "bashExecution" and message.exclude_from_context):
            shown.append(message.as_user())
    return shown
