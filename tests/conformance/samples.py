"""Values that the conformance tests share."""

import pi_ai
from pi_ai.testing.scripted import APIS

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
IMAGE = pi_ai.ImageContent(data=PNG, mime_type="image/png")
READ = pi_ai.Tool(
    name="read",
    description="Read a file.",
    parameters={"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
)
ASK = pi_ai.Context(system_prompt="Be brief.", messages=[pi_ai.UserMessage(content="Read a and b.")], tools=[READ])

RESPONSES = ("openai-responses", "azure-openai-responses", "openai-codex-responses")
GEMINI = ("google-generative-ai", "google-vertex")


def all_but(*apis):
    return [api for api in APIS if api not in apis]


def answered(context, message, *content):
    """The context, then the message, then a result with this content for each of its calls."""
    results = [
        pi_ai.ToolResultMessage(tool_call_id=call.id, tool_name=call.name, content=list(content))
        for call in message.tool_calls
    ]
    return context.model_copy(update={"messages": [*context.messages, message, *results]})


def at(body, path):
    """The value at a dotted path, or None."""
    for name in path.split("."):
        body = (body or {}).get(name)
    return body
