"""Through `pydantic_ai.direct`, which leaves out the cost of an agent."""

import harness
from pydantic_ai import messages as m
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition


def converted(message):
    if isinstance(message["content"], str):
        return m.ModelRequest([m.UserPromptPart(message["content"])])
    text, calls = message["content"][0]["text"], message["content"][1:]
    if message["role"] == "toolResult":
        return m.ModelRequest([m.ToolReturnPart(message["toolName"], text, message["toolCallId"])])
    if message["role"] == "user":
        return m.ModelRequest([m.UserPromptPart(text)])
    return m.ModelResponse([m.TextPart(text), *(m.ToolCallPart(c["name"], c["arguments"], c["id"]) for c in calls)])


def connect(job):
    context, provider = job["context"], OpenAIProvider(base_url=job["model"]["baseUrl"], api_key=job["key"])
    model = OpenAIChatModel(job["model"]["id"], provider=provider)
    history = [m.ModelRequest([m.SystemPromptPart(context["systemPrompt"])]), *map(converted, context["messages"])]
    tools = [ToolDefinition(name=tool["name"], parameters_json_schema=tool["parameters"]) for tool in context["tools"]]
    parameters = ModelRequestParameters(function_tools=tools)

    async def ask():
        async with model_request_stream(model, history, model_request_parameters=parameters) as stream:
            async for _ in stream:
                pass
        response = stream.get()
        return response.text or response.tool_calls[0].args_as_dict()["content"]

    return ask


harness.run(connect)
