"""A unit test with scripted replies. It needs no key, no file and no socket."""

from pi_agent import Agent
from pi_ai.testing import ScriptedModel, call


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def test_the_model_is_given_the_sum():
    with ScriptedModel(call("add", {"a": 1, "b": 2}), "It is 3.") as script:
        reply = Agent("openai/gpt-5", tools=[add]).prompt_sync("What is 1 + 2?")
    assert reply.text == "It is 3."
    assert script.requests[1].results[0].text == "3"
