"""`pi --record FILE` and `pi --replay FILE`: a whole run in one cassette. The tools run for real both times."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pi_agent.prompt import manual_dir
from pi_ai import userfiles
from pi_ai.errors import ConfigError, PiError
from pi_ai.model import Model
from pi_ai.testing.cassette import UnusedRecordingWarning, recorded_models, use_cassette

_SECRET_FIELDS = ("key", "access", "refresh", "apiKey")


def recorded_model(path: str | Path) -> Model | None:
    """The model of the recording's first call. `None` if stock vcrpy made the file, as it does not say."""
    return next(iter(recorded_models(Path(path).expanduser())), None)


@contextmanager
def recording(record: str | None, replay: str | None, cwd: Path) -> Iterator[None]:
    """Put around `asyncio.run`, when either flag is given."""
    path = record or replay
    if not path or (record and replay):
        raise PiError("Give a file to either --record or --replay, not to both.")
    agent_dir = userfiles.default_agent_dir()
    variables = {"cwd": cwd, "agent_dir": agent_dir, "manual": manual_dir()}
    secrets = _stored_secrets(agent_dir) if record else ()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusedRecordingWarning)
        with use_cassette(path, "all" if record else "none", variables=variables, secrets=secrets) as cassette:
            yield
    if unused := len(cassette.unused):
        print(f"The run ended before the recording did. Calls left in {replay}: {unused}.", file=sys.stderr)


def _stored_secrets(agent_dir: Path) -> Iterator[str]:
    """The keys of every provider, not only the one in use: a tool may print these files."""
    for name in ("auth.json", "models.json"):
        with suppress(ConfigError):  # The run reports a file that it cannot read.
            yield from _secret_fields(userfiles.read_json(agent_dir / name))


def _secret_fields(value: object) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else ():
        if key in _SECRET_FIELDS and isinstance(item, str):
            yield item
        yield from _secret_fields(item)
