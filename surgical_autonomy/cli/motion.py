"""`motion`: train a model, search an archive, evaluate, label, and make galleries and pictures."""

import csv
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from surgical_autonomy.cli import label
from surgical_autonomy.cli.dataset import DatasetFolder
from surgical_autonomy.cli.output import AsJson, Seed, finish, notices, progress_bar
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.motion.training import Check

app = typer.Typer(no_args_is_help=True, help="Learn encodings of motion, and search with them.")

ModelFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A model. By default, the shipped one.")
]
ArchiveFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The archive. By default, DATASET/_motion.")
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
TrialName = Annotated[str, typer.Argument(metavar="TRIAL", help="As `dataset info` names it.")]
Trials = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN", help="Only trials named like 'Suturing_*'. Repeatable."),
]
SameArm = Annotated[
    bool | None,
    typer.Option(
        "--same-arm/--either-arm",
        help="Whether a match must be by the same arm. By default, if the arms' roles differ.",
    ),
]
Activity = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=LABEL,LABEL", help="Repeatable. By default, each label is an activity."
    ),
]


@app.command()
def train(
    dataset: DatasetFolder,
    output: Output,
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="default, paper, no-mdn or no-future.")
    ] = "default",
    seed: Seed = 0,
    steps: Annotated[int | None, typer.Option(min=0, help="By default, the preset's.")] = None,
    hold_out: Annotated[
        str, typer.Option(metavar="A,B", help="Subjects to validate on. By default, a quarter.")
    ] = "",
    trials: Trials = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, without labels. Run it again to resume after an interruption."""
    from surgical_autonomy.workflows.motion import training

    began = time.perf_counter()
    with progress_bar() as bar:
        task = bar.add_task("Reading", total=None)

        def show(step: int, total: int, check: "Check") -> None:
            text = f"validation NLL {check.nll:.2f}"
            bar.update(task, completed=step, total=total, description=text)
            if check.step == step and not notices.is_terminal:
                notices.print(f"step {step} of {total}: {text}")

        result = training.train(
            dataset,
            output,
            preset=preset,
            seed=seed,
            steps=steps,
            hold_out=[name.strip() for name in hold_out.split(",") if name.strip()],
            trials=trials or (),
            progress=show,
        )
    best, seconds = result.best, time.perf_counter() - began
    if best.step == 0 and steps != 0:
        notices.print("Training did not help on the held-out data; it needs more recordings.")
    fields = {
        "path": str(output),
        "validation_nll": best.nll,
        "seconds": seconds,
        "best_step": best.step,
        "resumed_at": result.resumed_at,
        "held_out": result.held_out,
        "device": result.device,
        "history": [check.model_dump() for check in result.checks],
    }
    finish(
        fields,
        *([f"Resumed at step {result.resumed_at}."] if result.resumed_at else []),
        f"Validation NLL {best.nll:.2f} a frame at step {best.step}"
        f" ({result.checks[0].nll:.2f} untrained), on {result.held_out}.",
        f"Wrote {output} after {seconds:.0f} s on {result.device}.",
        as_json=as_json,
    )


@app.command()
def encode(
    dataset: DatasetFolder,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default the archive's last, or the shipped one."),
    ] = None,
    archive: ArchiveFolder = None,
    same_arm: SameArm = None,
    as_json: AsJson = False,
) -> None:
    """Index a dataset for `motion search`. Only new trials are encoded."""
    from surgical_autonomy.workflows.motion.archive import encode as index

    with _tracker("Encoding") as track:
        result = index(dataset, model, archive=archive, same_arm=same_arm, progress=track)
    finish(
        result._asdict() | {"folder": str(result.folder)},
        *(f"Left out {name}: too short to hold a frame." for name in result.too_short),
        f"Trials in {result.folder}: {len(result.encoded)} encoded now with model {result.model},"
        f" {len(result.unchanged)} before.",
        f"Searches find a motion by {'the same' if result.sidedness > 0.5 else 'either'} arm.",
        as_json=as_json,
    )


@app.command()
def search(
    dataset: DatasetFolder,
    trial: TrialName,
    start: Annotated[float, typer.Argument(help="Seconds from the trial's start.")],
    end: Annotated[float, typer.Argument(help="Seconds from the trial's start.")],
    top: Annotated[int, typer.Option(min=1, help="The most segments to list.")] = 20,
    threshold: Annotated[
        float | None, typer.Option(help="The least score within a segment. By default, 0.75.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a timeline.")] = None,
    archive: ArchiveFolder = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rank the segments of other trials that move like this part of a trial."""
    from surgical_autonomy.motion.archive import THRESHOLD, Match
    from surgical_autonomy.workflows.motion.search import search as find

    if as_csv and as_json:
        raise InputError("give --csv or --json, not both")
    least = THRESHOLD if threshold is None else threshold
    found = find(dataset, trial, start, end, top=top, threshold=least, archive=archive)
    if found.not_encoded:
        notices.print(f"Trials not searched until `motion encode` is run: {len(found.not_encoded)}")
    if picture:
        from surgical_autonomy.workflows.motion.pictures import draw_timeline

        draw_timeline(dataset, found, picture)
    if as_csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows([Match._fields, *found.matches])
        return
    table = Table(*Match._fields, box=None, pad_edge=False)
    for name, subject, first, last, score in found.matches:
        table.add_row(name, subject, f"{first:.1f}", f"{last:.1f}", f"{score:.2f}")
    fields = {
        "query": {"trial": trial, "start": start, "end": end},
        "segments": [match._asdict() for match in found.matches],
        "not_encoded": found.not_encoded,
    }
    nothing = f"Nothing in the other trials scores {least:g} or more."
    finish(fields, table if found.matches else nothing, as_json=as_json)


