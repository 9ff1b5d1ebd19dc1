"""Compact with a prompt of your own and, with `--summary-model`, a cheaper model."""

from pi_agent.compaction import flatten
from pi_agent.extensions import ExtensionAPI, ExtensionContext, SessionBeforeCompact, UseSummary

PROMPT = """Write hand-over notes for a colleague who takes over this work now. Use three headings: Goal, Done, Next.
Keep every file name and decision. {instructions}

<earlier_notes>{earlier}</earlier_notes>

<conversation>{conversation}</conversation>"""


def setup(pi: ExtensionAPI) -> None:
    model = pi.flag("summary-model", "the model that writes compaction summaries", default=None)

    @pi.on(SessionBeforeCompact)
    async def summarize(event: SessionBeforeCompact, ctx: ExtensionContext) -> UseSummary | None:
        prompt = PROMPT.format(
            instructions=event.instructions or "",
            earlier=event.plan.previous_summary or "",
            conversation=flatten(event.plan.messages),
        )
        reply = await ctx.complete(prompt, model=model.value)
        if reply.stop_reason == "stop" and reply.text.strip():
            return UseSummary(reply.text)
        ctx.ui.notify(f"Compacting the usual way. {reply.error_message or 'The notes were incomplete.'}", "warning")
        return None
