"""How long to wait before trying again, at whichever layer retries."""

import random

from pi_ai.failure import Failure


def retry_delay_s(failure: Failure, attempt: int, *, base_s: float, max_s: float | None) -> float | None:
    """The wait before retry number `attempt`, from 1. `None` if waiting cannot help, or would take over `max_s`.

    The wait doubles each time, less some jitter so that parallel callers spread out, and is never shorter than the
    provider asked.
    """
    asked_s = failure.retry_after_s or 0
    if not failure.transient or (max_s is not None and asked_s > max_s):
        return None
    doubled_s: float = base_s * 2 ** min(attempt - 1, 16)
    return max(asked_s, min(doubled_s, max_s or doubled_s) * random.uniform(0.75, 1))
