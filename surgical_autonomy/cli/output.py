"""What every command shares: options, JSON or text output, progress, and exit statuses."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Progress

NOT_SUCCEEDED = 1

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
BoardFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A board file.")]
AxiomsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Preconditions and executability conditions.")
]
DomainFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Replaces the domain.")]
GoalFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Replaces the goal.")]
ParamsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings that replace the default ones.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Seeds everything that is random.")]

# Markup is off so that users' text stays text.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
notices = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def finish(
    fields: Mapping[str, object], *text: object, as_json: bool, succeeded: bool = True
) -> None:
    """Print a command's result, as JSON or as Rich renderables, and set the exit status."""
    if as_json:
        print(json.dumps(fields, allow_nan=False))
    else:
        for part in text:
            results.print(part)
    if not succeeded:
        raise typer.Exit(NOT_SUCCEEDED)


def progress_bar() -> "Progress":
    """A bar on standard error that shows only in a terminal, and is erased at the end."""
    from rich import progress

    return progress.Progress(
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=notices,
        transient=True,
        disable=not notices.is_terminal,
    )
