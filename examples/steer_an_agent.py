"""Watch an agent, steer it, queue more work, and stop it at a budget. Needs ANTHROPIC_API_KEY."""

import asyncio

from pi_agent import Agent
from pi_agent.core.events import ToolExecutionEnd, TurnEnd
from pi_ai.record import Event

BUDGET_USD = 0.05


def stock(item: str) -> int:
    """How many of an item are in stock."""
    return len(item) * 7


async def main() -> None:
    agent = Agent("anthropic/claude-sonnet-5", tools=[stock])
    spent = 0.0

    def watch(event: Event) -> None:
        nonlocal spent
        match event:
            case ToolExecutionEnd():
                print(f"{event.tool_name}: {event.result.text}")
                agent.steer("Answer in one sentence.")
            case TurnEnd():
                spent += event.message.usage.cost.total
                if spent > BUDGET_USD:
                    agent.abort()

    agent.subscribe(watch)
    agent.follow_up("Now say it in French.")
    print((await agent.prompt("How many pencils do we have?")).raise_for_failure().text)


asyncio.run(main())
