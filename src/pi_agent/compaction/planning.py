"""Where to cut the context: what is summarised, and what the model goes on seeing word for word."""

from collections.abc import Sequence
from itertools import accumulate

import msgspec

from pi_agent.compaction.files import Files
from pi_agent.compaction.limits import Limits, context_tokens, estimate
from pi_agent.compaction.transcript import shortened
from pi_agent.session import Session
from pi_agent.session.messages import AgentMessage

_SMALL_TOKENS = 500  # Cutting into anything smaller gains less than it loses.
_TRIMMED = "\n\n[This result was too large for the context window and was cut down. Ask for less at a time.]"


class Plan(msgspec.Struct, frozen=True):
    messages: list[AgentMessage]
    """Those that the summary replaces."""
    previous_summary: str | None
    files: Files
    first_kept_entry_id: str | None
    """`None` if nothing is kept."""
    split_turn: bool
    """Whether the cut parts the model's work from the prompt that asked for it."""
    trims: dict[str, str]
    """Shorter text for kept tool results that would not fit, by entry id."""
    tokens_before: int
    leaf_id: str | None
    """Where the session stood when the plan was made."""


def plan(session: Session, limits: Limits, *, force: bool = False) -> Plan | None:
    """`None` if there is nothing to gain.

    `force` is for when a provider has refused the context. Our counts were wrong then, so it halves the history
    whatever they say. Only a prompt that still awaits its answer is never summarised.
    """
    view = session.view()
    pairs = list(zip(view.entry_ids, view.messages, strict=True))
    previous = next(((entry_id, m.summary) for entry_id, m in pairs if m.role == "compactionSummary"), None)
    ids = [entry_id for entry_id, m in pairs if m.role not in ("system", "compactionSummary")]
    history: list[AgentMessage] = [m for _, m in pairs if m.role not in ("system", "compactionSummary")]
    # tails[n] is the size of history[n:].
    tails = list(accumulate((estimate([message]) for message in reversed(history)), initial=0))[::-1]
    room = _room(limits, estimate([view.system]))
    if force:
        room = min(room, max(tails[0] // 2, _SMALL_TOKENS))
    cut = _choose_cut(history, tails, limits.keep_recent_tokens, room, force)
    trims: dict[int, str] = {}
    if tails[cut] > room and history[cut].role != "user":
        trims = _trims(history, cut, room) if cut or previous else {}
        cut = cut if trims else len(history)
    if not cut and not trims:
        return None
    sources = [*([previous[0]] if previous else []), *ids[:cut]]
    return Plan(
        messages=history[:cut],
        previous_summary=previous[1] if previous else None,
        files=Files.touched(history[:cut], filter(None, map(session.get, sources))),
        first_kept_entry_id=ids[cut] if cut < len(ids) else None,
        split_turn=history[min(cut, len(history) - 1)].role in ("assistant", "toolResult"),
        trims={ids[position]: text for position, text in trims.items()},
        tokens_before=context_tokens(view),
        leaf_id=session.leaf_id,
    )


def _room(limits: Limits, system_tokens: int) -> int:
    """The most that can be kept, beside the prompt, the summary and a reply."""
    window = limits.window_tokens
    free = window - min(limits.reserve_tokens, window // 4) - system_tokens - window // 6
    return max(free, limits.keep_recent_tokens, _SMALL_TOKENS)


def _cut_points(history: Sequence[AgentMessage]) -> list[int]:
    """The positions where a kept history may start: never between a call and its results, nor after a new prompt."""
    points: list[int] = []
    before_result = answered = False
    for position in reversed(range(len(history))):
        message = history[position]
        if message.role in ("assistant", "toolResult"):
            before_result = message.role == "toolResult"
            answered |= not (message.role == "assistant" and message.failed)
        elif message.role == "user" and not answered:
            points, answered = [], True
        if not before_result and estimate([message]):
            points.append(position)
    return points[::-1]


def _choose_cut(history: Sequence[AgentMessage], tails: list[int], keep: int, room: int, force: bool) -> int:
    """Keep back to the message that reaches `keep` tokens, or less if that is more than `room`, or else the last."""
    points = _cut_points(history)
    reached = max((position for position, tail in enumerate(tails) if tail >= keep), default=0)
    earliest = max(reached, 1) if force else reached
    return next((p for p in points if p >= earliest and tails[p] <= room), points[-1] if points else 0)


def _trims(history: Sequence[AgentMessage], cut: int, room: int) -> dict[int, str]:
    """Shorter text for the largest results from `cut` on, so that all of it fits. Empty if that is not enough."""
    sizes = {n: estimate([history[n]]) for n in range(cut, len(history))}
    results = sorted((n for n in sizes if history[n].role == "toolResult"), key=sizes.__getitem__)
    # Aim well below the room, or the next turn would need another compaction.
    left = room * 2 // 3 - (sum(sizes.values()) - sum(sizes[n] for n in results))
    trims = {}
    for done, position in enumerate(results):
        share = left // (len(results) - done)
        if sizes[position] > share:
            if share < _SMALL_TOKENS // 5:
                return {}
            text = history[position].text
            trims[position] = shortened(text, len(text) * share // sizes[position]) + _TRIMMED
        left -= min(share, sizes[position])
    return trims
