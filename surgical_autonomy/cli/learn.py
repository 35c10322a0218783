"""`learn`: axioms from executions, or rules from a `.las` task."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from surgical_autonomy.cli import axioms
from surgical_autonomy.cli.output import AsJson, BoardFile, DomainFile, GoalFile, finish, notices
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.learning import Limits, Progress, Result, Task

MAX_TASK_BYTES = 100_000_000
QUIET_SECONDS = 1.0
LOG_SECONDS = 5.0
_NOT_TASKS = (".yaml", ".yml", ".mcap", ".db3", ".bag", ".zstd")


def learn(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="Recordings, executions, annotations and folders of them; "
            "or the .las files of one task.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the rules here.")
    ] = None,
    prior: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known axioms to refine.")
    ] = None,
    bias: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replaces the mode bias.")
    ] = None,
    penalty: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, help="Let any example stay uncovered at this cost."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each action's .las task here.")
    ] = None,
    board: BoardFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop after this many seconds.")
    ] = None,
    max_body: Annotated[
        int | None,
        typer.Option(min=0, max=50, help="Most body literals in a rule: 4, or 3 for a .las task."),
    ] = None,
    max_rule_length: Annotated[
        int, typer.Option(min=1, max=50, help="Most head and body literals in a generated rule.")
    ] = 5,
    constraints: Annotated[bool, typer.Option(help="Generate constraints.")] = True,
    choice_rules: Annotated[bool, typer.Option(help="Generate choice rules.")] = True,
    as_json: AsJson = False,
) -> None:
    """Learn the task's axioms from executions, or any rules from a .las task."""
    start = time.perf_counter()
    from surgical_autonomy.learning import Limits

    files = {"prior": prior, "bias": bias, "board": board, "domain": domain, "goal": goal}
    if output:
        _check_output(output, [*sources, *filter(None, (bias, board, domain, goal))])
    limits: dict[str, Any] = {"max_body": max_body} if max_body is not None else {}
    limits.update(
        max_rule_length=max_rule_length, constraints=constraints, choice_rules=choice_rules
    )
    if not any(path.is_dir() or path.suffix.lower() in _NOT_TASKS for path in sources):
        options = {**files, "penalty": penalty, "export": export}
        if given := [name for name, value in options.items() if value]:
            raise InputError(f"--{given[0]} is for executions, but {sources[0]} is a .las task")
        _learn_task(sources, output, Limits(**limits), timeout, start, as_json=as_json)
        return

    from surgical_autonomy.task.board import load_board
    from surgical_autonomy.workflows.axioms.bias import LIMITS, Bias
    from surgical_autonomy.workflows.axioms.induction import Induction
    from surgical_autonomy.workflows.axioms.sources import read_sources

    named = load_board(board) if board else None
    executions = read_sources(sources, named, domain, notices.print)
    setup = named or next((each.board for each in executions if each.board), None) or load_board()
    modes = Bias(bias, replace(LIMITS, **limits))
    induction = Induction(
        executions, setup, bias=modes, prior=prior, domain=domain, goal=goal, penalty=penalty
    )
    with _progress() as show:
        learned = induction.run(timeout, show)
    for warning in learned.warnings:
        notices.print(f"warning: {warning}")
    _save(output, learned.program, succeeded=learned.rules is not None)
    if export:
        axioms.export_tasks({action: induction.task(action) for action in modes.actions}, export)
    scenes = axioms.sample_checks(learned, setup, domain, goal)
    axioms.show_learned(learned, scenes, start, as_json=as_json)


def _learn_task(
    sources: list[Path],
    output: Path | None,
    limits: "Limits",
    timeout: float | None,
    start: float,
    *,
    as_json: bool,
) -> None:
    from surgical_autonomy import learning
    from surgical_autonomy.task.files import read_text

    texts = {str(path): read_text(path, MAX_TASK_BYTES) for path in sources}
    named = ""
    try:
        task = learning.parse_task(texts, limits)
        named = f"{', '.join(texts)}: "
        if not (task.examples or task.modes or task.candidates):
            raise InputError(f"{named}no examples, modes or candidate rules; is it a .las task?")
        with _progress() as show:
            result = learning.learn(task, timeout, show)
    except learning.TaskError as error:
        raise InputError(f"{named}{error}") from error
    for warning in (*result.warnings, *(() if task.examples else ["the task has no examples"])):
        notices.print(f"warning: {named}{warning}")

    succeeded = result.proven and result.score is not None
    program = learning.format_rules(result)
    _save(output, program, succeeded=succeeded)
    fields = {
        "rules": [rule.text for rule in result.rules],
        "score": result.score,
        "uncovered": result.uncovered,
        "seconds": round(time.perf_counter() - start, 3),
        "proven": result.proven,
        "needed_by": [rule.needed_by for rule in result.rules],
        "conflict": result.conflict,
        "stopped": result.stopped,
    }
    text = _no_hypothesis(task, result) if result.score is None else program.rstrip()
    finish(fields, text, as_json=as_json, succeeded=succeeded)


def _check_output(output: Path, sources: list[Path]) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"{output}: expected a file in a folder that exists")
    is_input = output.exists() and any(map(output.samefile, filter(Path.exists, sources)))
    if is_input or output.suffix.lower() in (".las", *_NOT_TASKS):
        raise InputError(f"{output}: the rules would replace an input; name another .lp file")


def _save(output: Path | None, program: str, *, succeeded: bool) -> None:
    if output and succeeded:
        _write(output, program)
    elif output:
        notices.print(f"{output} was not written")


def _write(output: Path, program: str) -> None:
    from surgical_autonomy.task.files import write_whole

    if output.exists() and not output.is_file():
        output.write_text(program, encoding="utf-8")
    else:
        write_whole({output.resolve(): [program]})


def _no_hypothesis(task: "Task", result: "Result") -> str:
    if not result.proven:
        return f"Stopped ({result.stopped}) before any hypothesis was found."
    rules = f"No rules with a total cost up to {task.limits.max_penalty} (#max_penalty) cover"
    if len(result.conflict) == 1:
        return f"UNSATISFIABLE. {rules} the example {result.conflict[0]}."
    which = f"these examples together: {', '.join(result.conflict)}"
    return f"UNSATISFIABLE. {rules} {which if result.conflict else 'all the examples'}."


@contextmanager
def _progress() -> Iterator[Callable[["Progress"], None]]:
    """Shows a long search on a status line, or now and then in a log."""
    status = notices.status("")
    due = QUIET_SECONDS

    def show(progress: "Progress") -> None:
        nonlocal due
        if progress.seconds < due:
            return
        best = "" if progress.score is None else f"; best score so far {progress.score}"
        line = f"{progress.seconds:.0f} s: {progress.stage}{best}"
        if notices.is_terminal:
            status.update(line)
            status.start()
        else:
            notices.print(line)
            due = progress.seconds + LOG_SECONDS

    try:
        yield show
    finally:
        status.stop()
