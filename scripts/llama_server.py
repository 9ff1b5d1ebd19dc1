"""Run a command beside a real llama.cpp server: `python scripts/llama_server.py pytest tests/real_server`.

The command finds the server's loopback URL in PI_REAL_SERVER. The server is the one that LLAMA_SERVER names, else the
`llama-server` on PATH, else one that micromamba installs from conda-forge. That and the model are kept in `.cache/`.
"""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
CACHE = SCRIPTS.parent / ".cache"
LOG = CACHE / "llama-server.log"
PACKAGE = "llama.cpp=9222=cpu*"
HOST = "127.0.0.1"
START_TIMEOUT_S = 120


def run_or_exit(command: list[str | Path], purpose: str) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"Could not {purpose}. The reason is printed above.")


def server_program() -> Path:
    if found := os.environ.get("LLAMA_SERVER") or shutil.which("llama-server"):
        if not shutil.which(found):
            sys.exit(f"LLAMA_SERVER is {found}, which is not a program.")
        return Path(found)
    prefix = CACHE / "llama"
    program = prefix / "bin/llama-server"
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit("llama.cpp is installed with micromamba, which is not on PATH. Install it, or set LLAMA_SERVER.")
        run_or_exit(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", PACKAGE], "install llama.cpp")
    return program


def model_file() -> Path:
    model = CACHE / "smollm2.gguf"
    if not model.exists():
        purpose = "build the model, which needs the gguf and huggingface_hub packages"
        run_or_exit([sys.executable, SCRIPTS / "small_model.py", model], purpose)
    return model


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def is_healthy(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


@contextmanager
def serving(program: Path, model: Path) -> Iterator[str]:
    port = free_port()
    options = f"--host {HOST} --port {port} --ctx-size 8192 --parallel 1 --threads 1 --offline --jinja".split()
    with LOG.open("wb") as log, subprocess.Popen([program, "-m", model, *options], stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start. See {LOG}.")
                time.sleep(0.1)
            yield f"http://{HOST}:{port}"
        finally:
            server.kill()  # It holds nothing worth saving, and would finish its reply before it heeded SIGTERM.


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    CACHE.mkdir(exist_ok=True)
    with serving(server_program(), model_file()) as url:
        return subprocess.run(command, env=os.environ | {"PI_REAL_SERVER": url}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
