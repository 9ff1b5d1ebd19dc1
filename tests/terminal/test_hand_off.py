from pi_agent.modes.terminal.switching import hand_off
from pi_agent.sdk import Config, Runtime
from pi_ai.testing.scripted import call


async def test_a_switch_names_each_kind_of_repair_once(provider, project, agent_dir):
    provider.write_models_json(agent_dir)
    for _ in range(5):
        provider.will(call("bash", {"command": "true"}))
    provider.will("done")
    async with Runtime(Config(cwd=project, model=provider.model().ref)) as runtime:
        await runtime.prompt("go")
        _, repair = hand_off(runtime, provider.model("google-generative-ai")).splitlines()
    assert repair.endswith("a placeholder signature (and 4 more like it)")
