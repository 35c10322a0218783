"""The list of commands, and the one place where bad input becomes exit status 2."""

import json
import sys

import typer

from surgical_autonomy.cli.output import BAD_INPUT, notices
from surgical_autonomy.task.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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
