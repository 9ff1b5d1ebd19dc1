"""One call, from plain code or a notebook. Needs ANTHROPIC_API_KEY."""

import pi_ai

reply = pi_ai.complete_sync("anthropic/claude-sonnet-5", "Name three primes.").raise_for_failure()
print(reply.text)
print(f"{reply.usage.total_tokens} tokens, ${reply.usage.cost.total:.4f}")
