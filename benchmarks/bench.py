"""What a row of the benchmark is, and the place in which one run of it happens."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import certifi
from msgspec import Struct

from benchmarks.replies import Plan
from benchmarks.subjects import CACHE
from pi_ai.testing.scripted.dialects import DIALECTS

CHAT = "openai-completions"
KEY = "sk-bench"
_TIMEOUT_S = 300
_QUIET = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "PI_OFFLINE": "1",
    "TAU_OFFLINE": "1",
    "TAU_NO_UPDATE_CHECK": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


class WrongResult(Exception):
    """A subject failed, or ended up with something other than what the server sent."""


class Sample(Struct, frozen=True):
    ms: float
    mb: float


class Figures(Struct, frozen=True):
    """Of a whole process."""

    started_s: float
    wall_ms: float
    cpu_ms: float
    mb: float


class Bench:
    """One run's empty home and project, and the way to the server."""

    def __init__(self, folder: Path, origins: dict[str, str], ca_file: Path, subject: str) -> None:
        self.subject = subject
        self.folder, self.project, self.agent_dir = folder, folder / "project", folder / "agent"
        self.project.mkdir()
        self.agent_dir.mkdir()
        self._origins, self._ca_file, self._report = origins, ca_file, folder / "figures"
        self.env = _QUIET | {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "PI_CODING_AGENT_DIR": str(self.agent_dir),
            "NODE_COMPILE_CACHE": str(CACHE / "node-compile-cache"),
            "AWS_BEDROCK_FORCE_HTTP1": "1",  # For Pi, as the server has no HTTP/2.
        }

    def model(self, plan: Plan, api: str = CHAT, scheme: str = "http") -> dict[str, Any]:
        """The record, in Pi's JSON, of a model that answers as `plan` says."""
        if scheme == "https":  # Each subject loads the usual authorities too, as it would for a real provider.
            bundle = self.folder / "authorities.pem"
            bundle.write_bytes(Path(certifi.where()).read_bytes() + self._ca_file.read_bytes())
            self.env |= {"NODE_EXTRA_CA_CERTS": str(self._ca_file), "SSL_CERT_FILE": str(bundle)}
        return {
            "id": DIALECTS[api].model,
            "name": "Bench",
            "api": api,
            "provider": "bench",
            "baseUrl": f"{self._origins[scheme]}/{plan.segment}/{api}",
            "reasoning": False,
            "input": ["text", "image"],
            "cost": {"input": 1, "output": 2, "cacheRead": 0, "cacheWrite": 0},
            "contextWindow": 1_000_000_000,
            "maxTokens": 32_000,
        }

    def configure(self, plan: Plan) -> None:
        """Make such a model the default one of `pi`."""
        model = self.model(plan)
        provider = {name: model.pop(name) for name in ("api", "baseUrl")} | {"apiKey": KEY}
        name = model.pop("provider")
        write_json(self.agent_dir / "models.json", {"providers": {name: provider | {"models": [model]}}})
        write_json(self.agent_dir / "settings.json", {"defaultProvider": name, "defaultModel": model["id"]})

    def start(self, command: list[str], **streams: Any) -> subprocess.Popen[bytes]:
        meter = [sys.executable, "-IS", Path(__file__).with_name("meter.py"), self._report]
        return subprocess.Popen([*meter, *command], cwd=self.project, env=self.env, start_new_session=True, **streams)

    def finish(self, process: subprocess.Popen[bytes]) -> tuple[str, Figures]:
        """Wait for a process from `start`. Gives the rest of its output, and its figures."""
        try:
            out, errors = process.communicate(timeout=_TIMEOUT_S)
        except BaseException:  # It is in a session of its own, so Ctrl+C does not reach it.
            os.killpg(process.pid, signal.SIGKILL)
            raise
        if process.returncode:
            raise WrongResult(f"status {process.returncode}: {(errors or b'').decode()[-2000:]}")
        started_s, wall_s, cpu_s, peak = map(float, self._report.read_text().split())
        peak_mb = peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return (out or b"").decode(), Figures(started_s, wall_s * 1000, cpu_s * 1000, peak_mb)

    def run(self, command: list[str]) -> tuple[str, Figures]:
        pipe = subprocess.PIPE
        return self.finish(self.start(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe))


class Row(Struct, frozen=True):
    name: str
    title: str
    """With `{size}` where the size goes."""
    measure: Callable[[Bench, int], Sample]
    subjects: tuple[str, ...]
    size: int = 1
    """The amount of work. A row of size 1 does not grow with `--scale`."""


def check(got: object, expected: object) -> None:
    if got != expected:
        raise WrongResult(f"expected {expected!r:.200}, got {got!r:.200}")


def write_json(path: Path, value: object) -> str:
    path.write_text(json.dumps(value))
    return str(path)
