"""Checks of the camera's images, and of the board and the tools that they show."""

from functools import cached_property

import numpy as np

from surgical_autonomy.perception.calibration import sighting
from surgical_autonomy.perception.drift import LIMIT, DriftMonitor
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.values import CameraFrame
from surgical_autonomy.workflows.preflight.survey import Survey
from surgical_autonomy.workflows.preflight.verdict import Failure, unchecked
from surgical_autonomy.workflows.setup import Setup

MIN_PIXELS_ACROSS_TUBE = 4

_RANGE = (0.04, 2.0)
_MIN_SHARE_READ = 0.4
_MAX_RANGE_ERROR = 0.15
_FRAMES_JUDGED = 3
_ALIGN = (
    "on a RealSense, set align_depth.enable:=true and enable_sync:=true, and take the depth from "
    "aligned_depth_to_color/image_raw"
)
_UNITS = "send 16UC1 in millimetres or 32FC1 in metres"


class CameraChecks:
    def __init__(self, survey: Survey, setup: Setup) -> None:
        self._survey, self._setup, self._board = survey, setup, setup.board
        self._placed = bool(setup.calibration) or not setup.robot.needs_preflight
        self._board_from_camera = setup.robot.camera.board_from_camera

    def alignment(self) -> str:
        survey, camera = self._survey, self._survey.camera
        streams = list(survey.of("image", "info"))
        if not all(each.messages for each in streams):
            raise unchecked("colour, depth and camera info")
        if not camera.lens and len({each.frame_id for each in streams}) > 1:
            frames = ", ".join(f"{each.name} in '{each.frame_id}'" for each in streams)
            raise Failure(f"the frames differ: {frames}", _ALIGN)
        colour, depth = (
            np.array(survey[each].stamps)[:, 0] for each in (camera.colour, camera.depth)
        )
        if 2 * len(self._frames) < min(
            len(survey[each].messages) for each in (camera.colour, camera.depth)
        ):
            skew = 1000 * np.median(np.abs(colour[:, None] - depth).min(axis=1))
            raise Failure(f"colour and depth are stamped {skew:.0f} ms apart", _ALIGN)
        try:
            lens = View(self._frames[-1], self._board_from_camera).frame.intrinsics
        except InputError as error:
            raise Failure(str(error).partition(": ")[0], _ALIGN) from error
        return f"{lens.width}x{lens.height}, paired by stamp"

    def depth_units(self) -> str:
        view = self._view()
        depths, expected = self._depths
        read, unit = depths > 0, "millimetres" if view.frame.depth.dtype == np.uint16 else "metres"
        if read.mean() < _MIN_SHARE_READ:
            raise Failure(
                f"only {read.mean():.0%} of the view has a depth",
                "move the camera beyond its nearest range, and use a matt board",
            )
        middle = float(np.median(depths[read]))
        found = f"read as {unit}, the board is {middle:.3g} m away"
        if not _RANGE[0] < middle < _RANGE[1]:
            raise Failure(found, f"aim the camera at the board, and {_UNITS}")
        if self._placed and abs(np.median(depths[read] / expected[read]) - 1) > _MAX_RANGE_ERROR:
            raise Failure(
                f"{found}, but the calibration has it at {np.median(expected):.3g} m",
                f"clear the view, and {_UNITS}; if the camera has moved, calibrate again",
            )
        return found

    def pixels(self) -> str:
        lens, size = self._view().frame.intrinsics, self._board.ring_size
        depths = self._depths[1] if self._placed else self._depths[0]
        if not (depths > 0).any() or not _RANGE[0] < np.median(depths[depths > 0]) < _RANGE[1]:
            raise unchecked("a depth")
        scale = min(lens.fx, lens.fy) / float(np.median(depths[depths > 0]))
        found = f"{size.diameter * scale:.0f} across a ring, {size.section * scale:.1f} its tube"
        if size.section * scale < MIN_PIXELS_ACROSS_TUBE:
            raise Failure(
                f"{found}, where {MIN_PIXELS_ACROSS_TUBE} are needed",
                "raise the colour resolution, or bring the camera nearer",
            )
        return found

    def board(self) -> str:
        view = self._placed_view()
        if (outside := 1 - view.contains(view.pixels_of(self._grid)).mean()) > 0:
            raise Failure(
                f"{outside:.0%} of the board is outside the image, where a ring would be missed",
                "aim the camera or move it back, and calibrate again",
            )
        monitor = DriftMonitor(self._board, self._setup.robot)
        poses = [
            pose for frame in self._frames[-_FRAMES_JUDGED:] if (pose := monitor.locate(frame))
        ]
        if not poses:
            raise Failure(
                "its pegs are not seen", "clear the view; if anything has moved, calibrate again"
            )
        shift = float(np.median([monitor.distance(pose) for pose in poses]))
        found = f"{1000 * shift:.1f} mm from its calibrated place"
        if shift > LIMIT:
            raise Failure(found, "put the camera and the board back, or calibrate again")
        return found

    def tools(self) -> str:
        view, robot, found = self._placed_view(), self._setup.robot, []
        for name, arm in robot.arms.items():
            if not (reading := self._survey.reading(name, view.frame.time)):
                raise unchecked(f"the pose of {name}")
            tool = robot.tool_of(name)
            line = sighting.centre_line(tool, arm.board_from_base, reading.base_from_tool)
            gap = sighting.tool_gap(view, self._board, tool, line)
            if gap is None:
                raise Failure(
                    f"by its kinematics, the tool of {name} is outside the camera's view",
                    "bring its wrist over the board; if it is there already, calibrate again",
                )
            if gap > sighting.MAX_GAP:
                raise Failure(
                    f"no tool is seen within {1000 * gap:.0f} mm of where {name} says that it is",
                    "its base has moved, or the arms are swapped: calibrate again",
                )
            found.append(f"{name} within {max(1000 * gap, 1):.0f} mm")
        return f"seen where the kinematics put them: {', '.join(found)}"

    @cached_property
    def _frames(self) -> list[CameraFrame]:
        return self._survey.frames()

    @cached_property
    def _grid(self) -> Array:
        """Where a ring's centre may be."""
        halves = (np.array(self._board.size) - self._board.ring_size.diameter) / 2
        x, y = np.meshgrid(*(np.linspace(-half, half, 15) for half in halves))
        return np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])

    @cached_property
    def _depths(self) -> tuple[Array, Array]:
        """As read and as expected, over the board, or with no calibration, the image's middle."""
        view = self._view()
        points = self._grid[view.contains(view.pixels_of(self._grid))]
        if self._placed and len(points):
            expected = view.camera_from_board.apply(points)[:, 2]
            return view.depth_at(*view.pixels_of(points).T), expected
        shares = np.linspace(0.3, 0.7, 15)
        columns, rows = np.meshgrid(*((shares * n).astype(int) for n in view.frame.intrinsics[:2]))
        depths = view.depth_at(columns.ravel(), rows.ravel())
        return depths, depths

    def _view(self) -> View:
        try:
            return View(self._frames[-1], self._board_from_camera)
        except (IndexError, InputError) as error:
            raise unchecked("aligned images") from error

    def _placed_view(self) -> View:
        if not self._placed:
            raise unchecked("a calibration")
        return self._view()
