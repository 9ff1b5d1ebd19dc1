"""The `pi` command. This module only dispatches, so that each subcommand imports no more than it needs."""

import gc
import os
import sys
from importlib import import_module

_SUBCOMMANDS = ("auth", "catalog", "config", "demo", "inspect", "mcp")
_PACKAGE_COMMANDS = ("install", "remove", "uninstall", "list", "update")


def main(argv: list[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() == "ascii":  # Every other character in a path would be garbled.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.disable()  # Start-up makes many objects and no garbage. `started` turns collection back on.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # Its own command line costs 50 ms to load.
    os.environ |= {"AI_AGENT": "pi", "PI_CODING_AGENT": "true"}
    _stand_in_for_closed_streams()
    try:
        return _dispatch(_take_agent_dir(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Else the flush at exit fails too.
        return 141
    except Exception as error:
        if os.environ.get("PI_DEBUG"):
            raise
        from pi_agent.text import printable
        from pi_ai.errors import describe

        print(printable(f"pi: {describe(error)}"), file=sys.stderr)
        return 1
    finally:
        gc.freeze()  # Spares the interpreter a full collection on its way out.


def started() -> None:
    gc.freeze()
    gc.enable()


def _stand_in_for_closed_streams() -> None:
    """Otherwise the next file or socket to be opened would get the descriptor, and with it whatever is printed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))


def _dispatch(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    options = argv[: argv.index("--")] if "--" in argv else argv
    if name in _SUBCOMMANDS:
        module, arguments = name, argv[1:]
    elif name in _PACKAGE_COMMANDS:
        module, arguments = "packages", argv
    elif "--list-models" in options:
        module, arguments = "list_models", [word for word in argv if word not in ("--list-models", "--offline")]
    elif argv in (["-v"], ["--version"]):
        print(import_module("pi_ai").__version__)
        return 0
    else:
        module, arguments = "agent", argv
        # pydantic and httpx first. At the end of a long chain of imports they would run at the edge of a block of
        # CPython's frame stack, where each call maps and unmaps the next block. That costs up to 50 ms.
        for library in ("pi_ai.record", "httpx"):
            import_module(library)
    run = import_module(f"pi_agent.cli.{module}").main
    started()
    status: int = run(arguments)
    sys.stdout.flush()
    return status


def _take_agent_dir(argv: list[str]) -> list[str]:
    """`--agent-dir` works before any subcommand, and child processes inherit it."""
    for position, word in enumerate(argv):
        if word == "--":
            break
        name, equals, value = word.partition("=")
        if name == "--agent-dir" and (equals or position + 1 < len(argv)):
            folder = os.path.expanduser(value if equals else argv[position + 1])  # noqa: PTH111
            os.environ["PI_CODING_AGENT_DIR"] = os.path.abspath(folder)  # noqa: PTH100
            return argv[:position] + argv[position + (1 if equals else 2) :]
    return argv
