"""The cap on what one runtime spends. Resuming starts a new count, which is how a capped run is carried on."""

from pi_agent.recovery import COST_CAP
from pi_ai.failure import Failure, FailureError
from pi_ai.messages import AssistantMessage, Usage
from pi_ai.model import Model


class Budget:
    def __init__(self, cap_usd: float | None) -> None:
        self.cap_usd = cap_usd
        self.spent_usd = 0.0
        self._uncounted: set[tuple[str, str]] = set()

    def spend(self, usage: Usage | None) -> None:
        self.spent_usd += usage.cost.total if usage else 0

    def pay_for(self, reply: AssistantMessage) -> None:
        self.spend(reply.usage)
        if not reply.failed and not reply.usage.total_tokens:
            self._uncounted.add((reply.provider, reply.model))

    def check_price(self, model: Model) -> None:
        if self.cap_usd is not None and model.cost is None:
            raise _refusal(
                f"The price of {model.ref} is unknown, so a cost cap cannot hold. Give it a cost in models.json."
            )

    def check(self, model: Model) -> None:
        """Raises unless a request to `model` may start."""
        self.check_price(model)
        paid = model.cost and (model.cost.input or model.cost.output)
        if self.cap_usd is not None and paid and (model.provider, model.id) in self._uncounted:
            raise _refusal(f"{model.ref} does not report the tokens that it uses, so a cost cap cannot hold.")
        if self.cap_usd is not None and self.spent_usd >= self.cap_usd:
            raise _refusal(
                f"The cost cap of ${self.cap_usd:g} is reached (${self.spent_usd:.4f} spent). Resume with -c."
            )


def is_capped(reply: AssistantMessage | None) -> bool:
    """Whether this reply is the cap's refusal."""
    return bool(reply and reply.failure and reply.failure.code == COST_CAP)


def _refusal(message: str) -> FailureError:
    return FailureError(Failure(kind="quota", code=COST_CAP, message=message))
