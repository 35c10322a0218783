"""Perception as one object: arm states and frames go in, scenes and fluents come out."""

from surgical_autonomy.perception.colours import ColourSorter
from surgical_autonomy.perception.fluents import FluentExtractor
from surgical_autonomy.perception.grippers import Gripper, GripperHistory, Reading
from surgical_autonomy.perception.pegs import PegTracker
from surgical_autonomy.perception.ring_finder import find_ring
from surgical_autonomy.perception.rings import RingTracker
from surgical_autonomy.perception.surface import Surface
from surgical_autonomy.perception.tools import ToolTracker
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import PerceptionSettings
from surgical_autonomy.task.values import CameraFrame, Observation, Scene, ToolEstimate


class Perceiver:
    """Add both arms' states to `arms` as they come, and pass each frame to `observe`."""

    def __init__(self, board: Board, robot: Robot, settings: PerceptionSettings) -> None:
        self.arms = GripperHistory(robot, board.ring_size)
        self._board, self._robot = board, robot
        self._surface = Surface(board, robot.camera.board_from_camera)
        self._colours = ColourSorter(board, settings)
        self._pegs = PegTracker(board, settings.peg_search_radius)
        self._tools = {
            arm: ToolTracker(board, robot, arm, settings.max_correction)
            for arm in robot.arms
            if settings.correct_arms
        }
        self._rings = RingTracker(board, settings)
        self._fluents = FluentExtractor(board, settings.at_distance)

    @property
    def board_from_camera(self) -> Pose:
        """The profile's camera pose, levelled on the board. Scenes are in this frame."""
        return self._surface.board_from_camera

    def observe(self, frame: CameraFrame) -> tuple[Scene, Observation] | None:
        """What a frame shows, or None if the arms' states at its time are unknown."""
        readings = self.arms.at(frame.time)
        if readings is None:
            return None
        looked = self._surface.look(frame, self._pegs.scene_from_board)
        blocked = self._surface.blocked
        view = None if blocked else looked
        if view:
            self._pegs.update(view, [each.board_from_tool.position for each in readings.values()])
        grippers, tools = self._track_tools(view, readings)
        seen = self._find_rings(view, self._rings.expected(grippers)) if view else {}
        self._rings.update(view, seen, grippers, self._pegs.tops)
        found = self._rings.rings, dict(self._pegs.tops), tools
        scene = Scene(frame.time, *found, blocked, board_from_camera=self.board_from_camera)
        fluents = self._fluents.extract(
            scene, grippers, self._rings.touched, self._pegs.scene_from_board
        )
        return scene, Observation(frame.time, fluents, frozenset(scene.rings), blocked)

    def _track_tools(
        self, view: View | None, readings: dict[str, Reading]
    ) -> tuple[dict[str, Gripper], dict[str, ToolEstimate]]:
        grippers, tools = {}, {}
        for arm, reading in readings.items():
            pose = reading.board_from_tool
            if arm in self._tools:
                holding = self._rings.touched.get(arm) is not None
                pose, tools[arm] = self._tools[arm].update(
                    view, reading, holding, self._pegs.places
                )
            pinch = self._robot.tool_of(arm).pinch_point(pose)
            grippers[arm] = Gripper(pose, pinch, reading.closed, reading.velocity)
        return grippers, tools

    def _find_rings(self, view: View, expected: dict[str, Pose]) -> dict[str, Pose]:
        coloured = self._colours.points_by_ring(
            view, self._surface.white_balance, self._pegs.places
        )
        where = self._board, self._pegs.scene_from_board, view.board_from_camera.position
        poses = {name: find_ring(at, expected.get(name), *where) for name, at in coloured.items()}
        return {name: pose for name, pose in poses.items() if pose}
