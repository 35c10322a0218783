"""A learning task and its result. Atoms, rules and programs are text in clingo's language."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MAX_WEIGHT = 1_000_000
FLAGS = ("positive", "negative", "symmetric", "anti_reflexive")


class TaskError(ValueError):
    """A task is malformed, unsupported or too large. The text names the place and the cause."""


@dataclass(frozen=True)
class Example:
    """An answer set matches if it holds every inclusion and no exclusion.

    A positive example is covered if some answer set matches, a negative one if none does.
    One without a penalty has to be covered.
    """

    id: str
    positive: bool
    inclusions: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    context: str = ""
    penalty: int | None = None


class Candidate(NamedTuple):
    """A rule that a hypothesis may hold, with its full stop."""

    text: str
    cost: int


@dataclass(frozen=True)
class Mode:
    """A template such as `at(var(arm), const(place))` for a head, a choice head or a body."""

    kind: Literal["modeh", "modeha", "modeb"]
    template: str
    recall: int | None = None
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Limits:
    """Bounds on generated rules. `max_penalty` bounds the summed cost of a whole hypothesis."""

    max_variables: int = 3
    min_head: int = 1
    max_head: int = 2
    multiple_head_variables: bool = True
    max_penalty: int = 15
    max_body: int = 3
    max_rule_length: int = 5
    constraints: bool = True
    choice_rules: bool = True


@dataclass(frozen=True)
class Task:
    """`constants` pairs a type with one of its values; `bias` filters the generated rules."""

    background: str = ""
    examples: tuple[Example, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    modes: tuple[Mode, ...] = ()
    constants: tuple[tuple[str, str], ...] = ()
    bias: str = ""
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class LearnedRule:
    """`needed_by` names the examples that are no longer covered without this rule."""

    text: str
    cost: int
    needed_by: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """The best hypothesis found; `score` is None if there is none.

    `proven` says that no hypothesis scores less or, without a score, that none exists. `conflict`
    then names examples that no hypothesis covers together. `stopped` says what cut the run short.
    """

    rules: tuple[LearnedRule, ...]
    score: int | None
    uncovered: tuple[str, ...]
    proven: bool
    conflict: tuple[str, ...] = ()
    stopped: Literal["timeout", "interrupt"] | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Progress:
    """What a search is doing, and the least score that it has found so far."""

    stage: str
    score: int | None
    seconds: float
