"""Typed functions as tools. Needs ANTHROPIC_API_KEY."""

import datetime

from pi_agent import Agent, ToolContext, tool


def weekday(day: datetime.date) -> str:
    """The day of the week on which a date falls.

    Args:
        day: Any date, past or future.
    """
    return day.strftime("%A")


@tool(name="where")
async def working_folder(context: ToolContext) -> str:
    """The folder that the program runs in."""
    return str(context.cwd)


agent = Agent("anthropic/claude-sonnet-5", tools=[weekday, working_folder])
print(agent.prompt_sync("On what day of the week did 2000 begin?").raise_for_failure().text)
