"""One figure over several runs: its median, its spread, and whether it meets a target."""

import math
import statistics
from collections.abc import Callable, Iterable
from typing import Union

Operand = Union["Series", float]


def digits(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < math.inf else f"{value:.3g}"


class Series:
    """Arithmetic pairs the runs of one turn, so that a machine whose speed drifts is fair to both.
    The spread is from the first quartile to the third."""

    def __init__(self, values: Iterable[float]) -> None:
        self.values = list(values)
        ordered = sorted(self.values)
        self.median = statistics.median(ordered)
        self.low, self.high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]

    def combine(self, other: Operand, operation: Callable[[float, float], float]) -> "Series":
        others = other.values if isinstance(other, Series) else [other] * len(self.values)
        return Series(map(operation, self.values, others))

    def __sub__(self, other: Operand) -> "Series":
        return self.combine(other, lambda a, b: a - b)

    def __mul__(self, other: Operand) -> "Series":
        return self.combine(other, lambda a, b: a * b)

    def __truediv__(self, other: Operand) -> "Series":
        """A peer that seemed to cost nothing flatters nobody."""
        return self.combine(other, lambda a, b: a / b if b > 0 else math.inf)

    def is_noise(self) -> bool:
        """All that is measured is a cost, which cannot be negative."""
        return self.low < 0

    def __str__(self) -> str:
        if self.is_noise():
            return f"inside the noise of {digits(max(-self.low, self.high))}"
        low, high = digits(self.low), digits(self.high)
        return digits(self.median) + (f" ({low} to {high})" if low != high else "")

    def verdict(self, limit: float) -> str:
        """Only the whole spread can meet a target, or miss it."""
        low, high = (0, max(-self.low, self.high)) if self.is_noise() else (self.low, self.high)
        return "met" if high <= limit else "MISSED" if low > limit else "undecided"
