"""What to plan for next, and when to give up."""

from dataclasses import replace

from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.task.atoms import ARMS, Fluents, atom
from surgical_autonomy.task.settings import PlannerSettings
from surgical_autonomy.task.values import Observation, Plan

_HASTY_RETRIES = 1
"""After more, the arms go one action at a time, and cannot get in each other's way."""
_RETRIES_FOR_ONE_RING = 2
"""After more, the other rings go first."""


class DeadEndError(Exception):
    """The task cannot be finished. The text says why, and `cause` is one word for it."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


class Goals:
    def __init__(self, planner: Planner, settings: PlannerSettings) -> None:
        self.rings_seen: set[str] = set()
        self.troubled: set[str] = set()
        """The rings of the last action that failed."""
        self._planner, self._settings = planner, settings
        self._plans_since_progress = 0

    @property
    def careful(self) -> bool:
        """Whether the next plan is a cautious one."""
        return self._plans_since_progress > _HASTY_RETRIES

    def note(self, begun: Fluents) -> None:
        """Take the fluents that an action was seen to begin."""
        if any(each.name == "on" and each.args[1] == each.args[3] for each in begun):
            self.begin_afresh()

    def begin_afresh(self) -> None:
        self._plans_since_progress = 0

    def plan(self, seen: Observation, why: str) -> tuple[Plan, bool] | None:
        """A plan and whether it is sequential, or None if the task is done."""
        self.rings_seen |= seen.rings
        if self._planner.solved(seen):
            if lost := sorted(self.rings_seen - seen.rings):
                raise DeadEndError("ring_lost", f"the {lost[0]} ring is no longer in view")
            return None
        if (tries := self._plans_since_progress) > self._settings.max_retries:
            raise DeadEndError("retries", f"gave up after {tries} tries: {why}")
        sequential = self._settings.sequential or self.careful
        try:
            plan = self._planner.plan(self._attempted(seen), sequential=sequential)
        except PlanTimeoutError as error:
            raise DeadEndError("plan_timeout", str(error)) from error
        except NoPlanError as error:
            raise DeadEndError("no_plan", str(error)) from error
        self._plans_since_progress += 1
        return plan, sequential

    def _attempted(self, seen: Observation) -> Observation:
        """Rings that are out of reach, or that keep failing, wait until the others are placed."""
        beyond = {ring for ring in seen.rings if not _within_reach(ring, seen.fluents)}
        held = {each.args[2] for each in seen.fluents if each.name == "in_hand"}
        stubborn = self._plans_since_progress > _RETRIES_FOR_ONE_RING
        for left_out in (beyond | self.troubled - held if stubborn else beyond, beyond):
            fewer = replace(seen, rings=seen.rings - left_out)
            if left_out and not self._planner.solved(fewer):
                return fewer
        return seen


def _within_reach(ring: str, fluents: Fluents) -> bool:
    return all(
        any(atom("reachable", arm, kind, ring) in fluents for arm in ARMS)
        for kind in ("ring", "peg")
    )
