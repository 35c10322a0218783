"""The `run` and `evaluate` commands."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surgical_autonomy.cli.output import (
    AsJson,
    AxiomsFile,
    BoardFile,
    DomainFile,
    GoalFile,
    ParamsFile,
    Seed,
    finish,
    notices,
    progress_bar,
)
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.workflows.episode import Tick
    from surgical_autonomy.workflows.setup import Setup

_REPLAYS_SHOWN = 10

SceneName = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="standard, occupied, scattered, random, or a file.")
]
ConditionsName = Annotated[str, typer.Option(metavar="NAME", help="The simulator's conditions.")]
RobotName = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE", help="A profile that extends sim, such as another camera mount."
    ),
]


def run(
    scene: SceneName = "standard",
    seed: Seed = 0,
    conditions: ConditionsName = "nominal",
    axioms: AxiomsFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    board: BoardFile = None,
    robot: RobotName = "sim",
    params_file: ParamsFile = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Make this a bag.")] = None,
    motion_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For the recording's activity scores.")
    ] = None,
    gallery: Annotated[Path | None, typer.Option(metavar="FILE", help="Likewise.")] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the camera's view, such as run.mp4.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Solve a scene in the simulator, in one process and faster than real time."""
    setup = _load(
        robot,
        board=board,
        params_file=params_file,
        axioms=axioms,
        domain=domain,
        goal=goal,
        motion_model=motion_model,
        gallery=gallery,
    )
    scenario = setup.scenario(scene, seed, conditions)

    from surgical_autonomy.workflows.run import run_episode

    with progress_bar() as progress:
        bar = progress.add_task("starting", total=None)

        def show(tick: "Tick") -> None:
            status = tick.status
            for adopted in tick.planning.plans:
                count = len(adopted.plan.actions)
                notices.print(f"{tick.time:5.1f} s  planned {count} actions: {adopted.reason}")
            if tick.planning.requests:
                done, doing = status.actions_done, "  ".join(status.captions())
                if not notices.is_terminal:
                    for request in tick.planning.requests:
                        notices.print(f"{tick.time:5.1f} s  {request.action}")
                progress.update(
                    bar, completed=done, total=done + status.actions_left, description=doing
                )

        outcome, seconds = run_episode(setup, scenario, record=record, video=video, watch=show)
    fields = outcome.fields() | {"wall_seconds": seconds}
    finish(fields, outcome.summary(), as_json=as_json, succeeded=outcome.success)


def evaluate(
    episodes: Annotated[int, typer.Option(min=1, max=100_000, help="How many to run.")] = 20,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="The first episode's seed.")] = 0,
    scene: SceneName = "random",
    conditions: ConditionsName = "nominal",
    axioms: AxiomsFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    board: BoardFile = None,
    robot: RobotName = "sim",
    params_file: ParamsFile = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes; by default one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run them on this Dask cluster.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make this a labelled dataset, with bags.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run episodes with consecutive seeds, and count the successes. It resumes if interrupted."""
    from surgical_autonomy.workflows.evaluation import run_episodes, summarise

    if jobs and scheduler is not None:
        raise InputError(
            "--jobs is for this machine; with --scheduler the cluster's workers decide"
        )
    files = {"axioms": axioms, "domain": domain, "goal": goal, "board": board}
    files["params_file"] = params_file
    setup = _load(robot, **files)
    scenarios = [setup.scenario(scene, each, conditions) for each in range(seed, seed + episodes)]
    outcomes = {}

    def resumed(count: int) -> None:
        notices.print(f"resuming: {count} of {episodes} episodes were done before an interruption")

    with progress_bar() as progress:
        bar = progress.add_task("episodes", total=episodes)
        for each, outcome in run_episodes(
            setup, scenarios, jobs, record, scheduler=scheduler, resumed=resumed
        ):
            outcomes[each] = outcome
            progress.advance(bar)
            if not (outcome.success and notices.is_terminal):
                notices.print(f"seed {each}: {outcome.cause or 'succeeded'}: {outcome.reason}")

    fields = summarise(outcomes)
    options = {"scene": scene, "conditions": conditions, "robot": robot != "sim" and robot, **files}
    for each, failure in fields["failed_seeds"].items():
        failure["replay"] = _run_command(options, each)
    finish(fields, *_describe(fields), as_json=as_json, succeeded=not fields["failures"])


def _load(robot: str, **files: Any) -> "Setup":
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(robot=robot, **files)
    if setup.robot.simulator != "simulator":
        raise InputError(f"{robot}: not a profile of the embedded simulator; launch it with ROS")
    return setup


def _run_command(options: Mapping[str, object], seed: int) -> str:
    words = ["surgical-autonomy", "run"]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", str(value)] if value else []
    return shlex.join([*words, "--seed", str(seed)])


def _describe(fields: dict[str, Any]) -> list[str]:
    lines = [
        "{succeeded} of {episodes} episodes succeeded: {success_rate:.1%}, with a 95% confidence "
        "interval of {confidence_interval[0]:.1%} to {confidence_interval[1]:.1%}.\n"
        "Collisions {collisions}, false successes {false_successes}, replans {replans}, "
        "{sim_seconds:.1f} s simulated on average.".format(**fields)
    ]
    for cause, count in fields["failures"].items():
        lines.append(f"\n{cause}: {count}")
        failed = [each for each in fields["failed_seeds"].items() if each[1]["cause"] == cause]
        for seed, failure in failed[:_REPLAYS_SHOWN]:
            lines.append(f"  seed {seed}: {failure['reason']}\n    {failure['replay']}")
        if count > _REPLAYS_SHOWN:
            lines.append(
                f"  and seeds {', '.join(str(seed) for seed, _ in failed[_REPLAYS_SHOWN:])}"
            )
    return lines
