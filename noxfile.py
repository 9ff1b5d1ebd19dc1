"""`uvx nox` runs what CI runs. `uvx nox -l` lists the rest."""

import os
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "types", "catalog", "tests", "acceptance"]

SCENARIOS = Path(__file__).resolve().parents[1] / "shared/acceptance/scenarios.py"
MODEL_CONVERTER = ("gguf", "huggingface-hub", "numpy")
OFFLINE = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "PI_OFFLINE": "1"}


def install(session: nox.Session, *more: str) -> None:
    """The project and its development tools, at the versions in constraints.txt."""
    session.install("--compile-bytecode", "-c", "constraints.txt", "-e", ".[all]", "--group", "dev", *more)
    session.env.update(OFFLINE)


@nox.session
def lint(session: nox.Session) -> None:
    """Ruff on all code, and the import layers."""
    install(session)
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    """mypy --strict on the source."""
    install(session)
    session.run("mypy")


@nox.session
def catalog(session: nox.Session) -> None:
    """Fail if the generated files are not what catalog/ builds."""
    install(session)
    session.run("python", "-m", "codegen", "build", "--check")
    session.run("python", "-m", "codegen", "records", "--check")


@nox.session
def tests(session: nox.Session) -> None:
    """The test suite. Arguments after `--` go to pytest."""
    install(session)
    session.run("pytest", *(session.posargs or ["-q", "-n", "auto"]))


@nox.session
def acceptance(session: nox.Session) -> None:
    """Black-box scenarios from the reference data. Two of them need the original Pi, in PI_ORIGINAL."""
    if not SCENARIOS.exists():
        session.skip("the reference data in ../shared is absent")
    if not os.environ.get("PI_ORIGINAL"):
        session.skip("PI_ORIGINAL is not set; .ci/run shows how to install the original")
    install(session)
    groups = session.posargs or ["core", "sessions", "rpc", "resources", "mcp"]
    session.run("python", "-B", SCENARIOS, "--target", "ours", *groups, env={"PI_OURS": f"{session.bin}/pi"})


@nox.session(name="real-server")
def real_server(session: nox.Session) -> None:
    """End-to-end tests against llama.cpp on loopback. Needs micromamba, and about 1.4 GB in .cache/."""
    install(session, *MODEL_CONVERTER)
    session.run("python", "scripts/llama_server.py", "pytest", "tests/real_server", *session.posargs)


@nox.session
def record(session: nox.Session) -> None:
    """Record cassettes/ again."""
    install(session, *MODEL_CONVERTER)
    session.run("python", "scripts/llama_server.py", "python", "scripts/record_cassettes.py", *session.posargs)


@nox.session
def benchmarks(session: nox.Session) -> None:
    """Time this project beside its peers and a bare httpx loop."""
    install(session)
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session(venv_backend="none")
def constraints(session: nox.Session) -> None:
    """Move constraints.txt to the newest versions that pyproject.toml allows."""
    plain = ("--no-hashes", "--no-header", "--no-annotate", "--no-emit-project", "--quiet")
    session.run("uv", "export", "--upgrade", "--all-extras", *plain, "-o", "constraints.txt")
