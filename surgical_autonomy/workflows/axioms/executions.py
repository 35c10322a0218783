"""An execution: each action with the fluents when it began, read from and written as YAML."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from surgical_autonomy.planning.rules import unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.board import Board, load_board
from surgical_autonomy.task.execution_file import ExecutionFile, Outcome
from surgical_autonomy.task.files import Document

_DOUBTFUL_BELOW = 0.8


@dataclass(frozen=True)
class Step:
    """A state, with the action that began in it and those that could not have."""

    fluents: Fluents
    action: Atom | None = None
    outcome: Outcome = "succeeded"
    cannot: tuple[Atom, ...] = ()
    penalty: int | None = None
    """The cost of leaving one of its examples uncovered. Without one, they have to be covered."""
    time: float | None = None
    place: str = ""
    """What an error message calls it."""
    end: float | None = None
    confidence: float | None = None
    """The labeller's, from 0 to 1."""

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < _DOUBTFUL_BELOW


@dataclass(frozen=True)
class Execution:
    """Its examples are called after `name`. Only a recording knows its board."""

    name: str
    steps: tuple[Step, ...]
    about: str = ""
    board: Board | None = None
    origin: float | None = None
    """The arms' stamp from which the steps' times count."""


def penalty_for(confidence: float | None) -> int | None:
    """It grows with the log-odds, so that a sure label outweighs a rule, and a doubtful one not."""
    if confidence is None or confidence == 1:
        return None
    return round(3 * math.log(max(confidence / (1 - confidence), math.exp(1 / 3))))


def read_execution(
    document: Document, name: str, board: Board | None = None, domain: Path | None = None
) -> Execution:
    """The domain's effects on the board give the state of a step that has no `fluents`."""
    physics = cache(lambda: Transitions(board or load_board(), unrestricted_rules(domain=domain)))
    file = document.validate(ExecutionFile)
    steps: list[Step] = []
    for index, entry in enumerate(file.steps):
        if entry.action is None and not entry.cannot:
            raise document.error(("steps", index), "give an 'action', or what 'cannot' be done")
        if entry.step not in (None, index + 1):
            cause = f"this is step {index + 1}; renumber the steps, or leave the numbers out"
            raise document.error(("steps", index, "step"), cause)
        fluents: Fluents | None = frozenset(file.always + entry.fluents)
        if "fluents" not in entry.model_fields_set:
            fluents = _after(steps[-1], physics()) if steps else None
        if fluents is None:
            cause = "give its 'fluents'; they follow only from a possible action that succeeded"
            raise document.error(("steps", index), cause)
        place = f"{document.source}, line {document.lines['steps', index]}"
        penalty = entry.penalty or penalty_for(entry.confidence)
        known = entry.action, entry.outcome, entry.cannot, penalty, entry.time
        steps.append(Step(fluents, *known, place, entry.end, entry.confidence))
    return Execution(name, tuple(steps), file.about, origin=file.origin)


def _after(step: Step, physics: Transitions) -> Fluents | None:
    if step.action is None or step.outcome != "succeeded":
        return None
    return physics.after(step.fluents & physics.fluents, (step.action,))


def format_execution(execution: Execution, *, numbered: bool = True) -> str:
    """The text that `read_execution` reads."""
    states = [step.fluents for step in execution.steps]
    always = frozenset.intersection(*states) if states else frozenset()
    steps = [
        _without_blanks(
            step=number if numbered else None,
            time=step.time,
            end=step.end,
            action=step.action and str(step.action),
            outcome=None if step.outcome == "succeeded" else step.outcome,
            cannot=spelled(step.cannot) or None,
            confidence=step.confidence,
            penalty=None if step.penalty == penalty_for(step.confidence) else step.penalty,
            fluents=spelled(sorted(step.fluents - always)),
        )
        for number, step in enumerate(execution.steps, 1)
    ]
    file = _without_blanks(
        version=1,
        about=execution.about or None,
        origin=execution.origin,
        always=spelled(sorted(always)),
        steps=steps,
    )
    return yaml.safe_dump(file, sort_keys=False, width=76)


def spelled(atoms: Iterable[Atom]) -> str:
    return " ".join(map(str, atoms))


def _without_blanks(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}
