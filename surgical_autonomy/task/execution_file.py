"""The YAML file of an execution, which also holds a demonstration's labels."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Protocol, TypeVar

import pydantic

from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import Model, Number, VersionedModel

LABELS = "labels.yaml"
MAX_EXECUTION_BYTES = 10_000_000

Outcome = Literal["succeeded", "failed", "interrupted"]

_ATOM_END = re.compile(r"(?<=\))[\s,;.]*")


def _as_atoms(value: object) -> tuple[Atom, ...]:
    # YAML splits `[move(psm1,center)]` at the comma, so a list is joined again.
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value or "")
    try:
        return tuple(Atom.parse(part) for part in _ATOM_END.split(text.strip()) if part)
    except InputError as error:
        raise ValueError(str(error)) from error


def _as_atom(value: object) -> Atom:
    if len(atoms := _as_atoms(value)) != 1:
        raise ValueError("expected one action, such as move(psm1,ring,red)")
    return atoms[0]


def _as_word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Atoms = Annotated[tuple[Atom, ...], pydantic.PlainValidator(_as_atoms)]
OneAtom = Annotated[Atom, pydantic.PlainValidator(_as_atom)]
Penalty = Annotated[int, pydantic.Field(ge=1, le=1_000_000, strict=True)]


class StepEntry(Model):
    step: int | None = None
    time: Number | None = None
    end: Number | None = None
    action: OneAtom | None = None
    outcome: Annotated[Outcome, pydantic.BeforeValidator(_as_word)] = "succeeded"
    fluents: Atoms = ()
    cannot: Atoms = ()
    confidence: Annotated[Number, pydantic.Field(ge=0, le=1)] | None = None
    penalty: Penalty | None = None


class ExecutionFile(VersionedModel):
    about: str = ""
    origin: Number | None = None
    """The arms' stamp, in seconds, from which the steps' times count."""
    always: Atoms = ()
    steps: list[StepEntry]


class _Timed(Protocol):
    @property
    def action(self) -> Atom | None: ...
    @property
    def time(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...


S = TypeVar("S", bound=_Timed)


def timed_spans(steps: Iterable[S], last: float) -> list[tuple[S, Atom, float, float]]:
    """The steps with a time and an action. One without an end lasts until its arm's next."""
    timed = [(s, s.action, s.time) for s in steps if s.action and s.time is not None]
    spans: list[tuple[S, Atom, float, float]] = []
    following: dict[str, float] = {}
    for step, action, start in sorted(timed, key=lambda each: each[2])[::-1]:
        end = following.get(action.args[0], last) if step.end is None else step.end
        spans.append((step, action, start, max(start, end)))
        following[action.args[0]] = start
    return spans[::-1]


def labels_of(bag: Path) -> Path:
    """In a bag's folder, or beside a bag that is one file."""
    return bag / LABELS if bag.is_dir() else bag.with_name(f"{bag.name}.{LABELS}")
