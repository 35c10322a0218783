"""Axiom files as lists of rules, each with the examples that need it."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from surgical_autonomy.learning import syntax
from surgical_autonomy.planning.syntax import VERSION

_NEEDED_BY = re.compile(r"^% Needed by: (.*(?:\n%   .*)*)\s*\Z", re.M)
_STORY = re.compile(r"^% (\w+_(?:no)?\d+): (.*(?:\n%   .*)*)", re.M)
_PREDICATE = re.compile(r"\b([a-z]\w*)\s*(?:\([^()]*\))?")


@dataclass(frozen=True)
class Axiom:
    text: str
    needed_by: tuple[str, ...] = ()

    @property
    def is_constraint(self) -> bool:
        return self.text.startswith(":-")

    @property
    def helper(self) -> str | None:
        """The predicate that it defines, unless it permits or forbids an action."""
        head = self.text.partition(":-")[0]
        found = _PREDICATE.search(head)
        return found[1] if found and "{" not in head else None

    @property
    def length(self) -> int:
        """The number of literals, head included, as the paper counts it."""
        head, _, body = self.text.rstrip(".").partition(":-")
        return bool(head) + len(syntax.split_terms(body))


def read_axioms(program: str) -> list[Axiom]:
    """The rules of a checked file. A `Needed by` comment belongs to the rule below it."""
    lines = program.splitlines()
    code = syntax.without_comments("\n".join(lines))
    axioms, after_last = [], 0
    for offset, text in syntax.located_statements(code):
        line = code.count("\n", 0, offset)
        needed = _NEEDED_BY.search("\n".join(lines[after_last:line]))
        after_last = line + text.count("\n") + 1
        if not text.startswith("#"):
            names = re.findall(r"\w+", needed[1]) if needed else []
            axioms.append(Axiom(" ".join(text.split()), tuple(names)))
    return axioms


def read_stories(program: str) -> dict[str, str]:
    """What the file says of each example that it names."""
    found = _STORY.findall("\n".join(program.splitlines()))
    return {name: " ".join(text.replace("\n%", "").split()) for name, text in found}


def helpers_for(axioms: Iterable[Axiom], helpers: Sequence[Axiom]) -> list[Axiom]:
    """The helpers that these rules use, directly or not."""
    used: set[str] = set()
    pending = list(axioms)
    while pending:
        new = set(_PREDICATE.findall(pending.pop().text)) - used
        used |= new
        pending += [each for each in helpers if each.helper in new]
    return [each for each in helpers if each.helper in used]


def format_axioms(
    notes: Iterable[str], axioms: Sequence[Axiom], stories: Mapping[str, str] | None = None
) -> str:
    """The file ends with the stories of the examples that its rules name."""
    parts = [f"% version: {VERSION}", *map(_comment, notes)]
    for axiom in axioms:
        needed = [_comment(f"Needed by: {', '.join(axiom.needed_by)}")] if axiom.needed_by else []
        parts += ["", *needed, axiom.text]
    named = {name for axiom in axioms for name in axiom.needed_by}
    told = [_comment(f"{name}: {text}") for name, text in (stories or {}).items() if name in named]
    return "\n".join([*parts, *(["", *told] if told else [])]) + "\n"


def _comment(text: str) -> str:
    # Whole names only, so that they can be read back.
    return textwrap.fill(
        text, 100, initial_indent="% ", subsequent_indent="%   ", break_long_words=False
    )
