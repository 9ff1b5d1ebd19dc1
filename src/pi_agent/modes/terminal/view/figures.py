"""Numbers and paths, as short as they can be read."""

from pathlib import Path


def count(number: float) -> str:
    for size, unit in ((1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.{int(number < 10 * size)}f}".removesuffix(".0") + unit
    return f"{number:.0f}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f}s" if seconds < 60 else f"{seconds // 60:.0f}m {int(seconds % 60)}s"


def age(seconds: float) -> str:
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit} ago"
    return "just now"


def short_path(path: Path | str, cwd: Path | None = None) -> str:
    """Relative to `cwd` or to the home folder, if it lies in either."""
    path = Path(path)
    if cwd and path.is_relative_to(cwd):
        return str(path.relative_to(cwd))
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
