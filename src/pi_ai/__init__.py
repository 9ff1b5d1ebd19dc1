"""One typed interface to every LLM provider.

    reply = pi_ai.complete_sync("anthropic/claude-sonnet-5", "Name three primes.")
    print(reply.raise_for_failure().text)

`complete`, `stream` and `extract` are async, and each has a `_sync` form. `Options` lists their keywords.
"""

from typing import TYPE_CHECKING

from pi_ai.lazy import lazy_exports

__version__ = "0.1.0"

if TYPE_CHECKING:
    from pi_ai.auth import Credentials as Credentials
    from pi_ai.calls import complete as complete, stream as stream
    from pi_ai.catalog import Catalog as Catalog, get_model as get_model, get_models as get_models
    from pi_ai.catalog.ids import ModelId as ModelId, ProviderId as ProviderId
    from pi_ai.client import Client as Client
    from pi_ai.errors import ConfigError as ConfigError, PiError as PiError
    from pi_ai.events import (
        Done as Done,
        Error as Error,
        Start as Start,
        StreamEvent as StreamEvent,
        TextDelta as TextDelta,
        TextEnd as TextEnd,
        TextStart as TextStart,
        ThinkingDelta as ThinkingDelta,
        ThinkingEnd as ThinkingEnd,
        ThinkingStart as ThinkingStart,
        ToolCallDelta as ToolCallDelta,
        ToolCallEnd as ToolCallEnd,
        ToolCallStart as ToolCallStart,
    )
    from pi_ai.failure import Failure as Failure, FailureError as FailureError, FailureKind as FailureKind
    from pi_ai.functions import declare_tool as declare_tool
    from pi_ai.inspection import Preview as Preview, preview as preview
    from pi_ai.messages import (
        AssistantMessage as AssistantMessage,
        Context as Context,
        Cost as Cost,
        ImageContent as ImageContent,
        Message as Message,
        SystemMessage as SystemMessage,
        TextContent as TextContent,
        ThinkingContent as ThinkingContent,
        Tool as Tool,
        ToolCall as ToolCall,
        ToolResultMessage as ToolResultMessage,
        Usage as Usage,
        UserMessage as UserMessage,
    )
    from pi_ai.model import Model as Model, Price as Price, ThinkingLevel as ThinkingLevel
    from pi_ai.options import Options as Options, Request as Request
    from pi_ai.reply import Reply as Reply
    from pi_ai.structured import ExtractionError as ExtractionError, extract as extract, extract_sync as extract_sync
    from pi_ai.sync import SyncReply as SyncReply, complete_sync as complete_sync, stream_sync as stream_sync
    from pi_ai.wire import register_protocol as register_protocol
else:
    __getattr__, __dir__, __all__ = lazy_exports(
        __name__,
        {
            "auth": "Credentials",
            "calls": "complete stream",
            "catalog": "Catalog get_model get_models",
            "catalog.ids": "ModelId ProviderId",
            "client": "Client",
            "errors": "ConfigError PiError",
            "events": "Done Error Start StreamEvent TextDelta TextEnd "
            "TextStart ThinkingDelta ThinkingEnd ThinkingStart ToolCallDelta ToolCallEnd ToolCallStart",
            "failure": "Failure FailureError FailureKind",
            "functions": "declare_tool",
            "inspection": "Preview preview",
            "messages": "AssistantMessage Context Cost ImageContent Message SystemMessage "
            "TextContent ThinkingContent Tool ToolCall ToolResultMessage Usage UserMessage",
            "model": "Model Price ThinkingLevel",
            "options": "Options Request",
            "reply": "Reply",
            "structured": "ExtractionError extract extract_sync",
            "sync": "SyncReply complete_sync stream_sync",
            "wire": "register_protocol",
        },
    )
