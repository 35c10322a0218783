"""The list of commands, and the one place where bad input becomes exit status 2."""

import json
import sys

import typer

from surgical_autonomy.cli import (
    axioms,
    calibrate,
    dataset,
    demonstrate,
    doctor,
    explore,
    learn,
    motion,
    plan,
    report,
    scene,
    simulate,
)
from surgical_autonomy.cli.output import notices
from surgical_autonomy.task.errors import BAD_INPUT, InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(simulate.run)
app.command()(plan.plan)
app.command()(simulate.evaluate)
app.command()(demonstrate.demonstrate)
app.command()(report.report)
app.command()(learn.learn)
app.command()(explore.explore)
app.command()(axioms.compare)
app.command()(doctor.doctor)
app.command()(calibrate.calibrate)
app.command()(scene.scene)
app.add_typer(dataset.app, name="dataset")
app.add_typer(motion.app, name="motion")


@app.callback()
def _describe() -> None:
    """Autonomous peg transfer on the da Vinci Research Kit."""


def main() -> None:
    try:
        app(prog_name="surgical-autonomy")
    except (InputError, OSError) as error:
        notices.print(f"error: {error}")
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(BAD_INPUT)
