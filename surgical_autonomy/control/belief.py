"""The scene as it will be, since frames come too late to plan a motion that never stops."""

from collections import deque
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from surgical_autonomy.control.sweep import Grip
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, is_threaded
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import ArmState, RingState, Scene

_SHOWING_SECONDS = 0.15
"""From the end of a command to the jaws until a frame can be trusted to show its effect."""


class Belief:
    """The newest scene, with the grasps and releases that are newer, and where the arms err."""

    def __init__(self, board: Board, robot: Robot, settings: ControllerSettings) -> None:
        self.seen = Scene(float("-inf"), {}, {})
        self.grips: dict[str, Grip] = {}
        self.offsets: dict[str, Array] = {arm: np.zeros(3) for arm in ARMS}
        """From where each arm says that it is to where it was last surely seen."""
        self.sure = dict.fromkeys(ARMS, True)
        self._size, self._robot = board.ring_size, robot
        kept = round(2 * settings.scene_timeout * settings.rate) + 2
        self._past: dict[str, deque[ArmState]] = {arm: deque(maxlen=kept) for arm in ARMS}
        self._own_until = dict.fromkeys(ARMS, float("-inf"))

    def update(self, measured: dict[str, ArmState], scene: Scene | None) -> bool:
        """Whether the scene is a new one."""
        for arm, state in measured.items():
            self._past[arm].append(state)
        if scene is None or scene is self.seen or not all(self._past.values()):
            return False
        if scene.time < self.seen.time:
            self._own_until = dict.fromkeys(ARMS, float("-inf"))
        self.seen = scene
        for arm in ARMS:
            if tool := scene.tools.get(arm):
                self.sure[arm] = tool.sure
                self.offsets[arm] = tool.offset if self.sure[arm] else self.offsets[arm]
            if scene.time >= self._own_until[arm]:
                self._take_grip(arm, scene)
        return True

    def jaws_changed(self, arm: str, grip: Grip | None, now: float) -> None:
        self.grips.pop(arm, None)
        self.grips |= {arm: grip} if grip else {}
        self._own_until[arm] = now + _SHOWING_SECONDS

    def scene(self, tools: dict[str, Pose], letting_go: Collection[str] = ()) -> Scene:
        """With the tools at these true poses. A shared ring goes with the first of them."""
        rings = {}
        for name, ring in self.seen.rings.items():
            arms = [arm for arm in tools if arm in self.grips and self.grips[arm].ring == name]
            holders = tuple(arm for arm in arms if arm not in letting_go)
            if not (arms or ring.held_by):
                rings[name] = ring
                continue
            carrier = next(iter(holders or arms), None)
            pose = tools[carrier] @ self.grips[carrier].tool_from_ring if carrier else ring.pose
            if not holders:
                pose = Pose(np.append(pose.position[:2], self._size.section / 2), np.eye(3))
            rings[name] = RingState(_face_up(pose), ring.visible, self._peg_through(pose), holders)
        return replace(self.seen, rings=rings)

    def _take_grip(self, arm: str, scene: Scene) -> None:
        self.grips.pop(arm, None)
        for name, ring in scene.rings.items():
            if arm in ring.held_by:
                then = min(self._past[arm], key=lambda state: abs(state.time - scene.time))
                tool = self._robot.arms[arm].board_from_base @ then.base_from_tool
                true = Pose(tool.position + self.offsets[arm], tool.rotation)
                self.grips[arm] = Grip(name, true.inverse() @ ring.pose)

    def _peg_through(self, ring: Pose) -> str | None:
        pegs = self.seen.pegs.items()
        return next((name for name, top in pegs if is_threaded(ring, self._size.radius, top)), None)


def _face_up(ring: Pose) -> Pose:
    return ring if ring.rotation[2, 2] >= 0 else Pose(ring.position, ring.rotation * (1, -1, -1))
