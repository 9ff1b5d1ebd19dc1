import pytest

from tests.faults.rig import Rig


@pytest.fixture
def pi(provider, project, agent_dir, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    return Rig(provider, project, agent_dir)
