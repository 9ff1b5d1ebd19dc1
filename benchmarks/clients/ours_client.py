import harness

import pi_ai


def connect(job):
    model, context = pi_ai.Model.model_validate(job["model"]), pi_ai.Context.model_validate(job["context"])

    async def ask():
        reply = pi_ai.stream(model, context, api_key=job["key"], max_retries=0)
        text = "".join([event.delta async for event in reply if event.type == "text_delta"])
        return text or reply.message.raise_for_failure().tool_calls[0].arguments["content"]

    return ask


harness.run(connect)
