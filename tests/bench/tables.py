"""The Markdown tables that the benchmark prints."""

from dataclasses import dataclass, field
from pathlib import Path

from series import Series


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


@dataclass
class Bench:
    scale: float
    repeats: int
    earlier: Path | None  # A build of version 0.1.0.
    targets: list[tuple[str, ...]] = field(default_factory=list)

    def rounds(self, count: int, least: int = 1000) -> int:
        return max(least, int(count * self.scale))

    def target(self, what: str, value: Series | float, limit: float) -> None:
        """A plain number is a count, which has no noise."""
        series = value if isinstance(value, Series) else Series([value])
        self.targets.append((what, str(series), f"at most {limit:.4g}", series.verdict(limit)))
