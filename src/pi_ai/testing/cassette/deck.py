"""The cassette in use: which calls are replayed, which are recorded, and what is said when one is missing."""

import datetime
import functools
import os
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, get_args
from urllib.parse import unquote

import httpx
import msgspec

from pi_ai import jsonio, transport
from pi_ai.builder import MessageBuilder
from pi_ai.errors import ConfigError, PiError
from pi_ai.jsonio import JsonObject
from pi_ai.loopback import is_loopback
from pi_ai.model import Model
from pi_ai.testing.cassette import file, match, takes
from pi_ai.testing.cassette.scrub import Scrubber

Mode = Literal["once", "none", "new_episodes", "all"]


class CassetteMiss(PiError):
    """A call has no recording, and may not be recorded. It is raised, so that it cannot pass for a model's failure."""


class UnusedRecordingWarning(UserWarning):
    """The cassette holds calls that the code no longer makes."""


class Settings(TypedDict, total=False):
    variables: Mapping[str, str | os.PathLike[str]]
    """Values that differ between runs, by name, in requests and in replies. `cwd` and `home` are always there."""
    ignore: Iterable[str]
    """Regular expressions for text in requests that does not count when they are compared."""
    secrets: Iterable[str]
    """More values to keep out of the file."""
    in_order: bool
    """Replay each model's recordings in their order, whatever the requests say."""
    against: str
    """What the label says that the calls were recorded against. Default: the hosts that were called."""


class Cassette:
    """The interceptor of one `use_cassette` block. Tasks and threads may share it."""

    def __init__(self, path: Path, mode: Mode, settings: Settings) -> None:
        if mode not in get_args(Mode):
            raise ValueError(f"mode must be one of {', '.join(get_args(Mode))}.")
        found = file.load(path)  # Also when it is to be replaced: a file that is not a cassette must not be.
        self.path, self._settings = path, settings
        self.offline = mode == "none" or (mode == "once" and found is not None)
        """Whether calls are only replayed."""
        if not self.offline:
            file.check_writable(path)
        self._tape = found if found and mode != "all" else file.Tape(version=1, interactions=[])
        variables = {"home": Path.home(), "cwd": Path.cwd(), **settings.get("variables", {})}
        self._scrubber = Scrubber(settings.get("secrets", ()), {name: str(each) for name, each in variables.items()})
        self._today = datetime.date.today().isoformat()
        self._outliner = match.Outliner([self._today, *self._tape.metadata.recorded_on], settings.get("ignore", ()))
        self._recorded_outline = functools.cache(self._outline_recording)
        self._unplayed = dict(enumerate(self._tape.interactions))
        self._by_text: dict[bytes, list[int]] = defaultdict(list)
        for index, each in self._unplayed.items():
            self._by_text[_text_key(each.model, _parsed(each.request.body))].append(index)
        self._takes: list[takes.Take] = []
        self._lock = threading.Lock()

    @property
    def recorded_against(self) -> list[str]:
        return self._tape.metadata.recorded_against

    @property
    def unused(self) -> list[int]:
        """The recorded calls that have not been replayed, counted from 1."""
        return [index + 1 for index in self._unplayed]

    async def send(
        self, request: httpx.Request, secrets: tuple[str, ...], forward: takes.Forward, out: MessageBuilder
    ) -> httpx.Response:
        with self._lock:
            if not self.offline:
                self._scrubber.learn(secrets)
                self._scrubber.learn_request(request)
            recorded = self._claim(request, out.model) if self._unplayed or self.offline else None
        if recorded:
            return await takes.play(recorded.response, request, self._scrubber)
        take = takes.Take(request, out)
        self._takes.append(take)  # Now, so that equal calls replay in the order in which they were made.
        return await take.start(forward)

    def _claim(self, request: httpx.Request, model: Model) -> file.Interaction | None:
        """The first unplayed recording that says the same, else the first that means the same."""
        hide = self._scrubber.hide
        ref, body = hide.text(model.ref), hide.json(jsonio.loads(request.content))
        index = next((each for each in self._by_text.get(_text_key(ref, body), ()) if each in self._unplayed), None)
        if index is None:
            sent = self._outline(ref, self._scrubber.url(request.url), body)
            index = next((each for each in self._unplayed if self._fits(each, sent)), None)
            if index is None and self.offline:
                raise CassetteMiss(self._explain(sent))
        return None if index is None else self._unplayed.pop(index)

    def _fits(self, index: int, sent: JsonObject) -> bool:
        if self._settings.get("in_order"):
            return self._tape.interactions[index].model in (None, sent["model"])
        return next(match.differences(*self._comparable(index, sent)), None) is None

    def _comparable(self, index: int, sent: JsonObject) -> tuple[JsonObject, JsonObject]:
        """The model's name stands for the URL and the body's `model`, which vary with the account and the region.

        Stock vcrpy does not record that name, so there those two are compared.
        """
        recorded = self._recorded_outline(index)
        keys = ("model", "body") if recorded["model"] else ("endpoint", "requested", "body")
        return {key: recorded[key] for key in keys}, {key: sent[key] for key in keys}

    def _outline_recording(self, index: int) -> JsonObject:
        recording = self._tape.interactions[index]
        body = self._scrubber.hide.json(_parsed(recording.request.body))
        return self._outline(recording.model, recording.request.uri, body)

    def _outline(self, ref: str | None, url: str, body: Any) -> JsonObject:
        body = self._outliner.outline(body)
        requested = body.pop("model", None) if isinstance(body, dict) else None
        endpoint = unquote("/".join(url.partition("?")[0].split("/")[-2:]))
        return {"model": ref, "endpoint": endpoint, "requested": requested, "body": body}

    def _explain(self, sent: JsonObject) -> str:
        missing = f"{self.path} has no recording of this call to {sent['model']}."
        recorded = range(len(self._tape.interactions))
        if not recorded:
            return f"{missing} The cassette is empty or does not exist. Record it first."
        if played := [index for index in recorded if self._fits(index, sent)]:
            return f"{missing} Call {played[-1] + 1} is the same, but each recording plays once. Record it again."
        nearest = min(self._unplayed or recorded, key=lambda index: match.distance(*self._comparable(index, sent)))
        diff = match.describe(*self._comparable(nearest, sent))
        return f"{missing} Nearest is call {nearest + 1} (- recorded, + now):\n{diff}\nIf this is meant, record again."

    def save(self) -> None:
        """Scrubbing waits until now, because a later call may reveal that something in an earlier one was a secret."""
        if not self._takes:
            return
        for take in self._takes:
            take.teach(self._scrubber)
        old, hide = self._tape.metadata, self._scrubber.hide
        hosts = ("a local server" if is_loopback(url.host) else self._host(url) for url in self._urls())
        against = [label] if (label := self._settings.get("against")) else hosts
        models = {take.out.model.ref: self._label_of(take.out.model) for take in self._takes}
        metadata = file.Label(
            list(dict.fromkeys([*old.recorded_against, *against])),
            sorted({*old.recorded_on, self._today}),
            old.models + [model for model in hide.json(list(models.values())) if model not in old.models],
        )
        interactions = self._tape.interactions + [take.interaction(self._scrubber) for take in self._takes]
        file.save(self.path, msgspec.structs.replace(self._tape, metadata=metadata, interactions=interactions))

    def _urls(self) -> list[httpx.URL]:
        return [take.request.url for take in self._takes]

    def _host(self, url: httpx.URL) -> str:
        return self._scrubber.url(url).split("/")[2]

    def _label_of(self, model: Model) -> JsonObject:
        """Only the fields that shape a request. Headers, and fields that we do not know, may hold a key."""
        record = model.model_dump(by_alias=True, exclude_none=True, include=Model.model_fields.keys() - {"headers"})
        return record | {"baseUrl": self._scrubber.url(httpx.URL(model.base_url))}


