"""Finds the bags, fills in the templates, and writes the files."""

import base64
import csv
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from datetime import datetime, timezone
from pathlib import Path
from statistics import median

import jinja2

from surgical_autonomy.data.bag_reader import bag_files, natural_order
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import labels_of
from surgical_autonomy.task.files import write_whole
from surgical_autonomy.workflows.labelling.files import read_labels
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.report.history import History
from surgical_autonomy.workflows.report.summary import Summary, events, summarise
from surgical_autonomy.workflows.setup import Setup

_COLUMNS = [field.name for field in fields(Summary)]
_CSV_START = b"bag,outcome,judged_by,"
_FORMULA_STARTS = ("=", "+", "-", "@")
_YEAR_2000 = 946_684_800
"""A clock that reads less is a simulator's."""


def write_report(
    bag: Path, output: Path, *, labels: Path | None = None, setup: Setup | None = None
) -> None:
    """Write the page of one run, with the bag's own labels or those in `labels`.

    `setup` is for a bag that is not our recorder's.
    """
    from surgical_autonomy.workflows.report.charts import chart_data
    from surgical_autonomy.workflows.report.film import make_film

    _check_output(output, [bag])
    with RecordedRun(bag, setup) as run:
        history = History(run)
        shown = labels or labels_of(bag)
        if labels or shown.exists():
            history.labels = read_labels(shown, "labels", run.board).steps
        film = make_film(run, history)
    dated = history.start > _YEAR_2000
    page = _render(
        "run.html",
        run=summarise(bag.resolve().name, run.entries, history),
        history=history,
        events=events(history),
        entries=run.entries,
        robot="emulated" if run.robot.emulated else "simulated" if run.robot.simulated else "real",
        labels_name=shown.name,
        date=datetime.fromtimestamp(history.start, timezone.utc) if dated else None,
        film=film,
        video=base64.b64encode(film.mp4).decode(),
        data=chart_data(history, run.robot)
        | {"board": run.board.model_dump(mode="json"), "firstFrame": film.first_frame},
    )
    write_whole({output: page})


def write_table(
    sources: Sequence[Path],
    output: Path,
    track: Callable[[list[Path]], Iterable[Path]] = iter,
) -> list[Summary]:
    """Write a row for each bag, or each bag in a folder, as a page and as a CSV file beside it.

    A bag that was named must be readable. One found in a folder gets a row that says why it is not.
    """
    found = {bag.resolve(): bag for source in sources for bag in _bags_in(source)}
    bags = list(found.values())
    _check_output(output, bags)
    _check_csv(table := output.with_suffix(".csv"))
    root = Path(os.path.commonpath([os.path.abspath(bag / "..") for bag in bags]))  # noqa: PTH100
    rows = []
    for bag in track(bags):
        name = os.path.relpath(bag, root)
        try:
            with RecordedRun(bag) as run:
                rows.append(summarise(name, run.entries, History(run)))
        except (InputError, OSError) as error:
            if bag in sources:
                raise
            rows.append(Summary(name, "unreadable", reason=str(error)))
    if all(row.outcome == "unreadable" for row in rows):
        raise InputError(rows[0].reason)
    successes = [row for row in rows if row.outcome == "succeeded"]
    page = _render(
        "table.html",
        name=root.name,
        rows=rows,
        outcomes=Counter(row.outcome for row in rows),
        claimed=sum(row.judged_by == "robot" for row in successes),
        typical=median(row.task_seconds or 0 for row in successes) if successes else None,
        csv=table.name,
    )
    write_whole({table: [_as_csv(rows)], output: page})
    return rows


def _bags_in(source: Path) -> list[Path]:
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if not (bags := [source] if bag_files(source) else list(_search(source, set()))):
        raise InputError(f"{source}: neither a bag nor a folder of bags")
    return bags


def _search(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(folder.glob("[!.]*"), key=lambda path: natural_order(path.name)):
        if bag_files(path) if path.is_dir() else path.suffix in (".mcap", ".db3"):
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _search(path, seen)


def _check_output(output: Path, bags: Sequence[Path]) -> None:
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise InputError(f"{output}: name a file that ends in .html")
    if not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}")
    if output.exists() and any(output.samefile(file) for bag in bags for file in bag_files(bag)):
        raise InputError(f"{output}: this is a bag's own file")


def _check_csv(table: Path) -> None:
    """The user did not name this file, so it may replace only an earlier table."""
    if table.exists():
        with table.open("rb") as file:
            if file.read(len(_CSV_START)) != _CSV_START:
                raise InputError(f"{table}: exists, and is not an earlier table; use another name")


def _as_csv(rows: Sequence[Summary]) -> str:
    def as_text(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv.writer(text).writerow(_COLUMNS)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(as_text, astuple(row)) for row in rows)
    return text.getvalue()


def _render(template: str, **values: object) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).generate(values)
