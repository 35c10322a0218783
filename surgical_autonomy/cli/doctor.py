"""The `doctor` command."""

import importlib.util
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from surgical_autonomy.cli.output import AsJson, AxiomsFile, BoardFile, ParamsFile, finish
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.task.values import Check

RobotName = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="dvrk, ambf, gazebo, sim, or a profile file.")
]
Namespace = Annotated[
    str, typer.Option(metavar="NAME", help="That of the launch, if it was given one.")
]


def doctor(
    robot: RobotName,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file that `calibrate` wrote.")
    ] = None,
    board: BoardFile = None,
    axioms: AxiomsFile = None,
    motion_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A motion model.")
    ] = None,
    params_file: ParamsFile = None,
    namespace: Namespace = "",
    emulate: Annotated[
        bool, typer.Option("--emulate", help="Check a launch that has emulate:=true.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the robot, the camera and the files. Moves nothing."""
    arguments = launch_arguments("doctor", robot, board, params_file, namespace, emulate=emulate)

    from surgical_autonomy.ros.preflight_listener import CommandNode, attached
    from surgical_autonomy.workflows.preflight.checks import all_checks
    from surgical_autonomy.workflows.preflight.files import FileChecks

    with attached(CommandNode, "doctor", arguments) as node:
        files = FileChecks(node.setup, calibration, motion_model, axioms)
        node.listen_for_checks()
        checks = all_checks(node.survey, files)
    failed = sum(not check.passed for check in checks)
    finish(
        {"passed": not failed, "checks": [asdict(check) for check in checks]},
        *check_lines(checks),
        f"\n{failed} of {len(checks)} checks failed." if failed else "\nAll checks passed.",
        as_json=as_json,
        succeeded=not failed,
    )


def launch_arguments(
    command: str,
    robot: str,
    board: Path | None,
    params_file: Path | None,
    namespace: str,
    *,
    emulate: bool,
) -> dict[str, str]:
    """Those that a command's node shares with a launch. Raises InputError if there is no ROS."""
    if not importlib.util.find_spec("rclpy"):
        raise InputError(
            f"{command} needs ROS 2, and this Python has no rclpy: source ROS 2 and the dVRK's "
            "workspace, or use the environment that `make setup` creates"
        )
    if not re.fullmatch(r"(/?[A-Za-z_]\w*)?(/[A-Za-z_]\w*)*/?", namespace, re.ASCII):
        raise InputError(f"--namespace takes words of letters, digits and _, not '{namespace}'")
    given = {"robot": robot, "board": board, "params_file": params_file, "namespace": namespace}
    return {name: str(value) for name, value in given.items() if value} | {"emulate": str(emulate)}


def check_lines(checks: Sequence["Check"]) -> list[Text]:
    from surgical_autonomy.workflows.preflight.verdict import UNCHECKED

    width, lines = max(len(check.name) for check in checks), []
    for check in checks:
        word = ("passed", "green") if check.passed else ("FAILED", "bold red")
        lines.append(Text.assemble(word, f"  {check.name:{width}}  {check.detail}"))
        if not check.passed and not check.detail.startswith(UNCHECKED):
            lines.append(Text(f"{'':{width + 10}}Remedy: {check.remedy}"))
    return lines
