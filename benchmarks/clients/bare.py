"""The floor: httpx, a compiled JSON codec and a list."""

import chat
import httpx
import msgspec


def connect(job, transport=None):
    client = httpx.AsyncClient(transport=transport, limits=httpx.Limits(max_connections=None), timeout=None)
    url, request = job["model"]["baseUrl"] + "/chat/completions", chat.request(job)

    async def ask():
        pieces, rest = [], b""
        async with client.stream("POST", url, content=msgspec.json.encode(request)) as response:
            async for chunk in response.aiter_raw():
                *events, rest = (rest + chunk).split(b"\n\n")
                for event in events:
                    if event != b"data: [DONE]" and (choices := msgspec.json.decode(event[6:])["choices"]):
                        delta = choices[0]["delta"]
                        calls = delta.get("tool_calls")
                        pieces.append(calls[0]["function"]["arguments"] if calls else delta.get("content", ""))
        return chat.result(job, pieces)

    return ask
