"""`motion label`, and the options that describe a lab's own rosbag."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from surgical_autonomy.cli.output import AsJson, BoardFile, ParamsFile, finish, progress_bar
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.workflows.setup import Setup

BagsRobot = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="The profile, for a bag that is not our recorder's."),
]
BagsCalibration = Annotated[Path | None, typer.Option(metavar="FILE", help="Likewise.")]


def label(
    bag: Annotated[Path, typer.Argument(help="A recording with kinematics and camera frames.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, BAG/labels.yaml."),
    ] = None,
    robot: BagsRobot = None,
    calibration: BagsCalibration = None,
    board: BoardFile = None,
    params_file: ParamsFile = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, the shipped motion model.")
    ] = None,
    gallery: Annotated[Path | None, typer.Option(metavar="FILE", help="That model's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Name the actions in a raw demonstration, and write them as an execution for `learn`."""
    from surgical_autonomy.task.execution_file import labels_of
    from surgical_autonomy.workflows.labelling import recordings
    from surgical_autonomy.workflows.labelling.labeller import Labeller

    bag = bag.parent if bag.name == "metadata.yaml" else bag
    setup, labeller = setup_of_bag(robot, calibration, board, params_file), Labeller(model, gallery)
    with progress_bar() as bar:
        task = bar.add_task("seconds perceived", total=None)

        def show(done: float, total: float) -> None:
            bar.update(task, completed=done, total=total)

        found = recordings.label(bag, output, setup=setup, labeller=labeller, progress=show)
    actions = [
        {
            "start": step.time,
            "end": step.end,
            "action": str(step.action),
            "outcome": step.outcome,
            "confidence": step.confidence,
            "penalty": step.penalty,
        }
        for step in found.steps
    ]
    if not actions:
        nothing = f"No action was found in {bag}, so nothing was written."
        finish({"path": None, "actions": []}, nothing, as_json=as_json, succeeded=False)
    table = Table("start", "action", "confidence", "", box=None, pad_edge=False)
    for step in found.steps:
        notes = ["failed"] * (step.outcome != "succeeded")
        notes += ["check this"] * step.doubtful
        cells = f"{step.time:5.1f}", str(step.action), f"{step.confidence:.2f}"
        table.add_row(*cells, ", ".join(notes))
    path = output or labels_of(bag)
    summary = f"Wrote {len(actions)} actions to {path}. {found.about}"
    finish({"path": str(path), "actions": actions}, table, summary, as_json=as_json)


def setup_of_bag(
    robot: str | None, calibration: Path | None, board: Path | None, params_file: Path | None = None
) -> "Setup | None":
    if robot is None:
        if calibration or board or params_file:
            cause = "they describe the whole set-up of a recording, and so need --robot"
            raise InputError(f"--board, --calibration, --params-file: {cause}")
        return None
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(robot=robot, calibration=calibration, board=board, params_file=params_file)
    # A packaged profile only guesses where the arms and the camera stand.
    if setup.robot.needs_preflight and not (calibration or Path(robot).is_file()):
        raise InputError(f"--robot {robot} needs --calibration, which `calibrate` writes")
    return setup
