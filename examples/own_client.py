"""Your own httpx client, key and concurrency limit, with standard logging. Needs OPENAI_API_KEY."""

import asyncio
import logging
import os

import httpx

import pi_ai

logging.basicConfig()
logging.getLogger("pi_ai").setLevel(logging.INFO)  # Retries. DEBUG adds a line for each call.


async def main() -> None:
    async with httpx.AsyncClient(headers={"x-team": "search"}) as http:
        client = pi_ai.Client(http=http, api_key=os.environ["OPENAI_API_KEY"], max_concurrency=2, max_retries=5)
        calls = [client.complete("openai/gpt-5", f"Define {word}.") for word in ("dawn", "noon", "dusk")]
        for reply in await asyncio.gather(*calls):
            print(reply.raise_for_failure().text)


asyncio.run(main())
