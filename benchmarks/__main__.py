"""`python -m benchmarks`: run the chosen rows, and print the tables."""

import argparse
import resource
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import report
from benchmarks.bench import Bench, Row, Sample, WrongResult
from benchmarks.command import COMMAND
from benchmarks.library import LIBRARY, PROTOCOLS
from benchmarks.server import serving
from benchmarks.subjects import CACHE, SUBJECTS
from benchmarks.terminal import TERMINAL

TABLES = {"library": LIBRARY, "protocols": PROTOCOLS, "command": COMMAND, "terminal-ui": TERMINAL}
_GROWTH = 10
_OUT_OF_THE_RACE = 2
"""A peer that first takes this many times as long as the best one is not run again: it would decide nothing."""

Run = Callable[[Row, str, int], Sample]


def _arguments() -> argparse.Namespace:
    names = [*TABLES, *(row.name for rows in TABLES.values() for row in rows)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time this project beside its peers.")
    add = parser.add_argument
    add("--rows", nargs="+", choices=names, default=[*TABLES], metavar="NAME", help=f"of: {', '.join(names)}")
    add(
        "--subjects",
        nargs="+",
        choices=SUBJECTS,
        default=[*SUBJECTS],
        metavar="NAME",
        help=f"of: {', '.join(SUBJECTS)}",
    )
    add("--repeats", type=int, default=3)
    add("--scale", type=int, default=1, help="multiply the size of each row")
    add("--growth", action="store_true", help=f"also run ours once at {_GROWTH} times the size")
    add("--update", action="store_true", help="write the tables into docs/performance.md")
    return parser.parse_args()


def _medians(run: Run, row: Row, names: list[str], scale: int, repeats: int) -> report.Medians:
    """The subjects take turns, so that a slow spell of the machine falls on all of them."""
    if "pi" in names and not (warmed := CACHE / "node-compile-cache" / f"{row.name}.warm").exists():
        run(row, "pi", 1)  # Node.js compiles a module when it first runs. The others' bytecode is made at install.
        warmed.touch()
    samples = {name: [run(row, name, scale)] for name in names}
    first = {name: taken[0].ms for name, taken in samples.items() if SUBJECTS[name].kind == "peer"}
    racing = [name for name in names if name not in first or first[name] <= min(first.values()) * _OUT_OF_THE_RACE]
    for name in racing * (repeats - 1):
        samples[name].append(run(row, name, scale))
    return {
        name: Sample(statistics.median(each.ms for each in taken), statistics.median(each.mb for each in taken))
        for name, taken in samples.items()
    }


def _sections(run: Run, given: argparse.Namespace) -> Iterator[tuple[str, str]]:
    ours: list[tuple[Row, Sample]] = []
    for table, rows in TABLES.items():
        results = []
        for row in (row for row in rows if table in given.rows or row.name in given.rows):
            names = [name for name in row.subjects if name in given.subjects]
            results.append((row, _medians(run, row, names, given.scale, given.repeats)))
        if results and rows is LIBRARY:  # Too many columns for two figures in each.
            yield table, report.comparison(results, given.scale, ("ms",))
            yield "library-memory", report.comparison(results, given.scale, ("mb",))
        elif results:
            yield table, report.comparison(results, given.scale, ("ms", "mb"))
        ours += [(row, medians["ours"]) for row, medians in results if row.size > 1 and "ours" in medians]
    if given.growth:
        scale = given.scale * _GROWTH
        yield "growth", report.growth(((row, small, run(row, "ours", scale)) for row, small in ours), scale)
    yield "setting", report.setting(given.subjects, given.repeats)


def main() -> None:
    given = _arguments()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))  # Each stream is a socket.
    with tempfile.NamedTemporaryFile() as ca_file, serving(Path(ca_file.name)) as origins:

        def run(row: Row, name: str, scale: int) -> Sample:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    sample = row.measure(Bench(Path(folder), origins, Path(ca_file.name), name), row.size * scale)
                except WrongResult as error:
                    sys.exit(f"{row.name}, {name}: {error}")
            print(f"{row.name}, {name}: {sample.ms:.0f} ms, {sample.mb:.0f} MB", file=sys.stderr)
            return sample

        sections = {}
        for name, text in _sections(run, given):
            print(f"\n## {name}\n\n{text}\n", flush=True)
            sections[name] = text
    if given.update:
        report.update_page(sections)


if __name__ == "__main__":
    main()
