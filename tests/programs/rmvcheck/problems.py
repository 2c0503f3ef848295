"""What is wrong with a file, by the rule that it breaks."""

from typing import Any

LEVELS = ("note", "wrong", "fatal")


class Fatal(Exception):
    """Decoding cannot go on. Arguments: rule, message."""


class Problems:
    """Keeps the first message and a count for each rule."""

    def __init__(self) -> None:
        self.found: dict[str, dict[str, Any]] = {}
        self.where = ""

    def check(self, ok: object, level: str, rule: str, message: str) -> bool:
        if not ok:
            first = {"level": level, "rule": rule, "message": self.where + message, "count": 0}
            self.found.setdefault(rule, first)["count"] += 1
        return bool(ok)


def need(ok: object, rule: str, message: str) -> None:
    if not ok:
        raise Fatal(rule, message)
