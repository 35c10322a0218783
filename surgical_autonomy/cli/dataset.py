"""`dataset add` and `dataset info`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from surgical_autonomy.cli.output import AsJson, finish, notices

if TYPE_CHECKING:
    from surgical_autonomy.data.manifest import TrialInfo

app = typer.Typer(no_args_is_help=True, help="Turn recordings into training data.")

DatasetFolder = Annotated[Path, typer.Argument(metavar="DATASET", help="The dataset's folder.")]


@app.command()
def add(
    dataset: DatasetFolder,
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...", help="Bags, JIGSAWS tasks, kinematics CSVs, or folders of them."
        ),
    ],
    subject: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who or what moved the arms.")
    ] = None,
    arms: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="A bag's arms to store as psm1 and psm2, such as PSM1,PSM3."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import recordings, all or none. The dataset is made if it is new."""
    from rich.progress import Progress

    from surgical_autonomy.data import adding
    from surgical_autonomy.data.manifest import Manifest

    chosen = [name.strip() for name in arms.split(",")] if arms and arms.strip(", ") else []
    with Progress(console=notices, transient=True, disable=not notices.is_terminal) as bar:
        result = adding.add(
            dataset, sources, subject, chosen, lambda all_: bar.track(all_, description="Importing")
        )
    trials = Manifest.read(dataset).trials
    fields = {
        "trials": [trial.model_dump() for trial in trials],
        "added": [trial.name for trial in result.added],
        "already_present": [trial.name for trial in result.already_present],
        "relabelled": [trial.name for trial in result.relabelled],
        "skipped": result.skipped,
    }
    finish(
        fields,
        *_describe([*result.added, *result.relabelled]),
        *(f"Relabelled {trial.name}." for trial in result.relabelled),
        *(f"Already present as {t.name}, subject {t.subject}." for t in result.already_present),
        *(f"Skipped {reason}" for reason in result.skipped),
        f"Added {len(result.added)}. {dataset} holds {_totals(trials)}.",
        as_json=as_json,
    )


@app.command()
def info(dataset: DatasetFolder, as_json: AsJson = False) -> None:
    """Show a dataset's trials, durations, labels and gaps."""
    from surgical_autonomy.data.manifest import Manifest

    manifest = Manifest.read(dataset)
    seconds: Counter[str] = Counter()
    for trial in manifest.trials:
        seconds.update(trial.label_seconds)
    labels = Table("label", "trials", "duration", box=None, pad_edge=False)
    for label, total in seconds.most_common():
        count = sum(label in trial.labels for trial in manifest.trials)
        labels.add_row(label, str(count), _duration(total))
    finish(
        manifest.model_dump(),
        *_describe(manifest.trials),
        *(("", labels, "") if seconds else ()),
        f"{dataset} holds {_totals(manifest.trials)}.",
        as_json=as_json,
    )


def _describe(trials: Sequence["TrialInfo"]) -> Iterator[object]:
    table = Table(box=None, pad_edge=False)
    for heading in ("trial", "subject", "duration", "Hz", "arms", "labels", "gaps"):
        table.add_column(heading, overflow="fold")
    for trial in trials:
        rate = max(trial.streams[f"{arm}_pose"].rate for arm in trial.arms)
        arms = (arm if f"{arm}_jaw" in trial.streams else f"{arm} (no jaw)" for arm in trial.arms)
        silence = sum(end - start for start, end in trial.gaps)
        table.add_row(
            trial.name,
            trial.subject,
            _duration(trial.seconds),
            f"{rate:.0f}" if rate >= 10 else f"{rate:.1f}",
            ", ".join(arms),
            str(len(trial.labels)),
            f"{len(trial.gaps)} ({_duration(silence)})" if trial.gaps else "0",
        )
    if trials:
        yield table
    for trial in trials:
        drops = (
            f"{stream.origin}: dropped {stream.dropped:,} invalid, repeated or lone samples"
            for stream in trial.streams.values()
            if stream.dropped
        )
        for note in (*([trial.loss] if trial.loss else []), *trial.notes, *drops):
            yield f"{trial.name}: {note}"


def _totals(trials: Sequence["TrialInfo"]) -> str:
    counts = {"trial": len(trials), "subject": len({trial.subject for trial in trials})}
    counted = (f"{count} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
    return f"{' of '.join(counted)}, {_duration(sum(trial.seconds for trial in trials))} in all"


def _duration(seconds: float) -> str:
    if seconds < 600:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
