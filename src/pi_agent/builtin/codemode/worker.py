"""The child process of a script: QuickJS, with JSON lines to the parent.

It is run as a file by an isolated interpreter, so it imports nothing of ours and nothing from the working directory.
Its arguments are the folder that holds `quickjs`, the memory limit in bytes and the limit on computing in seconds.
"""

import signal
import sys
from pathlib import Path


def _send(line: str) -> None:
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def main(packages: str, memory_bytes: str, computing_s: str) -> None:
    sys.path.append(packages)
    import quickjs

    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, float(computing_s))  # SIGPROF ends the process, whatever it is doing.
    engine = quickjs.Context()
    engine.set_memory_limit(int(memory_bytes))
    engine.add_callable("send", _send)
    receive = engine.eval(Path(__file__).with_name("globals.js").read_text("utf-8"))
    settle = engine.eval("settle")
    try:
        for line in sys.stdin.buffer:
            receive(line.decode())
            while engine.execute_pending_job():
                pass
            settle()
    except (quickjs.JSException, MemoryError) as error:  # The engine was too short of memory to report it as usual.
        sys.exit(str(error).partition("\n")[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
