"""The arms of the user's Surgical Robotics Challenge (SRC), moved to where a profile has them."""

import warnings
from pathlib import Path
from typing import Any

import yaml

from surgical_autonomy.sim.ambf.fields import location_of, pose_of
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import Robot

_MODELS = Path("ADF/PSMs/LND_400006_SIMPLE")
_MESH_FOLDERS = ("high resolution path", "low resolution path")


def arm_files(robot: Robot, src: Path) -> dict[str, Any]:
    """Documents by file name, in the order in which they must be loaded."""
    documents = {}
    for name, arm in robot.arms.items():
        # The second file has the fingers' sensors and the grasp, which are placed on the arm.
        for file, base in [(name, arm.board_from_base), (f"ghosts_actuators_{name}", None)]:
            path = src / _MODELS / f"{file}.yaml"
            if not path.is_file():
                raise InputError(f"{src} is not the Surgical Robotics Challenge: {path} is missing")
            try:
                documents[path.name] = _adapted(path, base)
            except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
                raise InputError(f"{path} is not an arm as SRC describes it: {error!r}") from error
    return documents


def _adapted(path: Path, base: Pose | None) -> Any:
    model = yaml.safe_load(path.read_bytes())
    for key in _MESH_FOLDERS:
        model[key] = f"{(path.parent / model[key]).resolve()}/"
    if base:
        bodies = [model[label] for label in model["bodies"] if "location" in model[label]]
        (own_base,) = (body for body in bodies if body["name"].startswith("base"))
        move = base @ pose_of(own_base["location"]).inverse()
        # SciPy warns of gimbal lock, but its angles still give the right rotation.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            for body in bodies:
                body["location"] = location_of(move @ pose_of(body["location"]))
    return model
