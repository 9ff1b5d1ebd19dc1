from pathlib import Path

from pi_agent.runtime.commands import COMMANDS


def test_every_rpc_command_is_documented():
    page = (Path(__file__).parents[2] / "docs/rpc.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`{name}`" not in page] == []
