"""The library and the `pi` command against a real llama.cpp server, which scripts/llama_server.py starts.

The model is tiny. It follows a plain request at temperature 0, but cannot finish a task, so each test takes one turn.
"""

import json
import os
import subprocess
import sys

import pytest

import pi_ai

SERVER = os.environ.get("PI_REAL_SERVER")
pytestmark = pytest.mark.skipif(not SERVER, reason="run through scripts/llama_server.py")

BASE_PATHS = {"openai-completions": "/v1", "openai-responses": "/v1", "anthropic-messages": ""}
OPTIONS = {"api_key": "unused", "temperature": 0, "max_tokens": 60}
READ = pi_ai.Tool(
    name="read",
    description="Read a file.",
    parameters={"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
)
# The prompt names the working directory. That differs in every run, and it is enough to change this model's answer.
NO_SYSTEM_PROMPT = """
from pi_agent.extensions import BeforeAgentStart

def setup(pi):
    @pi.on(BeforeAgentStart)
    async def drop_the_prompt(event, ctx):
        return event.replace(sections={})
"""
every_protocol = pytest.mark.parametrize("api", BASE_PATHS)


def model_for(api):
    return pi_ai.Model(id="smollm2", api=api, provider="local", base_url=SERVER + BASE_PATHS[api], context_window=8192)


async def ask_for_a_call(api):
    context = pi_ai.Context(messages=[pi_ai.UserMessage(content="Read the file notes.txt")], tools=[READ])
    return context, await pi_ai.complete(model_for(api), context, **OPTIONS)


@every_protocol
async def test_text_streams(api):
    async with pi_ai.stream(model_for(api), "What is the capital of France?", **OPTIONS) as reply:
        deltas = [event.delta async for event in reply if event.type == "text_delta"]
    message = reply.message.raise_for_failure()
    assert "Paris" in message.text
    assert len(deltas) > 1 and "".join(deltas) == message.text
    assert message.usage.input + message.usage.cache_read > 0 and message.usage.output > 0


@every_protocol
async def test_a_tool_call_arrives_with_its_arguments(api):
    _, message = await ask_for_a_call(api)
    assert message.raise_for_failure().stop_reason == "toolUse"
    assert [(call.name, call.arguments) for call in message.tool_calls] == [("read", {"path": "notes.txt"})]


@pytest.mark.parametrize("target", BASE_PATHS)
@every_protocol
async def test_a_tool_loop_goes_on_over_any_protocol(api, target):
    context, message = await ask_for_a_call(api)
    (call,) = message.tool_calls
    result = pi_ai.ToolResultMessage(tool_call_id=call.id, tool_name="read", content=[pi_ai.TextContent(text="Milk")])
    context = pi_ai.Context(messages=[*context.messages, message, result], tools=[READ])
    assert (await pi_ai.complete(model_for(target), context, **OPTIONS)).raise_for_failure().content


@every_protocol
async def test_a_prompt_beyond_the_window_is_an_overflow(api):
    model = model_for(api).model_copy(update={"context_window": 100_000})
    message = await pi_ai.complete(model, "one two three " * 4000, **OPTIONS)
    assert message.failure.kind == "overflow"


@pytest.fixture
def pi(agent_dir, tmp_path):
    """The command, with a provider named after each protocol."""
    sampling = {"temperature": 0, "stop": [". "], "stop_sequences": [". "]}  # One sentence, or it rambles on.
    model = {"id": "smollm2", "contextWindow": 8192, "maxTokens": 200, "samplingParams": sampling}
    providers = {
        api: {"api": api, "baseUrl": SERVER + path, "apiKey": "unused", "models": [model]}
        for api, path in BASE_PATHS.items()
    }
    (agent_dir / "models.json").write_text(json.dumps({"providers": providers}))
    (agent_dir / "extensions").mkdir()
    (agent_dir / "extensions/no_prompt.py").write_text(NO_SYSTEM_PROMPT)

    def start(api, *arguments):
        command = [sys.executable, "-m", "pi_agent", "--model", f"{api}/smollm2"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        return subprocess.Popen([*command, *arguments], cwd=tmp_path, text=True, **pipes)

    return start


def output_of(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return output


def test_pi_answers_over_chat_completions_and_continues_over_anthropic_messages(pi, agent_dir):
    assert "Paris" in output_of(pi("openai-completions", "--no-tools", "-p", "What is the capital of France?"))
    assert "Rome" in output_of(pi("anthropic-messages", "--no-tools", "-c", "-p", "What is the capital of Italy?"))

    (session,) = agent_dir.glob("sessions/*/*.jsonl")
    messages = [json.loads(line).get("message", {}) for line in session.read_text().splitlines()]
    first, second = [pi_ai.AssistantMessage.model_validate(m) for m in messages if m.get("role") == "assistant"]
    assert (first.api, second.api) == ("openai-completions", "anthropic-messages")
    assert second.usage.input + second.usage.cache_read > first.usage.total_tokens  # The server read the first turn.


def test_pi_executes_the_call_that_the_model_makes(pi, tmp_path):
    (tmp_path / "notes.txt").write_text("Buy oat milk.")
    prompt = 'Answer with a <tool_call> of the tool "read" whose arguments are {"path": "notes.txt"}'
    with pi("openai-completions", "--tools", "read", "--mode", "json", prompt) as process:
        ended = next((event for event in map(json.loads, process.stdout) if event["type"] == "tool_execution_end"), {})
        process.terminate()  # Given the result, this model only calls the tool again.
        process.communicate()
    assert (ended.get("toolName"), ended.get("isError")) == ("read", False)
    assert "Buy oat milk." in ended["result"]["content"][0]["text"]
