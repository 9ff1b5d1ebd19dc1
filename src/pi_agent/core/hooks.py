"""Everything that the loop leaves to its owner. Subclass `Hooks` and override what you need."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from pi_agent.core.tool import AgentTool, ToolResult
from pi_ai.messages import AssistantMessage, Message, SystemMessage, Tool, ToolCall, ToolResultMessage, UserMessage
from pi_ai.model import Model
from pi_ai.options import Options
from pi_ai.record import Record


class Turn(msgspec.Struct, kw_only=True):
    """What the next request is made from."""

    model: Model
    messages: list[Record]
    """The history. The loop appends to this list."""
    tools: Sequence[AgentTool] = ()
    system_prompt: str | None = None
    options: Options = msgspec.field(default_factory=Options)
    preface: Sequence[Record] = ()
    """Messages to add ahead of the user's at the start of this turn, such as a change of prompt."""
    cwd: Path = msgspec.field(default_factory=Path.cwd)
    env: Mapping[str, str | None] = {}


class Block(msgspec.Struct, frozen=True):
    """A refusal of something that was about to happen."""

    reason: str = "It was blocked."


class Hooks:
    tool_execution: Literal["parallel", "sequential"] = "parallel"

    async def prepare_next_turn(self, turn: Turn, incoming: Sequence[Record]) -> Turn:
        """Called before every turn, with the messages that will open it. May swap the model, history or tools."""
        return turn

    async def transform_context(self, messages: list[Record]) -> list[Record]:
        """Change what one request holds, leaving the history alone."""
        return messages

    def convert_to_llm(self, messages: list[Record]) -> list[Message]:
        """Put an application's own kinds of message in a form that models take, or leave them out."""
        return [m for m in messages if isinstance(m, (SystemMessage, UserMessage, AssistantMessage, ToolResultMessage))]

    def declare_tools(self, turn: Turn) -> list[Tool] | None:
        """The request's tools. `None` if system messages in the history declare them."""
        return [tool.declaration for tool in turn.tools]

    async def get_api_key(self, model: Model) -> str | None:
        """Asked for each request, since tokens expire. `None` leaves it to the client."""
        return None

    def get_steering(self) -> Sequence[Record]:
        """Messages to deliver now. Asked after each turn, when all its results are in."""
        return ()

    def get_follow_up(self) -> Sequence[Record]:
        """Messages to go on with. Asked only when the run would otherwise end."""
        return ()

    def find_tool(self, turn: Turn, name: str, *, nested: bool) -> AgentTool | None:
        """The tool for a call from the model or, if `nested`, from another tool."""
        return next((tool for tool in turn.tools if tool.name == name), None)

    async def before_tool_call(self, call: ToolCall, parent_id: str | None) -> ToolCall | Block:
        """Sees valid arguments, and may change them. If it raises, the call does not run."""
        return call

    async def after_tool_call(self, call: ToolCall, result: ToolResult, parent_id: str | None) -> ToolResult:
        return result

    async def stop_after_turn(self, reply: AssistantMessage, results: list[ToolResultMessage]) -> bool:
        return False
