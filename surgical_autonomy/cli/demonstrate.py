"""The `demonstrate` command."""

from pathlib import Path
from typing import Annotated

import typer

from surgical_autonomy.cli.output import AsJson, BoardFile, ParamsFile, Seed, finish, progress_bar
from surgical_autonomy.cli.simulate import ConditionsName, SceneName
from surgical_autonomy.task.errors import InputError


def demonstrate(
    record: Annotated[Path, typer.Option(metavar="DIR", help="Make this a bag.")],
    scene: SceneName = "standard",
    seed: Seed = 0,
    conditions: ConditionsName = "nominal",
    board: BoardFile = None,
    params_file: ParamsFile = None,
    as_json: AsJson = False,
) -> None:
    """Record a simulated person who solves a scene: kinematics and frames, but no actions."""
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(board=board, params_file=params_file)
    scenario = setup.scenario(scene, seed, conditions)

    from surgical_autonomy.planning.errors import NoPlanError, PlanTimeoutError
    from surgical_autonomy.workflows.labelling.demonstration import record_demonstration

    with progress_bar() as bar:
        task = bar.add_task("demonstrating", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        try:
            score, _ = record_demonstration(setup, scenario, record, show)
        except (NoPlanError, PlanTimeoutError) as error:
            raise InputError(f"{scene}: cannot be demonstrated: {error}") from error
    fields = {
        "path": str(record),
        "simulated": True,
        "success": score.success,
        "final": score.final,
        "collisions": len(score.collisions),
        "sim_seconds": score.time,
    }
    slip = "; ".join(score.collisions) or "not every ring is on its peg"
    finish(
        fields,
        f"Recorded a simulated demonstration of {score.time:.0f} s in {record}.",
        *([] if score.success else [f"The demonstrator slipped: {slip}."]),
        as_json=as_json,
        succeeded=score.success,
    )
