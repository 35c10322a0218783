"""The launch arguments and the nodes that they start, as data.

`ros2 launch` runs in the system's Python, so this module imports only the standard library.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from surgical_autonomy.task.errors import BAD_INPUT, InputError
from surgical_autonomy.task.names import SIMULATED_NAMESPACE


class Argument(NamedTuple):
    default: str
    description: str
    choices: tuple[str, ...] = ()


_SWITCH = ("true", "false")

ARGUMENTS = {
    "robot": Argument("sim", "The robot profile.", ("sim",)),
    "mode": Argument(
        "autonomous",
        "In observe mode no node that can command an arm is started.",
        ("autonomous", "observe"),
    ),
    "board": Argument("", "A board file. Empty for the default board."),
    "scene": Argument("standard", "standard, occupied, scattered, random, or a scene file."),
    "seed": Argument("0", "Seeds the simulator's scene and noise."),
    "conditions": Argument("nominal", "The simulator's conditions."),
    "record": Argument("", "A new folder to record into. Empty for no recording."),
    "axioms": Argument("", "A file of axioms. Empty for the default ones."),
    "domain": Argument("", "A file that replaces the planning domain."),
    "goal": Argument("", "A file that replaces the goal."),
    "motion_model": Argument("", "A motion model. Empty for the default one."),
    "gallery": Argument("", "The examples that activities are scored against."),
    "params_file": Argument("", "A file of settings that replace the default ones."),
    "namespace": Argument(SIMULATED_NAMESPACE, "The namespace of all nodes and topics."),
    "autostart": Argument("true", "Begin without a call to the start service.", _SWITCH),
    "discovery": Argument(
        "localhost", "Whether other machines can see the nodes.", ("localhost", "network")
    ),
    "rviz": Argument("false", "Open RViz.", _SWITCH),
    "log_level": Argument("info", "The nodes' log level.", ("debug", "info", "warn", "error")),
}
SETUP_FILES = ("board", "params_file", "axioms", "domain", "goal", "motion_model", "gallery")
NODE_OPTIONS = (*SETUP_FILES, "record", "robot", "mode", "scene", "seed", "conditions", "autostart")
"""The arguments that every node gets as parameters."""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    """Also the name of its executable."""
    namespace: str
    parameters: dict[str, str | bool]
    remappings: dict[str, str]
    environment: dict[str, str]
    log_level: str

    def ends_launch(self, exit_status: int) -> bool:
        """The run goes on without a node that only watches, unless it refused to begin."""
        return self.name not in ("recorder", "motion_encoder") or exit_status == BAD_INPUT


def with_defaults(given: Mapping[str, str]) -> dict[str, str]:
    arguments = {name: argument.default for name, argument in ARGUMENTS.items()}
    for name, value in given.items():
        if name not in ARGUMENTS:
            raise InputError(f"unknown argument '{name}'; expected one of: {', '.join(ARGUMENTS)}")
        choices = ARGUMENTS[name].choices
        arguments[name] = value.lower() if choices else value
        if choices and arguments[name] not in choices:
            raise InputError(f"{name} must be {' or '.join(choices)}, not '{value}'")
    # The shell leaves the ~ of name:=~/file alone.
    for name in (*SETUP_FILES, "record", "scene"):
        if arguments[name].startswith("~/"):
            arguments[name] = str(Path(arguments[name]).expanduser())
    return arguments


def nodes(given: Mapping[str, str]) -> list[NodeSpec]:
    arguments = with_defaults(given)
    names = ["simulator", "perception", "motion_encoder"]
    if arguments["mode"] == "autonomous":
        names += ["task_planner", "arm_controller"]
    if arguments["record"]:
        names.append("recorder")
    parameters: dict[str, str | bool] = {"use_sim_time": True}
    parameters |= {name: arguments[name] for name in NODE_OPTIONS if arguments[name]}

    namespace = "/" + arguments["namespace"].strip("/")
    # Simulations in other namespaces each keep their own clock.
    remappings = {} if namespace == f"/{SIMULATED_NAMESPACE}" else {"/clock": "clock"}
    local = arguments["discovery"] == "localhost"
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST" if local else "SUBNET",
        **({"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""} if local else {}),
        # Thread pools only spin on arrays this small.
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
    }
    level = arguments["log_level"]
    return [NodeSpec(name, namespace, parameters, remappings, environment, level) for name in names]
