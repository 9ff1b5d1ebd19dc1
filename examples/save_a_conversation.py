"""Keep a conversation as JSON, and go on with it later. Needs ANTHROPIC_API_KEY."""

from pathlib import Path

import pi_ai

file = Path("conversation.json")
context = pi_ai.Context.model_validate_json(file.read_bytes()) if file.exists() else pi_ai.Context()

context.messages.append(pi_ai.UserMessage(content="Tell me one more fact about owls."))
reply = pi_ai.complete_sync("anthropic/claude-sonnet-5", context).raise_for_failure()
context.messages.append(reply)

file.write_text(context.model_dump_json(by_alias=True, exclude_none=True), encoding="utf-8")
print(reply.text)
