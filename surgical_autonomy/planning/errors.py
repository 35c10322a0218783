"""The two ways in which planning can end without a plan."""

import time


class NoPlanError(Exception):
    """It is proven that no plan exists. The text says why, in the task's words."""


class PlanTimeoutError(Exception):
    """The search was cut short. A plan may still exist."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise PlanTimeoutError(f"no plan was found within {self._seconds:g} s; one may exist")
