"""A scene in AMBF's description format (ADF). AMBF's world frame is the board frame."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml

from surgical_autonomy.sim.ambf.arms import arm_files
from surgical_autonomy.sim.ambf.fields import location, xyz
from surgical_autonomy.sim.meshes import capsule_chain, prism, torus
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import UP, unit_circle
from surgical_autonomy.task.layout import Layout, position
from surgical_autonomy.task.robot import Camera, Robot

LAUNCH_FILE = "launch.yaml"
_NAMESPACE = "/ambf/env/"
_BOARD_THICKNESS = 0.02
_PEG_SIDES = 16
_RING_MASS = 0.1
"""Bullet's constraints go soft between very unlike masses, and SRC's fingers weigh 1 kg."""
_RENDERS_PER_FRAME = 5


def scene_files(board: Board, robot: Robot, layout: Layout, src: Path | None) -> dict[str, str]:
    """Texts by file name. With the folder of the Surgical Robotics Challenge, its arms too."""
    arms = arm_files(robot, src) if src else {}
    documents = {
        LAUNCH_FILE: {
            "world config": "./world.yaml",
            # AMBF refuses a launch file without these two.
            "color config": "./colors.yaml",
            "input devices config": "./input_devices.yaml",
            "multibody configs": [f"./{name}" for name in ("peg_transfer.yaml", *arms)],
        },
        "world.yaml": _world(robot.camera),
        "colors.yaml": {"white": {"r": 255, "g": 255, "b": 255, "a": 255}},
        "input_devices.yaml": {"input devices": []},
        "peg_transfer.yaml": _multibody(board, layout),
        **arms,
    }
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * (*board.size, 0) / 2
    rim = board.peg_size.diameter / 2 * unit_circle(_PEG_SIDES)
    half_board, half_peg = _BOARD_THICKNESS / 2 * UP, board.peg_size.height / 2 * UP
    return {
        **{name: yaml.safe_dump(data, sort_keys=False) for name, data in documents.items()},
        "meshes/board.obj": prism(corners - half_board, corners + half_board).as_obj(),
        "meshes/peg.obj": prism(rim - half_peg, rim + half_peg).as_obj(),
        "meshes/ring.obj": torus(board.ring_size).as_obj(smooth=True),
    }


def _world(camera: Camera) -> dict[str, Any]:
    if camera.cloud is None:
        raise InputError("the robot's camera has no `cloud`; use a profile that extends ambf")
    *_, name, _ = ["", *camera.colour_topic.split("/")]
    if not camera.colour_topic.startswith(f"{_NAMESPACE}cameras/{name}/"):
        raise InputError(f"AMBF's images are under {_NAMESPACE}cameras/, not {camera.colour_topic}")
    pose = camera.board_from_camera
    _, down, forward = pose.rotation.T
    streams = {
        f"publish {stream}{key}": value
        for stream in ("image", "depth")
        for key, value in [
            ("", True),
            (" interval", _RENDERS_PER_FRAME),
            (" resolution", {"width": camera.cloud.width, "height": camera.cloud.height}),
        ]
    }
    return {
        "namespace": _NAMESPACE,
        "gravity": xyz(-9.81 * UP),
        "max iterations": 50,
        "lights": ["LIGHT lamp"],
        "cameras": [name],
        "LIGHT lamp": {
            "namespace": "lights/",
            "name": "lamp",
            "location": xyz(pose.position - forward),
            "direction": xyz(forward),
            "spot exponent": 0.3,
            "shadow quality": 0,
            "cutoff angle": 1.0,
        },
        name: {
            "namespace": "cameras/",
            "name": name,
            "location": xyz(pose.position),
            "look at": xyz(pose.position + forward),
            "up": xyz(-down),
            "clipping plane": {"near": 0.02, "far": 3.0},
            "field view angle": camera.cloud.vertical_field,
            **streams,
        },
    }


def _multibody(board: Board, layout: Layout) -> dict[str, Any]:
    pegs, rings, chain = board.peg_size, board.ring_size, capsule_chain(board.ring_size)
    slab = {"collision shape": "BOX", "collision geometry": xyz((*board.size, _BOARD_THICKNESS))}
    bodies = [_body("Board", "board", (0, 0, -_BOARD_THICKNESS / 2), board.colour) | slab]
    for name, peg in board.pegs.items():
        rod = {
            "collision shape": "CYLINDER",
            "collision geometry": _rod(pegs.diameter, pegs.height),
        }
        bodies.append(_body(f"Peg_{name}", "peg", (*peg.at, pegs.height / 2), peg.colour) | rod)
    for name, place in layout.items():
        capsules = [
            {
                "name": str(number),
                "shape": "CAPSULE",
                # AMBF counts the round ends in a capsule's height.
                "geometry": _rod(rings.section, chain.length + rings.section),
                "offset": location(pose[:3], pose[3:]),
            }
            for number, pose in enumerate(chain.poses, 1)
        ]
        # SRC grasps only what has Needle, Thread or Puzzle in its name.
        centre = (*position(board, place), rings.section / 2)
        ring = _body(f"PuzzleRing_{name}", "ring", centre, board.rings[name].colour)
        bodies.append(ring | {"mass": _RING_MASS, "compound collision shape": capsules})
    labelled = {f"BODY {body['name']}": body for body in bodies}
    return {
        "bodies": list(labelled),
        "joints": [],
        "namespace": _NAMESPACE,
        "high resolution path": "./meshes/",
        "low resolution path": "./meshes/",
        "ignore inter-collision": False,
        **labelled,
    }


def _rod(diameter: float, height: float) -> dict[str, Any]:
    return {"axis": "Z", "radius": diameter / 2, "height": height}


def _body(
    name: str, mesh: str, centre: tuple[float, ...], colour: tuple[int, ...]
) -> dict[str, Any]:
    return {
        "name": name,
        "mesh": f"{mesh}.obj",
        "mass": 0.0,
        "scale": 1.0,
        "location": location(centre),
        "inertial offset": location((0, 0, 0)),
        "collision margin": 0.0001,
        "friction": {"static": 0.5, "rolling": 0.0},
        "damping": {"linear": 0.5, "angular": 0.9},
        "restitution": 0.0,
        "color components": {
            "diffuse": {key: level / 255 for key, level in zip("rgb", colour, strict=True)},
            "specular": dict.fromkeys("rgb", 0.1),
            "ambient": {"level": 1.0},
            "transparency": 1.0,
        },
    }
