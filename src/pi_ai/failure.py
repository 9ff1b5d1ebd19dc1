"""Why a call failed, as a value. Code branches on the kind, never on the wording."""

from typing import Literal

from pi_ai.errors import PiError
from pi_ai.record import Record

FailureKind = Literal[
    "auth", "rate_limit", "quota", "overflow", "overloaded", "network", "timeout", "invalid_request", "provider"
]
"""`overloaded` covers every passing fault on the server's side; `provider` is a lasting one, such as a refusal."""

TRANSIENT_KINDS: frozenset[FailureKind] = frozenset({"rate_limit", "overloaded", "network", "timeout"})


class Failure(Record):
    kind: FailureKind
    message: str
    """One short sentence, with the provider's own words where it gave any."""
    status: int | None = None
    code: str | None = None
    retry_after_s: float | None = None
    """How long the provider asked us to wait."""
    should_retry: bool | None = None
    """The provider's own verdict, where it gave one. It overrides the kind."""
    limit_tokens: int | None = None
    """The model's real window, where an overflow error states it."""

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed later."""
        return self.kind in TRANSIENT_KINDS if self.should_retry is None else self.should_retry


class FailureError(PiError):
    """A `Failure` as an exception. `stream` and `complete` turn it into a message; `raise_for_failure` raises it."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    def __str__(self) -> str:
        return self.failure.message