@app.command()
def evaluate(
    dataset: DatasetFolder,
    model: ModelFile = None,
    activity: Activity = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A model of another preset to compare. Repeatable."),
    ] = None,
    trials: Trials = None,
    same_arm: SameArm = None,
    as_json: AsJson = False,
) -> None:
    """Measure retrieval across subjects, as in Table 1 of DiPietro and Hager."""
    from surgical_autonomy.motion.protocol import METRICS
    from surgical_autonomy.workflows.motion import activities, evaluation

    wanted = activities.parse_activities(activity or ())
    with _tracker("Evaluating") as track:
        results = evaluation.evaluate(
            dataset,
            model,
            wanted,
            baselines=baseline or (),
            trials=trials or (),
            same_arm=same_arm,
            progress=track,
        )
    table = Table("", "precision", "recall", "F1", "AP", box=None, pad_edge=False)
    for name, methods in results.items():
        table.add_row(name, style="bold")
        for method, figures in methods.items():
            cells = (f"{figures[key]:.2f} ± {figures[f'{key}_std']:.2f}" for key in METRICS)
            table.add_row(f"  {method}", *cells)
    finish({"activities": results}, table, as_json=as_json)


@app.command()
def gallery(
    dataset: DatasetFolder,
    output: Output,
    model: ModelFile = None,
    activity: Activity = None,
    trials: Trials = None,
    as_json: AsJson = False,
) -> None:
    """Make the examples for live activity scores from a dataset's labelled segments."""
    from surgical_autonomy.workflows.motion.activities import make_gallery, parse_activities

    wanted = parse_activities(activity or ())
    made = make_gallery(dataset, output, model=model, activities=wanted, trials=trials or ())
    finish(
        {"path": str(output), "activities": made.activities, "examples": len(made.examples)},
        f"Wrote {output}: {len(made.examples)} examples for {', '.join(made.activities)}.",
        as_json=as_json,
    )


@app.command()
def futures(
    dataset: DatasetFolder,
    trial: TrialName,
    at: Annotated[float, typer.Argument(help="Seconds from the trial's start.")],
    output: Output,
    model: ModelFile = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Draw samples of what a model expects after one moment, over what happened."""
    from surgical_autonomy.workflows.motion.pictures import draw_futures

    draw_futures(dataset, trial, at, output, model=model, seed=seed)
    finish({"path": str(output)}, f"Wrote {output}.", as_json=as_json)


@app.command("map")
def map_(
    dataset: DatasetFolder,
    output: Output,
    model: ModelFile = None,
    activity: Activity = None,
    trials: Trials = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Draw a t-SNE map of the encodings, coloured by activity."""
    from surgical_autonomy.workflows.motion.activities import parse_activities
    from surgical_autonomy.workflows.motion.pictures import draw_map

    wanted = parse_activities(activity or ())
    draw_map(dataset, output, model=model, activities=wanted, trials=trials or (), seed=seed)
    finish({"path": str(output)}, f"Wrote {output}.", as_json=as_json)


app.command()(label.label)


@contextmanager
def _tracker(description: str) -> Iterator[Callable[[list[str]], Iterable[str]]]:
    with progress_bar() as bar:
        yield lambda names: bar.track(names, description=description)