def _parsed(body: str | bytes | None) -> Any:
    """Stock vcrpy also records what is not a model call, such as the form that renews a token."""
    try:
        return jsonio.loads(body or "")
    except ValueError:
        return None


def _text_key(ref: str | None, body: Any) -> bytes:
    return jsonio.dumps([ref, body])


def recorded_models(path: Path) -> list[Model]:
    """The models that a cassette's calls went to, in the order of their first use."""
    tape = file.load(path)
    if tape is None:
        raise ConfigError(f"The cassette {path} is empty or does not exist. Record it first.")
    return [Model.model_validate(record) for record in tape.metadata.models]


@contextmanager
def use_cassette(path: str | os.PathLike[str], mode: Mode = "once", **settings: Unpack[Settings]) -> Iterator[Cassette]:
    """Record or replay every model call in this block, and in the tasks that it starts. Other tasks are untouched.

    `once` records if there is no file and otherwise replays, `none` only replays, `new_episodes` replays what it can
    and records the rest, and `all` records afresh.
    """
    for name in settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"use_cassette has no option {name}.")
    cassette = Cassette(Path(path).expanduser().absolute(), mode, settings)
    token = transport.interceptor.set(cassette)
    try:
        yield cassette
    finally:
        transport.interceptor.reset(token)
        cassette.save()
    if unused := cassette.unused:
        calls = ", ".join(map(str, unused[:10])) + ", ..." * (len(unused) > 10)
        message = f"{cassette.path} has recordings that were not used: call {calls}. Record it again to drop them."
        warnings.warn(message, UnusedRecordingWarning, stacklevel=3)
