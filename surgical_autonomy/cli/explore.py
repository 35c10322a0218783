"""`explore`: axioms from the robot's own trials in the simulator."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surgical_autonomy.cli.output import (
    AsJson,
    BoardFile,
    ParamsFile,
    Seed,
    finish,
    notices,
    progress_bar,
)
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.workflows.explore.exploration import Exploration

LOG_EVERY = 20
_YAML = (".yaml", ".yml")


def explore(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.lp", help="Write the axioms here.")
    ],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SOURCE]...", help="Demonstrations to start from, as for learn."),
    ] = None,
    prior: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Axioms to refine, or demonstrations to start from."),
    ] = None,
    save_trials: Annotated[
        Path | None,
        typer.Option(metavar="FILE.yaml", help="Keep the trials as an execution, even if stopped."),
    ] = None,
    max_trials: Annotated[
        int, typer.Option(min=1, metavar="N", help="Give up if more trials are needed.")
    ] = 1000,
    seed: Seed = 0,
    robot: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The profile of a simulated robot.")
    ] = "sim",
    board: BoardFile = None,
    params_file: ParamsFile = None,
    as_json: AsJson = False,
) -> None:
    """Learn the axioms by trying actions in the simulator, and seeing what goes wrong."""
    began = time.perf_counter()
    from surgical_autonomy.task.files import write_whole
    from surgical_autonomy.workflows.axioms.executions import format_execution
    from surgical_autonomy.workflows.axioms.sources import read_sources
    from surgical_autonomy.workflows.explore.exploration import Exploration
    from surgical_autonomy.workflows.explore.trials import refuse_hardware
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load(board=board, robot=robot, params_file=params_file)
    refuse_hardware(setup.robot)
    sources = list(sources or ())
    if prior and (prior.is_dir() or prior.suffix.lower() in (*_YAML, ".mcap", ".db3", ".bag")):
        sources, prior = [*sources, prior], None
    inputs = [*sources, Path(robot), *filter(None, (board, params_file))]
    _check_target(output, (".lp",), [])
    if save_trials:
        _check_target(save_trials, _YAML, inputs)
    executions = read_sources(sources, setup.board if board else None, notify=notices.print)
    recorded = (each.board for each in executions if each.board and not board)
    setup = replace(setup, board=next(recorded, setup.board))

    exploration = Exploration(setup, executions, prior=prior, seed=seed)
    try:
        stopped = _run(exploration, max_trials)
    finally:
        if save_trials and (execution := exploration.evidence.execution()).steps:
            write_whole({save_trials.resolve(): [format_execution(execution)]})
    problems = [stopped] if stopped else exploration.problems()
    for warning in exploration.warnings():
        notices.print(f"warning: {warning}")
    if exploration.learned and not problems:
        write_whole({output.resolve(): [exploration.learned.program]})
    _show(exploration, problems, output, time.perf_counter() - began, as_json=as_json)


def _check_target(path: Path, suffixes: tuple[str, ...], inputs: list[Path]) -> None:
    """Before the trials, so that a slip does not waste them."""
    import tempfile

    if path.is_dir() or not path.parent.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: expected a {suffixes[0]} file in a folder that exists")
    if path.exists() and any(path.resolve().is_relative_to(each.resolve()) for each in inputs):
        raise InputError(f"{path}: this would replace an input; name another file")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _run(exploration: "Exploration", max_trials: int) -> str | None:
    """Why it stopped early, if it did."""
    from surgical_autonomy.workflows.explore.exploration import TooManyTrialsError

    try:
        with progress_bar() as bar:
            task = bar.add_task("looking for a disagreement", total=None)
            for count, (attempt, failure) in enumerate(exploration.trials(max_trials), 1):
                line = f"{attempt.action}: {failure or 'worked'}"
                bar.update(task, advance=1, description=line)
                if not notices.is_terminal and count % LOG_EVERY == 0:
                    notices.print(f"{count} trials; {line}")
    except KeyboardInterrupt:
        return "Interrupted."
    except TooManyTrialsError:
        return f"The hypotheses still disagree after {max_trials} trials; raise --max-trials."
    return None


def _show(
    exploration: "Exploration", problems: list[str], output: Path, seconds: float, *, as_json: bool
) -> None:
    from surgical_autonomy.workflows.axioms.files import read_stories

    learned, trials = None if problems else exploration.learned, exploration.evidence.trials
    axioms, stories = (learned.axioms, read_stories(learned.program)) if learned else ([], {})
    teachers = [next(iter(axiom.needed_by), None) for axiom in axioms]
    failed = sum(bool(trial.failure) for trial in trials.values())
    fields = {
        "rules": [axiom.text for axiom in axioms],
        "taught_by": teachers,
        "needed_by": [axiom.needed_by for axiom in axioms],
        "stories": stories,
        "trials": len(trials),
        "failed": failed,
        "problems": problems,
        "seconds": round(seconds, 3),
    }

    def lines() -> Iterator[str]:
        for axiom, name in zip(axioms, teachers, strict=True):
            yield axiom.text
            if name:
                yield f"    {name}: {stories.get(name, 'the action was demonstrated')}"
        yield from problems
        outcome = f"{output} was not written" if problems else f"Wrote {output}"
        yield f"{len(trials)} trials, of which {failed} failed, in {seconds:.0f} s. {outcome}."

    finish(fields, *lines(), as_json=as_json, succeeded=not problems)
