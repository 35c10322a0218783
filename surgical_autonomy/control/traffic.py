"""Decides when each waiting request sets off, and moves an arm that waits or is in the way."""

from contextlib import suppress

from surgical_autonomy.control.belief import Belief
from surgical_autonomy.control.grasps import RefusedError
from surgical_autonomy.control.lane import Lane
from surgical_autonomy.control.pilot import Pilot
from surgical_autonomy.control.reports import Reports
from surgical_autonomy.control.routing import Router
from surgical_autonomy.task.atoms import other_arm
from surgical_autonomy.task.values import ActionRequest, ActionState

_RETRY_SECONDS = 0.035
_PATIENCE_SECONDS = 0.3
"""How long an arm may stand in the other's way before it is moved aside."""
_UNSURE_SECONDS = 1.5
_NEEDING_NO_AIM = ("park", "open_jaw", "hover")
_DONE_IN_PLACE = ("grasp", "extract", "release")


class Traffic:
    def __init__(
        self, lanes: dict[str, Lane], belief: Belief, router: Router, pilot: Pilot, reports: Reports
    ) -> None:
        self._lanes, self._belief, self._router = lanes, belief, router
        self._pilot, self._reports = pilot, reports

    def withdraw(self, up_to: int) -> None:
        for lane in self._lanes.values():
            if not lane.ending and any(request.id <= up_to for request in lane.requests):
                self._pilot.stop(lane, ActionState.CANCELLED, "the plan was given up")

    def serve(self, lane: Lane) -> None:
        now = self._reports.now
        self._mind_tracking(lane)
        if not (lane.queue and lane.has_room) or now < lane.next_try < now + 1:
            return
        request = lane.queue[0]
        if self._belief.seen.blocked and request.action.name != "open_jaw":
            return
        awaited = {number for number in request.after if not self._reports.is_done(number)}
        awaited -= {stroke.request.id for stroke in lane.strokes if stroke.request}
        if not awaited <= {each.id for other in self._lanes.values() for each in other.requests}:
            self._drop(lane, ActionState.CANCELLED, "an action before it did not succeed")
        elif awaited:
            if self._ring_is_coming(lane, awaited):
                self._stand_by(lane, request)
        elif self._belief.sure[lane.arm] or request.action.name in _NEEDING_NO_AIM:
            self._set_off(lane, request)
        else:
            # The tool may be outside the image.
            self._stand_by(lane, request)

    def _mind_tracking(self, lane: Lane) -> None:
        now, first = self._reports.now, next(iter(lane.requests), None)
        due = first and all(map(self._reports.is_done, first.after))
        needed = first and due and first.action.name not in _NEEDING_NO_AIM
        needed = needed and not any(stroke.blind for stroke in lane.strokes)
        if not needed or self._belief.sure[lane.arm] or self._belief.seen.blocked:
            lane.unsure_since = None
            return
        lane.unsure_since = lane.unsure_since or now
        if now - lane.unsure_since > _UNSURE_SECONDS:
            self._pilot.stop(
                lane, ActionState.FAILED, f"the camera is not sure where {lane.arm} is"
            )

    def _set_off(self, lane: Lane, request: ActionRequest) -> None:
        made_way, lane.made_way = lane.made_way, False
        if made_way and request.action.name in _DONE_IN_PLACE:
            # Not before it has arrived, or the next plan would begin from the place that it left.
            reason = f"{lane.arm} had to make way for {other_arm(lane.arm)}"
            self._drop(lane, ActionState.FAILED, reason)
            return
        try:
            stroke = self._router.acting(lane.arm, request)
            if stroke.name == "open_jaw" or self._router.is_clear(lane.arm, stroke):
                lane.queue.popleft()
                lane.hindered_since = None
                self._pilot.add(lane, stroke)
                return
            self._clear_the_way(lane)
        except RefusedError as refusal:
            # What was only foreseen may look different once the arm has stopped and been seen.
            stale = self._belief.seen.time < lane.rested_at <= self._reports.now
            if not lane.trajectory and (not stale or request.action.name == "open_jaw"):
                self._drop(lane, ActionState.FAILED, str(refusal))
        lane.next_try = self._reports.now + _RETRY_SECONDS

    def _clear_the_way(self, lane: Lane) -> None:
        """Wait for an arm that is passing, and move aside one that stays."""
        now, blocker = self._reports.now, self._lanes[other_arm(lane.arm)]
        if blocker.trajectory or lane.strokes:
            lane.hindered_since = None
            return
        lane.hindered_since = lane.hindered_since or now
        if now - lane.hindered_since < _PATIENCE_SECONDS:
            return
        try:
            self._make_way(blocker)
        except RefusedError:
            if not blocker.queue:
                raise
            # Each waits for the other, as when one ring hangs over another.
            self._make_way(lane)

    def _make_way(self, lane: Lane) -> None:
        self._pilot.add(lane, self._router.making_way(lane.arm))
        lane.hindered_since, lane.made_way = None, True

    def _ring_is_coming(self, lane: Lane, awaited: set[int]) -> bool:
        strokes = self._lanes[other_arm(lane.arm)].strokes
        last = strokes[-1].request if strokes else None
        return bool(last and last.id in awaited and last.action.args[1:] == ("center",))

    def _stand_by(self, lane: Lane, request: ActionRequest) -> None:
        """Go and wait above the ring that is to be fetched."""
        fetching = request.action.name == "move" and request.action.args[1:2] == ("ring",)
        if not fetching or request is lane.stood_by_for:
            return
        with suppress(RefusedError):
            stroke = self._router.standing_by(lane.arm, request.action.args[2])
            if self._router.is_clear(lane.arm, stroke):
                lane.stood_by_for = request
                self._pilot.add(lane, stroke)
                return
        lane.next_try = self._reports.now + _RETRY_SECONDS

    def _drop(self, lane: Lane, state: ActionState, reason: str) -> None:
        lane.hindered_since = None
        self._reports.ended(lane.queue.popleft(), state, reason)
