"""Chat Completions as plain data, for the clients that leave the protocol to their caller."""

import json


def request(job):
    context = job["context"]
    messages = [{"role": "system", "content": context["systemPrompt"]}, *map(_message, context["messages"])]
    tools = [{"type": "function", "function": tool} for tool in context["tools"]]
    body = {
        "model": job["model"]["id"],
        "messages": messages,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return body | {"tools": tools} if tools else body


def _message(message):
    if isinstance(message["content"], str):
        return {"role": "user", "content": message["content"]}
    text, *calls = message["content"]
    if message["role"] == "toolResult":
        return {"role": "tool", "tool_call_id": message["toolCallId"], "content": text["text"]}
    encoded = {"role": message["role"], "content": text["text"]}
    for call in calls:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        encoded["tool_calls"] = [{"id": call["id"], "type": "function", "function": function}]
    return encoded


def piece_of(chunk):
    """The text or the arguments in a chunk as the openai SDK and litellm give it."""
    if not chunk.choices:
        return ""
    delta = chunk.choices[0].delta
    return (delta.tool_calls[0].function.arguments if delta.tool_calls else delta.content) or ""


def result(job, pieces):
    text = "".join(pieces)
    return json.loads(text)["content"] if job["context"]["tools"] else text
