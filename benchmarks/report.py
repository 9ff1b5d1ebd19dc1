"""Results as Markdown tables, and their place in the manual."""

import os
import platform
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from benchmarks import subjects
from benchmarks.bench import Row, Sample
from benchmarks.subjects import SUBJECTS

PAGE = subjects.ROOT / "docs/performance.md"
_TARGET = 0.5

Medians = dict[str, Sample]
"""By subject."""


def comparison(results: list[tuple[Row, Medians]], scale: int, units: tuple[str, ...]) -> str:
    """One column for each subject, then ours as a share of the best of each kind. `units` are fields of `Sample`."""
    names = [name for name in SUBJECTS if any(name in medians for _, medians in results)]
    kinds = [kind for kind in ("peer", "bare loop") if any(SUBJECTS[name].kind == kind for name in names)]
    lines = [["Work", *(SUBJECTS[name].title for name in names), *(f"Ours ÷ best {kind}" for kind in kinds)]]
    for row, medians in results:
        cells = [_figures(medians[name], units) if name in medians else "" for name in names]
        ratios = [[_ratio(medians, unit, kind) for unit in units] for kind in kinds]
        lines.append([_title(row, scale), *cells, *(" / ".join(each) if any(each) else "" for each in ratios)])
    return _table(lines)


def growth(results: Iterable[tuple[Row, Sample, Sample]], scale: int) -> str:
    lines = [["Work", "ms / MB", "Growth in time", "Growth in memory"]]
    for row, small, large in results:
        factors = [f"{large.ms / small.ms:.1f}×", f"{large.mb / small.mb:.1f}×"]
        lines.append([_title(row, scale), _figures(large, ("ms", "mb")), *factors])
    return _table(lines)


def setting(names: Iterable[str], repeats: int) -> str:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    machine = f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}, {platform.system()}"
    versions = "\n".join(f"- {version}" for version in dict.fromkeys(map(subjects.version, names)))
    return f"Measured on {date.today()} on {machine}. Runs for each median: {repeats}.\n\n{versions}"


def update_page(sections: dict[str, str]) -> None:
    """Put each section between its two comments."""
    page = PAGE.read_text(encoding="utf-8")
    for name, text in sections.items():
        before, opening, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{opening}{text}\n{rest[rest.index('<!-- end -->') :]}"
    PAGE.write_text(page, encoding="utf-8")


def _title(row: Row, scale: int) -> str:
    return row.title.format(size=f"{row.size * scale:,}")


def _figures(sample: Sample, units: tuple[str, ...]) -> str:
    return " / ".join(f"{getattr(sample, unit):,.0f}" for unit in units)


def _ratio(medians: Medians, unit: str, kind: str) -> str:
    best = min((getattr(sample, unit) for name, sample in medians.items() if SUBJECTS[name].kind == kind), default=None)
    if best is None or "ours" not in medians:
        return ""
    if not best:
        return "–"
    ratio = round(getattr(medians["ours"], unit) / best, 2)
    return f"**{ratio:.2f}**" if kind == "peer" and ratio > _TARGET else f"{ratio:.2f}"


def _table(lines: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([header, "|---" + "|--:" * (len(lines[0]) - 1) + "|", *body])
