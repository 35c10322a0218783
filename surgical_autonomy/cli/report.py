"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from surgical_autonomy.cli.label import BagsCalibration, BagsRobot, setup_of_bag
from surgical_autonomy.cli.output import AsJson, BoardFile, finish, notices, progress_bar
from surgical_autonomy.task.errors import InputError


def report(
    bags: Annotated[
        list[Path], typer.Argument(metavar="BAG...", help="Recordings, or folders of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, BAG/labels.yaml if it exists.")
    ] = None,
    robot: BagsRobot = None,
    calibration: BagsCalibration = None,
    board: BoardFile = None,
    as_json: AsJson = False,
) -> None:
    """Write a page about one recording, or a table of several as HTML and CSV."""
    from surgical_autonomy.data.bag_reader import bag_files
    from surgical_autonomy.workflows.report import write_report, write_table

    bags = [bag.parent if bag.name == "metadata.yaml" else bag for bag in bags]
    if len(bags) == 1 and bag_files(bags[0]):
        with notices.status("Writing the report"):
            setup = setup_of_bag(robot, calibration, board)
            write_report(bags[0], output, labels=labels, setup=setup)
        finish({"path": str(output)}, f"Wrote {output}", as_json=as_json)
        return
    if labels or robot or calibration or board:
        raise InputError("--labels, --robot, --calibration and --board are for one recording")
    with progress_bar() as bar:
        rows = write_table(bags, output, lambda found: bar.track(found, description="bags"))
    unreadable = [row.reason for row in rows if row.outcome == "unreadable"]
    for reason in unreadable:
        notices.print(f"warning: {reason}")
    table = output.with_suffix(".csv")
    fields = {"path": str(output), "csv": str(table), "bags": len(rows), "unreadable": unreadable}
    finish(fields, f"Wrote {output} and {table}", as_json=as_json)
