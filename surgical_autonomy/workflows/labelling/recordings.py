"""Labels a recording."""

from collections.abc import Callable
from pathlib import Path

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import labels_of
from surgical_autonomy.workflows.axioms.executions import Execution
from surgical_autonomy.workflows.labelling.files import check_replaceable, write_labels
from surgical_autonomy.workflows.labelling.labeller import Labeller
from surgical_autonomy.workflows.labelling.watching import watch
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.setup import Setup

Progress = Callable[[float, float], None]


def label(
    bag: Path,
    output: Path | None = None,
    *,
    setup: Setup | None = None,
    labeller: Labeller | None = None,
    progress: Progress | None = None,
) -> Execution:
    """Write a recording's labels, unless no action is found. `setup` is for a lab's own bag."""
    with RecordedRun(bag, setup) as run:
        if output is None and run.has_actions:
            raise InputError(f"{bag}: has the robot's own actions; to label it anyway, give -o")
        check_replaceable(output := output or labels_of(bag))
        execution = execution_of(run, labeller or Labeller(), progress)
    if execution.steps:
        write_labels(output, execution)
    return execution


def execution_of(
    run: RecordedRun, labeller: Labeller, progress: Progress | None = None
) -> Execution:
    name = run.bag.path.resolve().name
    watched = watch(run, progress)
    steps = labeller.steps(watched, str(run.bag.path))
    simulated = run.robot.simulated or run.robot.emulated
    about = f"The {'simulated ' * simulated}demonstration {name}."
    if run.bag.loss:
        about += " Part of the recording is lost."
    return Execution(name, steps, about, run.board, round(watched.origin, 6))
