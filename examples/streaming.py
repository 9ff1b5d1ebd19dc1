"""Print a reply as it comes, with and without async. Needs OPENAI_API_KEY."""

import asyncio

import pi_ai

MODEL = "openai/gpt-5"

for event in pi_ai.stream_sync(MODEL, "Write a haiku about rain."):
    if event.type == "text_delta":
        print(event.delta, end="", flush=True)
print()


async def main() -> None:
    async with pi_ai.stream(MODEL, "Write a haiku about snow.") as reply:
        async for event in reply:
            if event.type == "text_delta":
                print(event.delta, end="", flush=True)
    print(f"\n{reply.message.raise_for_failure().usage.output} tokens")


asyncio.run(main())
