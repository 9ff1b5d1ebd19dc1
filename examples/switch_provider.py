"""One conversation, three providers. Needs ANTHROPIC_API_KEY, OPENAI_API_KEY and GEMINI_API_KEY."""

from pi_agent import Agent


def price(item: str) -> float:
    """The price of an item, in euros."""
    return 2.5


agent = Agent("anthropic/claude-sonnet-5", tools=[price], thinking="low")
print(agent.prompt_sync("What does a coffee cost?").raise_for_failure().text)

# Thinking, signatures and tool-call ids are made valid for each new model on the way out.
agent.model = "openai/gpt-5"
print(agent.prompt_sync("And three of them?").raise_for_failure().text)

agent.model = "google/gemini-3.5-flash"
print(agent.prompt_sync("Sum up our conversation.").raise_for_failure().text)
