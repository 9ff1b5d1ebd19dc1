import harness
from pydantic import TypeAdapter
from tau_agent.messages import AgentMessage
from tau_agent.tools import AgentTool
from tau_ai import OpenAICompatibleConfig, OpenAICompatibleProvider


def connect(job):
    context = job["context"]
    provider = OpenAICompatibleProvider(OpenAICompatibleConfig(api_key=job["key"], base_url=job["model"]["baseUrl"]))
    request = {
        "model": job["model"]["id"],
        "system": context["systemPrompt"],
        "messages": TypeAdapter(list[AgentMessage]).validate_python(context["messages"]),
        "tools": [AgentTool(**tool, label=tool["name"], execute_fn=None) for tool in context["tools"]],
    }

    async def ask():
        pieces = []
        async for event in provider.stream_response(**request):
            if event.type == "text_delta":
                pieces.append(event.delta)
            elif event.type == "toolcall_end":
                pieces.append(event.tool_call.arguments["content"])
        return "".join(pieces)

    return ask


harness.run(connect)
