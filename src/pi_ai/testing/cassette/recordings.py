"""Finds the recording that answers a request, or says why there is none."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from pi_ai import jsonio
from pi_ai.jsonio import JsonObject
from pi_ai.testing.cassette import match
from pi_ai.testing.cassette.file import Interaction
from pi_ai.testing.cassette.rewrite import Substitution


class Asked(NamedTuple):
    """A request, recorded or live."""

    model: str | None
    url: str
    body: Any

    @classmethod
    def of(cls, recording: Interaction) -> "Asked":
        try:
            body = jsonio.loads(recording.request.body or "")
        except ValueError:  # Stock vcrpy also records what is no model call, such as the form that renews a token.
            body = None
        return cls(recording.model, recording.request.uri, body)

    @property
    def digest(self) -> int:
        return hash(jsonio.dumps([self.model, self.body]))


class Recordings:
    """Each recording plays once. Outlines are made only for requests that have no exact match."""

    def __init__(
        self, interactions: Sequence[Interaction], outliner: match.Outliner, hide: Substitution, *, in_order: bool
    ) -> None:
        self._all, self._outliner, self._hide, self._in_order = interactions, outliner, hide, in_order
        self.unplayed = dict(enumerate(interactions))
        self._by_digest: dict[int, list[int]] = defaultdict(list)
        for index, each in self.unplayed.items():
            self._by_digest[Asked.of(each).digest].append(index)
        self._outline_at = functools.cache(self._outline_recording)

    def claim(self, asked: Asked) -> Interaction | None:
        """The first unplayed recording that says the same, else the first that means the same."""
        same = () if self._in_order else self._by_digest.get(asked.digest, ())
        index = next((each for each in same if each in self.unplayed), None)
        if index is None:
            sent = self._outline(asked)
            index = next((each for each in self.unplayed if self._fits(each, sent)), None)
        return None if index is None else self.unplayed.pop(index)

    def explain_miss(self, asked: Asked) -> str:
        recorded, sent = range(len(self._all)), self._outline(asked)
        if not recorded:
            return "The cassette is empty or does not exist."
        if played := [index for index in recorded if self._fits(index, sent)]:
            return f"Call {played[-1] + 1} fits, but each recording plays once."
        nearest = min(self.unplayed or recorded, key=lambda index: match.distance(*self._comparable(index, sent)))
        return f"Nearest is call {nearest + 1} (- recorded, + now):\n{match.describe(*self._comparable(nearest, sent))}"

    def _fits(self, index: int, sent: JsonObject) -> bool:
        if self._in_order:
            return self._all[index].model in (None, sent["model"])
        return next(match.differences(*self._comparable(index, sent)), None) is None

    def _comparable(self, index: int, sent: JsonObject) -> tuple[JsonObject, JsonObject]:
        """The model's name stands for the URL and the body's `model`, which vary with the account and the region.

        Stock vcrpy does not record that name, so there those two are compared.
        """
        recorded = self._outline_at(index)
        keys = ["model", "body"] if recorded["model"] else ["endpoint", "requested", "body"]
        if self._all[index].cut_off:  # Another limit would have given another reply.
            keys.append("output limit")
        return {key: recorded[key] for key in keys}, {key: sent[key] for key in keys}

    def _outline_recording(self, index: int) -> JsonObject:
        """A recording may hold as plain text what is a variable or a secret on this machine."""
        asked = Asked.of(self._all[index])
        return self._outline(asked._replace(body=self._hide.json(asked.body)))

    def _outline(self, asked: Asked) -> JsonObject:
        body = self._outliner.outline(asked.body)
        requested = body.pop("model", None) if isinstance(body, dict) else None
        endpoint = unquote("/".join(asked.url.partition("?")[0].split("/")[-2:]))
        outline = {"model": asked.model, "endpoint": endpoint, "requested": requested, "body": body}
        return outline | {"output limit": match.output_limits(asked.body)}
