"""The statuses of the actions, timed by the arm's own motion, which lags its plan."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from surgical_autonomy.task.values import ActionRequest, ActionState, ActionStatus

_SUCCESSES_KEPT = 64


class Reports:
    def __init__(self, lag: float) -> None:
        self.now = 0.0
        self.lag = lag
        self._due: list[ActionStatus] = []
        self._passed: dict[int, ActionRequest] = {}
        """Done as far as other actions need, while the arm may still be settling."""
        self._successes: deque[int] = deque(maxlen=_SUCCESSES_KEPT)

    def is_done(self, number: int) -> bool:
        return number in self._successes

    def started(self, request: ActionRequest) -> None:
        """What an action follows has succeeded by the time that it starts."""
        self.succeeded([*request.after, *self.settling(request.action.args[0])], self.lag)
        self._add(request, ActionState.RUNNING, "started", self.lag)

    def passed(self, request: ActionRequest) -> None:
        self._passed[request.id] = request
        self._successes.append(request.id)

    def settling(self, arm: str) -> list[int]:
        return [each.id for each in self._passed.values() if each.action.args[0] == arm]

    def succeeded(self, numbers: Iterable[int], delay: float = 0.0) -> None:
        for number in numbers:
            if request := self._passed.pop(number, None):
                self._add(request, ActionState.SUCCEEDED, "arrived", delay)

    def fell_short(self, arm: str, state: ActionState, reason: str) -> None:
        """For an arm that was stopped before it had settled."""
        for number in self.settling(arm):
            self.ended(self._passed.pop(number), state, reason)

    def ended(self, request: ActionRequest, state: ActionState, reason: str) -> None:
        self.forget(request.id)
        self._add(request, state, reason, 0.0)

    def forget(self, number: int) -> None:
        """A planner that is started again uses the same ids."""
        while number in self._successes:
            self._successes.remove(number)

    def take(self) -> list[ActionStatus]:
        now = self.now
        # A status from far in the future is from before the clock was set back.
        later = [each for each in self._due if now + 1e-6 < each.time < now + 2 * self.lag]
        taken, self._due = [each for each in self._due if each not in later], later
        return taken

    def _add(self, request: ActionRequest, state: ActionState, reason: str, delay: float) -> None:
        time, arm = round(self.now + delay, 9), request.action.args[0]
        self._due = [
            replace(each, time=min(each.time, time)) if each.action.args[0] == arm else each
            for each in self._due
        ]
        self._due.append(ActionStatus(time, request.id, request.action, state, reason))
