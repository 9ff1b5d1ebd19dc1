"""Record the files at each turn, and offer to put them back when you move in the session's tree.

Checkpoints go into a second repository, `.git/pi-checkpoints`, so your index, stash and history are never touched.
Ignored files are left alone. A restore first records the files as they are, and `/undo-restore` brings those back.
"""

import asyncio
import shutil
from pathlib import Path

from pi_agent.extensions import BeforeAgentStart, ExtensionAPI, ExtensionContext, SessionTree, TurnEnd


class Checkpoints:
    def __init__(self, pi: ExtensionAPI, root: Path, store: Path) -> None:
        self.pi, self.root, self.store = pi, root, store

    async def git(self, *arguments: str) -> str:
        env = {"GIT_DIR": f"{self.store}", "GIT_WORK_TREE": f"{self.root}", "GIT_INDEX_FILE": f"{self.store}/index"}
        # An abort must not kill git half-way, which would leave a lock behind, or half of a restore.
        return (await asyncio.shield(self.pi.exec("git", *arguments, cwd=self.root, env=env))).text

    async def record(self) -> str:
        """The id of a tree with the files as they are now."""
        await self.git("add", "--all")
        return await self.git("write-tree")

    async def restore(self, tree: str) -> None:
        await self.git("read-tree", tree)  # So that all it will overwrite is recorded, even what is ignored by now.
        before = await self.record()
        self.pi.ctx.append_entry("before-restore", before)
        await self.git("read-tree", "-m", "-u", before, tree)


async def open_checkpoints(pi: ExtensionAPI) -> Checkpoints | None:
    """`None` outside a repository."""
    found = await pi.exec("git", "rev-parse", "--show-toplevel", "--absolute-git-dir", check=False)
    if found.exit_code:
        return None
    root, git_dir = map(Path, found.text.splitlines())
    checkpoints = Checkpoints(pi, root, store := git_dir / "pi-checkpoints")
    if not (store / "info/attributes").exists():
        await checkpoints.git("init", "--quiet")
        (store / "info").mkdir(exist_ok=True)
        (store / "info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")  # Exact bytes.
    if (git_dir / "info/exclude").exists():
        shutil.copy(git_dir / "info/exclude", store / "info")
    return checkpoints


def last(ctx: ExtensionContext, kind: str) -> str | None:
    entries = ctx.entries_of(kind)
    return entries[-1]["data"] if entries else None


def setup(pi: ExtensionAPI) -> None:
    async def record(event: object, ctx: ExtensionContext) -> None:
        if (checkpoints := await open_checkpoints(pi)) and (tree := await checkpoints.record()) != last(ctx, "files"):
            ctx.append_entry("files", tree)

    pi.on(BeforeAgentStart)(record)
    pi.on(TurnEnd)(record)

    @pi.on(SessionTree)
    async def offer(event: SessionTree, ctx: ExtensionContext) -> None:
        if not (tree := last(ctx, "files")) or not (checkpoints := await open_checkpoints(pi)):
            return
        changes = await checkpoints.git("diff-tree", "-r", "--stat", await checkpoints.record(), tree)
        if changes and await ctx.ui.confirm("Put the files back as they were at this point?", changes, default=False):
            await checkpoints.restore(tree)
            ctx.ui.notify("The files are restored. /undo-restore brings back what was there.")

    @pi.command("undo-restore")
    async def undo(arguments: str, ctx: ExtensionContext) -> None:
        """Bring back the files as they were before the last restore."""
        if (tree := last(ctx, "before-restore")) and (checkpoints := await open_checkpoints(pi)):
            await checkpoints.restore(tree)
        else:
            ctx.ui.notify("Nothing was restored on this branch.")
