"""How a check is written: it returns what it found, or raises `Failure`."""

from collections.abc import Callable

from surgical_autonomy.task.values import Check

UNCHECKED = "not checked"


class Failure(Exception):  # noqa: N818
    def __init__(self, detail: str, remedy: str) -> None:
        super().__init__(detail)
        self.remedy = remedy


def unchecked(needed: str) -> Failure:
    return Failure(f"{UNCHECKED}, for want of {needed}", "put right the failures above")


def verdict(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except Failure as failure:
        return Check(name, False, str(failure), failure.remedy)
    except ValueError as error:
        return Check(name, False, str(error), "correct what sends that message")
