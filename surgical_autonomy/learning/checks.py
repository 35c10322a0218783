"""Refuses what is malformed or unsupported, before any of it is grounded."""

import re
from collections.abc import Iterable
from dataclasses import astuple
from functools import lru_cache

import clingo

from surgical_autonomy.learning import syntax
from surgical_autonomy.learning.values import FLAGS, MAX_WEIGHT, Example, Mode, Task, TaskError

PLACEHOLDER = re.compile(rf"{syntax.STRING}|\b(var|const)\s*\(\s*(\w+)\s*\)")
FASTLAS = "belongs to FastLAS's dialect, and only ILASP's is read"

_ORDERINGS = "is not supported: weak constraints are not learned from orderings"
_SCRIPTS = "is not supported: scripts are never run"
_REFUSED = {
    **dict.fromkeys(("brave_ordering", "cautious_ordering", "modeo", "weight", "maxp"), _ORDERINGS),
    **dict.fromkeys(("script", "ilasp_script"), _SCRIPTS),
    **dict.fromkeys(("final_bias", "predict"), FASTLAS),
    **dict.fromkeys(("modem", "predicate"), "is not supported: meta-rules are not read"),
    **dict.fromkeys(("program", "external", "theory", "edge"), "is not supported in a task"),
    "inject": "is not supported: it depends on ILASP's own search program",
    "modec": "is not supported: give rules with conditions as candidates, `COST ~ RULE`",
    "include": "is not supported: give all the files together",
}
_UNWANTED = re.compile(rf"{syntax.STRING}|#({'|'.join(_REFUSED)})\b|([^\t-\r -~])", re.S)

# What a message calls the place of a text: a name, or a file and the line that the text starts on.
Place = str | tuple[str, int]


def error_at(place: Place, cause: str, lines_down: int = 0) -> TaskError:
    name = place if isinstance(place, str) else f"{place[0]}, line {place[1] + lines_down}"
    return TaskError(f"{name}: {cause}")


def refuse_unsupported(text: str, place: Place) -> None:
    """Raise for the first unsupported directive or character in a text without comments."""
    for found in _UNWANTED.finditer(text):
        if found.lastindex or "\0" in found[0]:
            cause = f"unexpected character {found[2] or chr(0)!r}"
            cause = f"#{found[1]} {_REFUSED[found[1]]}" if found[1] else cause
            raise error_at(place, cause, text.count("\n", 0, found.start()))


def check_statements(located: Iterable[tuple[str, Place]]) -> None:
    """Raise for the first statement that clingo cannot parse, or finds unsafe."""
    for text, place in located:
        refuse_unsupported(text, place)
        if not syntax.STATEMENT.fullmatch(text):
            raise error_at(place, f"no full stop or closing quote after '{text[:40].strip()}'")
        if report := _clingo_errors(text):
            found = re.search(r":(\d+):\S* error: (.*)", report)
            line, cause = (int(found[1]), found[2]) if found else (1, report)
            if unsafe := re.findall(r"note: '(.*)' is unsafe", report):
                names = ", ".join("_" if name[0] == "#" else name for name in unsafe)
                cause = f"unsafe variable {names}: it must occur in a positive body atom"
            shown = " ".join(text.split())[:100]
            raise error_at(place, f"{cause}, in '{shown}'", min(line - 1, text.count("\n")))


@lru_cache(syntax.CACHED)
def _clingo_errors(statement: str) -> str:
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda _, text: messages.append(text))
    try:
        control.add(statement)
        control.ground([])
    except RuntimeError as error:
        return "".join(messages) or str(error)
    return ""


def check_weight(weight: int, name: str, place: Place) -> None:
    if not 1 <= weight <= MAX_WEIGHT:
        raise error_at(place, f"{name} must be from 1 to {MAX_WEIGHT:,}, not {weight}")


def check_example(example: Example, place: Place) -> None:
    """Check all of an example but its context."""
    if syntax.term(example.id) is None or "%" in example.id.split('"')[0]:
        raise error_at(place, f"'{example.id}' is not an identifier: start with a small letter")
    if example.penalty is not None:
        check_weight(example.penalty, "a penalty", place)
    for text in (*example.inclusions, *example.exclusions):
        if syntax.atom(text) is None:
            raise error_at(place, f"'{text}' is not a ground atom")


def check_mode(mode: Mode, place: Place) -> None:
    if re.search(r"^not\s|\bnum_var\s*\(", mode.template):
        raise error_at(place, f"#{mode.kind}({mode.template}) {FASTLAS}")
    if unknown := [flag for flag in mode.flags if flag not in FLAGS]:
        raise error_at(place, f"unknown flag '{unknown[0]}'; expected one of: {', '.join(FLAGS)}")
    sample = PLACEHOLDER.sub(lambda found: "1" if found[1] else found[0], mode.template)
    sides = syntax.comparison(sample) if mode.kind == "modeb" else None
    if not (
        all(syntax.term(side) is not None for side in sides[::2]) if sides else syntax.atom(sample)
    ):
        raise error_at(place, f"'{mode.template}' is not an atom with var(TYPE) or const(TYPE)")


def check_bias(bias: str, place: Place) -> None:
    program = syntax.without_comments(bias)
    if found := re.search(r"\b(in_body|penalty)\s*\(", program):
        raise error_at(place, f"{found[1]} in #bias {FASTLAS}")
    check_statements((text, place) for text in syntax.statements(program))


def check_candidate(text: str, cost: int, place: Place) -> None:
    check_weight(cost, "a rule's cost", place)
    if syntax.plain_rule(text) is None:
        if text.startswith(":~"):
            raise error_at(place, f"a weak constraint as a candidate {_ORDERINGS}")
        if text.startswith("#") and not re.match(r"#(count|sum|min|max|false)\b", text):
            raise error_at(place, f"'{text[:40]}' is not a rule")
        check_statements([(text, place)])


def check_task(task: Task) -> None:
    """Check a task that may have been built from values."""
    places = dict.fromkeys(syntax.statements(task.background), "background")
    ids = set()
    for example in task.examples:
        place = f"example {example.id}"
        check_example(example, place)
        if example.id in ids:
            raise error_at(place, "the identifier is used twice")
        ids.add(example.id)
        places.update(dict.fromkeys(syntax.statements(example.context), place))
    check_statements(item for item in places.items() if not syntax.fact(item[0]))
    for candidate in task.candidates:
        check_candidate(*candidate, "candidate")
    for mode in task.modes:
        check_mode(mode, "mode")
    for kind, value in task.constants:
        if syntax.term(value) is None:
            raise error_at(f"constant of type {kind}", f"'{value}' is not a ground term")
    check_bias(task.bias, "bias")
    if not all(0 <= limit <= MAX_WEIGHT for limit in astuple(task.limits)):
        raise error_at("limits", f"each must be from 0 to {MAX_WEIGHT:,}")
