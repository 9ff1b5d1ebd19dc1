"""Show in the footer how fast the last reply came, counting the wait for its first token."""

from pi_agent.extensions import AssistantMessage, ExtensionAPI, ExtensionContext, MessageEnd


def setup(pi: ExtensionAPI) -> None:
    @pi.on(MessageEnd)
    def show_speed(event: MessageEnd, ctx: ExtensionContext) -> None:
        reply = event.message
        if isinstance(reply, AssistantMessage) and reply.usage.output and reply.duration_ms:
            ctx.ui.set_status("speed", f"{reply.usage.output * 1000 / reply.duration_ms:.0f} tokens/s")
