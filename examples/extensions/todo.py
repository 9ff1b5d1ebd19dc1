"""A to-do list that the model keeps. It lives in the session, so each branch of the tree has its own."""

from pydantic import BaseModel

from pi_agent.extensions import ExtensionAPI, ExtensionContext, SessionStart, SessionTree, ToolExecutionEnd


class Item(BaseModel):
    text: str
    done: bool = False


def lines(ctx: ExtensionContext) -> list[str]:
    entries = ctx.entries_of("todo")
    return [f"[{'x' if item['done'] else ' '}] {item['text']}" for item in (entries[-1]["data"] if entries else [])]


def show(ctx: ExtensionContext) -> None:
    ctx.ui.set_widget("todo", lines(ctx) or None)


def setup(pi: ExtensionAPI) -> None:
    pi.on(SessionStart)(lambda event, ctx: show(ctx))
    pi.on(SessionTree)(lambda event, ctx: show(ctx))

    @pi.tool
    async def todo(items: list[Item] | None = None) -> str:
        """Track work of several steps. Give the whole list to replace it, or nothing to read it."""
        if items is not None:
            pi.ctx.append_entry("todo", [item.model_dump() for item in items])
            show(pi.ctx)
        return "\n".join(lines(pi.ctx)) or "The list is empty."

    @pi.renderer("todo")
    def summary(event: ToolExecutionEnd) -> str | None:
        """The widget has the whole list, so the transcript needs only a count."""
        text = event.result.text
        return None if event.is_error else f"{text.count('[x]')} done, {text.count('[ ]')} to do"

    @pi.command("todos")
    def todos(arguments: str, ctx: ExtensionContext) -> None:
        """Show the to-do list."""
        ctx.ui.notify("\n".join(lines(ctx)) or "The list is empty.")
