"""The launch arguments and the nodes that they start, as data.

`ros2 launch` runs in the system's Python, so this module needs nothing that ROS lacks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from surgical_autonomy.task.errors import BAD_INPUT, InputError
from surgical_autonomy.task.names import REAL_NAMESPACE, SIMULATED_NAMESPACE
from surgical_autonomy.task.profiles import profile_chain


class Argument(NamedTuple):
    default: str
    description: str
    choices: tuple[str, ...] = ()


_SWITCH = ("true", "false")

ARGUMENTS = {
    "robot": Argument("sim", "sim, gazebo, ambf, dvrk, or a profile file."),
    "emulate": Argument(
        "false", "The embedded simulator plays the robot's protocol, under simulator/.", _SWITCH
    ),
    "calibration": Argument("", "The file that `calibrate` wrote."),
    "speed": Argument("", "A share of the speed limits, up to 1. Empty for the profile's."),
    "mode": Argument(
        "autonomous",
        "In observe mode no node that can command an arm is started.",
        ("autonomous", "observe"),
    ),
    "board": Argument("", "A board file. Empty for the default board."),
    "scene": Argument("standard", "standard, occupied, scattered, random, or a scene file."),
    "seed": Argument("0", "Seeds the simulator's scene and noise."),
    "conditions": Argument("nominal", "The simulator's conditions."),
    "endless": Argument("false", "The simulator moves placed rings back, for soak tests.", _SWITCH),
    "record": Argument("", "A new folder to record into. Empty for no recording."),
    "axioms": Argument("", "A file of axioms. Empty for the default ones."),
    "domain": Argument("", "A file that replaces the planning domain."),
    "goal": Argument("", "A file that replaces the goal."),
    "motion_model": Argument("", "A motion model. Empty for the default one."),
    "gallery": Argument("", "The examples that activities are scored against."),
    "params_file": Argument("", "A file of settings that replace the default ones."),
    "namespace": Argument(
        "", f"Of all nodes. Empty for {SIMULATED_NAMESPACE}, or {REAL_NAMESPACE} on hardware."
    ),
    "autostart": Argument(
        "", "Begin with no call to start. The default in simulation; refused on hardware.", _SWITCH
    ),
    "discovery": Argument(
        "",
        "Whether other machines can see the nodes. Empty for localhost in simulation, and the "
        "shell's own setting on hardware.",
        ("localhost", "network"),
    ),
    "console": Argument("true", "Serve the operator's page on localhost.", _SWITCH),
    "console_port": Argument("8750", "Its port. If that is taken, a free one is used."),
    "rviz": Argument("false", "Open RViz.", _SWITCH),
    "log_level": Argument("info", "The nodes' log level.", ("debug", "info", "warn", "error")),
}
SETUP_FILES = (
    "board", "params_file", "axioms", "domain", "goal", "motion_model", "gallery", "calibration",
)  # fmt: skip
NODE_OPTIONS = (
    *SETUP_FILES, "robot", "emulate", "speed", "mode", "scene", "seed", "conditions", "autostart",
    "record", "console", "console_port", "endless",
)  # fmt: skip
"""The arguments that every node gets as parameters."""
SIMULATORS = ("simulator", "gazebo")
RESPAWN_SECONDS = 1.0
WATCHERS = ("recorder", "motion_encoder", "console")
_DISCOVERY = {
    "localhost": {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    },
    "network": {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"},
    "": {},
}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    """Also the name of its executable."""
    namespace: str
    parameters: dict[str, str | bool]
    remappings: dict[str, str]
    environment: dict[str, str]
    log_level: str
    respawn: bool
    """Where an operator is in charge, a dead node comes back, and waits to be told to go on."""

    def ends_launch(self, exit_status: int) -> bool:
        """The run goes on without a node that only watches, unless it refused to begin."""
        return not (self.respawn or self.name in WATCHERS) or exit_status == BAD_INPUT

    def loss(self) -> str:
        if self.respawn:
            return f"{self.name} ended, and is started again. The arms hold until you call start."
        return f"{self.name} ended. The run goes on without it."


def with_defaults(given: Mapping[str, str]) -> dict[str, str]:
    arguments = {name: argument.default for name, argument in ARGUMENTS.items()}
    for name, value in given.items():
        if name not in ARGUMENTS:
            raise InputError(f"unknown argument '{name}'; expected one of: {', '.join(ARGUMENTS)}")
        choices = ARGUMENTS[name].choices
        arguments[name] = value.lower() if choices else value
        if choices and arguments[name] not in (*choices, ARGUMENTS[name].default):
            raise InputError(f"{name} must be {' or '.join(choices)}, not '{value}'")
    # The shell leaves the ~ of name:=~/file alone.
    for name in (*SETUP_FILES, "record", "scene", "robot"):
        if arguments[name].startswith("~/"):
            arguments[name] = str(Path(arguments[name]).expanduser())
    simulated = _profile(arguments)["simulated"].lower() in ("true", "yes", "on")
    if not simulated and arguments["autostart"] == "true":
        raise InputError("autostart is refused on hardware: an operator must call start")
    real = not simulated and arguments["emulate"] == "false"
    if not real and arguments["namespace"].strip("/") == REAL_NAMESPACE:
        raise InputError(f"the namespace {REAL_NAMESPACE} is a real robot's, so choose another")
    by_robot = {
        "autostart": str(simulated).lower(),
        "namespace": REAL_NAMESPACE if real else SIMULATED_NAMESPACE,
        "discovery": "" if real else "localhost",
    }
    return arguments | {name: value for name, value in by_robot.items() if not arguments[name]}


def nodes(given: Mapping[str, str]) -> list[NodeSpec]:
    arguments = with_defaults(given)
    emulated, autonomous = arguments["emulate"] == "true", arguments["mode"] == "autonomous"
    simulator = "simulator" if emulated else _profile(arguments)["simulator"]
    if simulator not in (*SIMULATORS, ""):
        raise InputError(f"{arguments['robot']}: simulator must be {' or '.join(SIMULATORS)}")
    attended = emulated or not simulator
    supervised = attended and arguments["autostart"] == "false"
    wanted = {
        simulator: bool(simulator),
        "perception": True,
        "motion_encoder": True,
        "task_planner": autonomous,
        "arm_controller": autonomous,
        "preflight": autonomous and attended,
        "recorder": bool(arguments["record"]),
        "console": arguments["console"] == "true",
    }
    parameters: dict[str, str | bool] = {"use_sim_time": bool(simulator)}
    parameters |= {name: arguments[name] for name in NODE_OPTIONS if arguments[name]}

    namespace = "/" + arguments["namespace"].strip("/")
    # Simulations in other namespaces each keep their own clock.
    remappings = {} if namespace == f"/{SIMULATED_NAMESPACE}" else {"/clock": "clock"}
    environment = {
        **_DISCOVERY[arguments["discovery"]],
        # Thread pools only spin on arrays this small.
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
    }
    shared = namespace, parameters, remappings, environment, arguments["log_level"]
    return [
        NodeSpec(name, *shared, respawn=supervised and name not in (*SIMULATORS, *WATCHERS))
        for name, started in wanted.items()
        if started
    ]


def _profile(arguments: Mapping[str, str]) -> dict[str, str]:
    merged = {"simulated": "", "simulator": ""}
    for _, words in profile_chain(arguments["robot"] or ARGUMENTS["robot"].default):
        merged |= words
    return merged
