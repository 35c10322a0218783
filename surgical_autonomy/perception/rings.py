"""Keeps each ring's state from frame to frame, whether or not it is in view."""

import numpy as np

from surgical_autonomy.perception.grippers import Gripper
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import (
    Array,
    Pose,
    distance_to_circle,
    is_threaded,
    unit_circle,
)
from surgical_autonomy.task.settings import PerceptionSettings
from surgical_autonomy.task.values import RingState

LEAVING_FACTOR = 2.0
"""A fluent that holds keeps holding up to this multiple of the distance at which it began."""

_PLAIN_VIEW_SHARE = 0.7


class RingTracker:
    def __init__(self, board: Board, settings: PerceptionSettings) -> None:
        self._size = board.ring_size
        self._settings = settings
        self._outline = self._size.radius * unit_circle(24)
        self._grips: dict[str, dict[str, Pose]] = {}
        self._missing_since: dict[str, float] = {}
        self._let_go: dict[str, str | None] = {}
        self.rings: dict[str, RingState] = {}
        self.touched: dict[str, str | None] = {}
        """For each arm, the ring whose tube is between its jaws."""

    def expected(self, grippers: dict[str, Gripper]) -> dict[str, Pose]:
        return {name: self._remembered(name, grippers) for name in self.rings}

    def update(
        self,
        view: View | None,
        seen: dict[str, Pose],
        grippers: dict[str, Gripper],
        pegs: dict[str, Array],
    ) -> None:
        """With no view, nothing is forgotten."""
        poses = self.expected(grippers) | seen
        for name in list(poses):
            if name in seen or view is None or not self._in_plain_view(view, poses[name]):
                self._missing_since.pop(name, None)
                continue
            since = self._missing_since.setdefault(name, view.frame.time)
            if view.frame.time - since >= self._settings.forget_after:
                del poses[name], self._missing_since[name]

        self.touched = {arm: self._touched_by(arm, each, poses) for arm, each in grippers.items()}
        self._grips = {
            name: {
                arm: gripper.board_from_tool.inverse() @ pose
                for arm, gripper in grippers.items()
                if gripper.closed and self.touched[arm] == name
            }
            for name, pose in poses.items()
        }
        self.rings = {
            name: RingState(
                pose, name in seen, self._peg(name, pose, grippers, pegs), (*self._grips[name],)
            )
            for name, pose in poses.items()
        }

    def _remembered(self, name: str, grippers: dict[str, Gripper]) -> Pose:
        """A hidden ring stays where it was, or goes with the gripper that holds it."""
        for arm, tool_from_ring in self._grips[name].items():
            if grippers[arm].closed:
                return grippers[arm].board_from_tool @ tool_from_ring
        return self.rings[name].pose

    def _in_plain_view(self, view: View, pose: Pose) -> bool:
        share = view.share_in_plain_view(pose.apply(self._outline), self._size.section)
        return share > _PLAIN_VIEW_SHARE

    def _touched_by(self, arm: str, gripper: Gripper, poses: dict[str, Pose]) -> str | None:
        distances = {
            name: float(distance_to_circle(gripper.pinch_point, pose, self._size.radius))
            for name, pose in poses.items()
        }
        near, before = self._settings.at_distance, self.touched.get(arm)
        if before in distances and arm in self._grips[before] and not gripper.closed:
            self._let_go[arm] = before
        if (let_go := self._let_go.get(arm)) in distances:
            # Jaws that rise from a ring that they let go are not at it, though they are near.
            if gripper.closed or distances[let_go] > LEAVING_FACTOR * near:
                self._let_go[arm] = None
            elif not (gripper.resting and distances[let_go] < near):
                del distances[let_go]
        if before in distances and distances[before] < LEAVING_FACTOR * near:
            # Tubes can touch, so only a clearly nearer ring takes over.
            nearest = min(distances, key=distances.__getitem__)
            return nearest if distances[nearest] < distances[before] - near / 2 else before
        nearby = [name for name, distance in distances.items() if distance < near]
        return min(nearby, key=distances.__getitem__, default=None)

    def _peg(
        self, name: str, pose: Pose, grippers: dict[str, Gripper], pegs: dict[str, Array]
    ) -> str | None:
        for arm in self._grips[name]:
            if not grippers[arm].resting:
                pose = Pose(np.append(pose.position[:2], grippers[arm].pinch_point[2]), np.eye(3))
        before = self.rings[name].peg if name in self.rings else None
        for peg, top in pegs.items():
            slack = self._size.section / 2 * (1 if peg == before else -1)
            if is_threaded(pose, self._size.radius, top, slack):
                return peg
        return None
