"""Replay in a test. Record once with `pytest --cassette-mode=once` and ANTHROPIC_API_KEY; then plain `pytest`."""

import pytest

import pi_ai


@pytest.mark.cassette
def test_the_model_knows_the_capital():
    reply = pi_ai.complete_sync("anthropic/claude-sonnet-5", "What is the capital of France?")
    assert "Paris" in reply.raise_for_failure().text
