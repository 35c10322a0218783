"""The `run` and `evaluate` commands."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from surgical_autonomy.workflows.episode import Tick

SceneName = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="standard, occupied, scattered, random, or a file.")
]
ConditionsName = Annotated[str, typer.Option(metavar="NAME", help="The simulator's conditions.")]


def run(
    scene: SceneName = "standard",
    seed: Seed = 0,
    conditions: ConditionsName = "nominal",
    axioms: AxiomsFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    board: BoardFile = None,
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
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(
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
    params_file: ParamsFile = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes; by default one for each core.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make this a labelled dataset, with bags.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run episodes with consecutive seeds, and count the successes. `run --seed` replays one."""
    from surgical_autonomy.workflows.evaluation import run_episodes, summarise
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(
        board=board, params_file=params_file, axioms=axioms, domain=domain, goal=goal
    )
    scenarios = [setup.scenario(scene, each, conditions) for each in range(seed, seed + episodes)]
    outcomes = {}
    with progress_bar() as progress:
        bar = progress.add_task("episodes", total=episodes)
        for each, outcome in run_episodes(setup, scenarios, jobs or os.cpu_count() or 1, record):
            outcomes[each] = outcome
            progress.advance(bar)
            if not (outcome.success and notices.is_terminal):
                notices.print(f"seed {each}: {outcome.cause or 'succeeded'}: {outcome.reason}")
    fields = summarise(outcomes)
    text = (
        "{succeeded} of {episodes} episodes succeeded. Collisions {collisions}, false successes "
        "{false_successes}, replans {replans}, {sim_seconds:.1f} s simulated on average."
    )
    finish(fields, text.format(**fields), as_json=as_json, succeeded=not fields["failures"])
