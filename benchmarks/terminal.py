"""The rows that run the coding agent on a pseudo-terminal."""

import os
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks import histories, subjects
from benchmarks.bench import Bench, Row, Sample, WrongResult
from benchmarks.command import BOTH, WITH_EXTRAS
from benchmarks.replies import LAST_WORD, MARK, Plan

_WAIT_S = 60
_ANSWERS = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b[6n": b"\x1b[1;1R", b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\"}
"""What a terminal says to the questions that programs ask at start, so that none waits for a time-out."""


class Terminal:
    def __init__(self, bench: Bench, arguments: tuple[str, ...]) -> None:
        self._bench = bench
        self._screen, inside = os.openpty()
        termios.tcsetwinsize(inside, (40, 120))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inside)
        self.meter = bench.start([*subjects.command(bench.subject), *arguments], **streams)
        os.close(inside)

    @property
    def program(self) -> psutil.Process:
        return psutil.Process(self.meter.pid).children()[0]

    def type(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def output(self, for_s: float) -> Iterator[bytes]:
        """What the program writes in the next so many seconds."""
        end_s = time.monotonic() + for_s
        while (left_s := end_s - time.monotonic()) > 0 and select.select([self._screen], [], [], left_s)[0]:
            try:
                data = os.read(self._screen, 1 << 16)
            except OSError:  # The program has ended.
                return
            os.write(self._screen, b"".join(answer for question, answer in _ANSWERS.items() if question in data))
            yield data

    def until(self, text: str) -> float:
        """Gives the time at which `text` was written."""
        recent = b""
        for data in self.output(_WAIT_S):
            recent = recent[-500:] + data
            if text.encode() in recent:
                return time.monotonic()
        raise WrongResult(f"{text!r} never showed. The output ended with {recent[-500:]!r}")

    def pause(self, for_s: float) -> None:
        for _ in self.output(for_s):
            pass

    def close(self) -> None:
        self.pause(0.2)
        self.type("\x15\x04")  # Empty the editor, and quit.
        self.pause(10)
        os.close(self._screen)
        _, self.figures = self._bench.finish(self.meter)


@contextmanager
def _running(bench: Bench, plan: Plan, *arguments: str) -> Iterator[Terminal]:
    bench.configure(plan)
    terminal = Terminal(bench, arguments)
    try:
        yield terminal
    finally:
        terminal.close()


def _launch_to(bench: Bench, text: str, *arguments: str) -> Sample:
    with _running(bench, Plan(), *arguments) as terminal:
        shown_s = terminal.until(text)
    return Sample((shown_s - terminal.figures.started_s) * 1000, terminal.figures.mb)


def _first_reply(bench: Bench, _: int) -> Sample:
    return _launch_to(bench, LAST_WORD, "Go")


def _open_session(bench: Bench, size: int) -> Sample:
    session = bench.folder / "session.jsonl"
    histories.write_session(session, bench.project, size, length=400)
    return _launch_to(bench, f"{MARK} {size - 1}:", "--session", str(session))


def _echo(bench: Bench, _: int) -> Sample:
    delays_s = []
    with _running(bench, Plan("text", 1500, pause_ms=1), "Go") as terminal:
        terminal.until("lazy")
        for key in "абвгдежзийклмнопрсту":  # Letters that nothing else puts on the screen.
            terminal.pause(0.04)
            typed_s = time.monotonic()
            terminal.type(key)
            delays_s.append(terminal.until(key) - typed_s)
        terminal.until(LAST_WORD)
    return Sample(max(delays_s) * 1000, terminal.figures.mb)


def _idle(bench: Bench, _: int) -> Sample:
    with _running(bench, Plan(), "Go") as terminal:
        terminal.until(LAST_WORD)
        terminal.pause(1)
        before = terminal.program.cpu_times()
        terminal.pause(2)
        after = terminal.program.cpu_times()
    return Sample(((after.user - before.user) + (after.system - before.system)) * 1000, terminal.figures.mb)


TERMINAL = [
    Row("terminal", "Launch to the first reply", _first_reply, WITH_EXTRAS),
    Row("open", "Launch to the end of a {size}-message session", _open_session, BOTH, 2000),
    Row("echo", "Slowest echo of 20 keys while a reply streams", _echo, BOTH),
    Row("idle", "CPU time in 2 s of idling", _idle, BOTH),
]
