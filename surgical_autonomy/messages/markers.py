"""The scene as RViz markers. Fields that are left out take rclpy's defaults."""

from typing import Any

import numpy as np

from surgical_autonomy.messages.channel import (
    BOARD_FRAME,
    Build,
    encode_point,
    encode_pose,
    header,
)
from surgical_autonomy.task.board import Board, Colour
from surgical_autonomy.task.geometry import UP, Pose, unit_circle
from surgical_autonomy.task.values import Scene

_CUBE, _CYLINDER, _SPHERE_LIST = 1, 3, 7
_DELETE_ALL = 3
_BOARD_THICKNESS = 0.005
_HIDDEN_OPACITY = 0.35


def scene_markers(build: Build, scene: Scene, board: Board) -> Any:
    stamped = header(build, scene.time, BOARD_FRAME)
    markers = [build("visualization_msgs/msg/Marker", header=stamped, action=_DELETE_ALL)]

    def add(name: str, shape: int, pose: Pose, size: list[float], colour: Colour) -> Any:
        rgb = {key: level / 255 for key, level in zip("rgb", colour, strict=True)}
        marker = build(
            "visualization_msgs/msg/Marker",
            header=stamped,
            ns=name,
            type=shape,
            pose=encode_pose(build, pose),
            scale=build("geometry_msgs/msg/Vector3", x=size[0], y=size[1], z=size[2]),
            color=build("std_msgs/msg/ColorRGBA", **rgb, a=1.0),
        )
        markers.append(marker)
        return marker

    level, pegs, rings = np.eye(3), board.peg_size, board.ring_size
    below = Pose(-_BOARD_THICKNESS / 2 * UP, level)
    add("board", _CUBE, below, [*board.size, _BOARD_THICKNESS], board.colour)
    for name, top in scene.pegs.items():
        middle = Pose(top - pegs.height / 2 * UP, level)
        size = [pegs.diameter, pegs.diameter, pegs.height]
        add(f"{name} peg", _CYLINDER, middle, size, board.pegs[name].colour)
    beads = [encode_point(build, point) for point in rings.radius * unit_circle(48)]
    for name, ring in scene.rings.items():
        colour = board.rings[name].colour
        marker = add(f"{name} ring", _SPHERE_LIST, ring.pose, [rings.section] * 3, colour)
        marker.points = beads
        marker.color.a = 1.0 if ring.visible else _HIDDEN_OPACITY
    return build("visualization_msgs/msg/MarkerArray", markers=markers)
