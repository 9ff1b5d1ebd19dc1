import chat
import harness
import litellm


def connect(job):
    way = {"custom_llm_provider": "openai", "api_base": job["model"]["baseUrl"], "api_key": job["key"]}
    request = chat.request(job) | way

    async def ask():
        return chat.result(job, [chat.piece_of(chunk) async for chunk in await litellm.acompletion(**request)])

    return ask


harness.run(connect)
