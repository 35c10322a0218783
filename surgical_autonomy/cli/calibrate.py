"""The `calibrate` command."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from surgical_autonomy.cli.doctor import Namespace, RobotName, check_lines, launch_arguments
from surgical_autonomy.cli.output import AsJson, BoardFile, ParamsFile, finish, notices
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.perception.calibration.session import Session
    from surgical_autonomy.task.geometry import Pose
    from surgical_autonomy.workflows.calibration import Result


def calibrate(
    robot: RobotName,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="An earlier one is kept, numbered."),
    ] = Path("calibration.yaml"),
    hand_eye: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ARM=FILE", help="A hand-eye transform, in place of that arm's touches."
        ),
    ] = None,
    board: BoardFile = None,
    params_file: ParamsFile = None,
    namespace: Namespace = "",
    emulate: Annotated[
        bool,
        typer.Option("--emulate", help="Practise on a launch that has emulate:=true."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find the board, the rings' colours and the arms' bases. You move the arms."""
    arguments = launch_arguments("calibrate", robot, board, params_file, namespace, emulate=emulate)
    _check_output(output)
    transforms = _load_transforms(hand_eye or [])

    from surgical_autonomy.perception.calibration.errors import PoorFitError
    from surgical_autonomy.perception.calibration.session import Operator, Session
    from surgical_autonomy.ros.calibrate import CalibrateNode
    from surgical_autonomy.ros.calibrate_emulated import EmulatedOperatorNode
    from surgical_autonomy.ros.preflight_listener import attached
    from surgical_autonomy.workflows import calibration
    from surgical_autonomy.workflows.preflight.checks import input_checks

    with attached(
        EmulatedOperatorNode if emulate else CalibrateNode, "calibrate", arguments
    ) as node:
        setup = node.setup
        operator: Operator = _Person()
        if isinstance(node, EmulatedOperatorNode):
            notices.print("A simulated operator homes the emulated arms and touches the pegs.")
            try:
                node.take_over()
            except PoorFitError as error:
                return _report(None, calibration.Result(refusal=str(error)), output, as_json)
            operator = node
        node.listen_for_checks()
        if failed := [check for check in input_checks(node.survey, setup) if not check.passed]:
            fields = {"path": None, "residual_mm": None, "refusal": "the robot is not ready"}
            return finish(
                fields | {"checks": [asdict(check) for check in failed]},
                *check_lines(failed),
                "\nThe robot is not ready to be calibrated.",
                as_json=as_json,
                succeeded=False,
            )
        session = Session(
            setup.board, setup.robot, setup.settings.perception, node, operator, notices.print
        )
        result = calibration.calibrate(session, transforms, output)
        if emulate:
            operator.clear_board()
    return _report(session, result, output, as_json)


class _Person:
    def __init__(self) -> None:
        self._arm: str | None = None

    def clear_board(self) -> None:
        _ask(
            "Fix the board and the camera in place, and put all rings on the board. Hold both "
            "tools in the camera's view, beside the pegs and hiding none. Then press Enter: "
        )

    def touch(self, arm: str, peg: str) -> bool:
        if arm != self._arm:
            self._arm = arm
            notices.print(
                f"\nGuide {arm} yourself, by teleoperation or by its clutch; this command moves "
                "nothing. Close its jaws and point them down, as if to pick up a ring. Keep the "
                "other arm clear, and do not push the board."
            )
        prompt = f"{arm}: rest the tips on top of peg {peg}, then press Enter (s skips it): "
        while (answer := _ask(prompt)) not in ("", "s", "skip"):
            pass
        return not answer


def _ask(prompt: str) -> str:
    notices.print(prompt, end="")
    try:
        return input().strip().lower()
    except EOFError as error:
        notices.print()
        raise InputError("calibrate needs an operator at the keyboard; the input ended") from error


def _check_output(output: Path) -> None:
    """Before the operator has spent minutes on touches."""
    if output.is_dir() or output.suffix.lower() == ".png":
        raise InputError(f"{output}: name a YAML file, such as calibration.yaml")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise InputError(f"{output.parent}: not a folder that can be written to")


def _load_transforms(given: list[str]) -> dict[str, "Pose"]:
    from surgical_autonomy.perception.calibration.hand_eye import load_hand_eye

    transforms = {}
    for entry in given:
        name, _, path = entry.partition("=")
        if (arm := name.lower()) not in ARMS or not path or arm in transforms:
            forms = " or ".join(f"{arm}=FILE" for arm in ARMS)
            raise InputError(f"--hand-eye takes {forms}, once for each arm, not '{entry}'")
        transforms[arm] = load_hand_eye(Path(path).expanduser())
    return transforms


def _report(session: "Session | None", result: "Result", output: Path, as_json: bool) -> None:
    misses = session.misses() if session else {}
    residuals = {
        part: 1000 * (sum(miss**2 for miss in pegs.values()) / len(pegs)) ** 0.5
        for part, pegs in misses.items()
    }
    table = Table("Misses in mm", *misses, box=None)
    for column in table.columns[1:]:
        column.justify = "right"
    for peg in misses.get("board", ()):
        cells = (f"{1000 * pegs[peg]:.2f}" if peg in pegs else "" for pegs in misses.values())
        table.add_row(f"peg {peg}", *cells)
    table.add_row("root mean square", *(f"{value:.2f}" for value in residuals.values()))

    saved = result.calibration
    lines = [
        f"Wrote {output}."
        if saved
        else f"Refused, and no calibration was written: {result.refusal}."
    ]
    if result.previous:
        lines.append(f"The earlier one is now {result.previous}.")
    if result.picture:
        lines.append(f"Look at {result.picture}.")
    fields = {
        "path": str(output) if saved else None,
        "residual_mm": max(residuals.values(), default=None),
        "residuals_mm": residuals,
        "misses_mm": {
            part: {peg: 1000 * miss for peg, miss in pegs.items()} for part, pegs in misses.items()
        },
        "ring_colours": saved.ring_colours if saved else None,
        "picture": result.picture and str(result.picture),
        "previous": result.previous and str(result.previous),
        "refusal": result.refusal or None,
    }
    shown = ["", table, ""] if misses else []
    finish(fields, *shown, " ".join(lines), as_json=as_json, succeeded=bool(saved))
