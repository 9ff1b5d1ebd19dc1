import chat
import harness
from openai import AsyncOpenAI


def connect(job):
    client, request = AsyncOpenAI(base_url=job["model"]["baseUrl"], api_key=job["key"]), chat.request(job)

    async def ask():
        chunks = await client.chat.completions.create(**request)
        return chat.result(job, [chat.piece_of(chunk) async for chunk in chunks])

    return ask


harness.run(connect)
