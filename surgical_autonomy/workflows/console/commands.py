"""The buttons. Each calls the Trigger service of its name, and shows only where that exists."""

from typing import NamedTuple


class Command(NamedTuple):
    label: str
    hint: str
    question: str = ""
    """Asked first, where the command can do harm."""


def _open_jaw(label: str, jaws: str) -> Command:
    question = f"Open {jaws}? A ring that is held will drop where it is."
    return Command(label, f"Open {jaws} without moving", question)


COMMANDS = {
    "start": Command("Start", "Run the task, or go on after a pause"),
    "step": Command("Step", "Run one action"),
    "pause": Command("Pause", "Brake and hold; the jaws keep their grip"),
    "abort": Command("Abort", "Brake, hold and end the task"),
    "rehearse": Command("Rehearse", "Follow the plan, hovering above the pegs"),
    "park": Command("Park", "Move both arms to their park places"),
    "open_jaw": _open_jaw("Open both jaws", "both jaws"),
    "psm1/open_jaw": _open_jaw("Open psm1", "the jaws of psm1"),
    "psm2/open_jaw": _open_jaw("Open psm2", "the jaws of psm2"),
    "home": Command(
        "Home",
        "Power and home both arms",
        "Home both arms? Their wrists may spin and their jaws may open. "
        "Check that the tools are clear of the board and hold nothing.",
    ),
}


class Answer(NamedTuple):
    accepted: bool
    message: str
    """Follows the button's label, as in "was refused: the task is running"."""
