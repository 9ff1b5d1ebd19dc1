import asyncio

from pi_agent.sdk import Config, Runtime


async def main():
    async with Runtime(Config()) as runtime:
        print((await runtime.prompt("Go")).text)


asyncio.run(main())
