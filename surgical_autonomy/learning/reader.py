"""Reads tasks in ILASP's `.las` format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import clingo

from surgical_autonomy.learning import checks, syntax
from surgical_autonomy.learning.checks import error_at
from surgical_autonomy.learning.syntax import STRING
from surgical_autonomy.learning.values import Candidate, Example, Limits, Mode, Task

MAX_CONSTANTS = 100_000
SETTINGS = {
    "maxv": "max_variables",
    "minhl": "min_head",
    "maxhl": "max_head",
    "max_penalty": "max_penalty",
}

_Place = tuple[str, int]
_START = re.compile(r"\s*(?:#(\w+)|(-?\d{1,18})\s*~\s*)?")
_ATOMS = rf'\{{([^{{}}"]*(?:{STRING}[^{{}}"]*)*)\}}\s*'
_EXAMPLE = re.compile(rf'\s*\(((?:[^{{}}"]|{STRING})*){_ATOMS},\s*{_ATOMS}(?:(,\s*\{{)|\)\s*\.)')
_CONTEXT_END = re.compile(rf"{STRING}|(\}}\s*\)\s*\.)|(#(?:pos|neg)\b)")
_LABEL = re.compile(r"(.+?)(?:@\s*(-?\d{1,18})\s*)?,", re.S)
_ARGUMENTS = re.compile(r"\s*\((.*)\)\s*\.", re.S)
_DIRECTIVES = (*SETTINGS, "modeh", "modeha", "modeb", "constant", "bias")
_CLINGO_DIRECTIVE = re.compile(r"const|show|defined|m..imi[sz]e|count|sum|min|max|true|false")


def parse_task(text: str | Mapping[str, str], limits: Limits | None = None) -> Task:
    """Read one task from a text, or from several that are keyed by the names for error messages.

    Settings in the text replace those in `limits`.
    """
    reader = _Reader(limits or Limits())
    for source, content in ({"task": text} if isinstance(text, str) else text).items():
        reader.read(syntax.without_comments(re.sub(r"\r\n?", "\n", content)), source)
    return reader.task()


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.background: list[str] = []
        self.examples: list[Example] = []
        self.candidates: list[Candidate] = []
        self.modes: list[Mode] = []
        self.constants: list[tuple[str, str]] = []
        self.bias: list[str] = []
        self.labels: dict[str, _Place] = {}
        self.unchecked: dict[str, _Place] = {}

    def task(self) -> Task:
        checks.check_statements(self.unchecked.items())
        names = (name for n in count(1) if (name := f"example_{n}") not in self.labels)
        return Task(
            "\n".join(self.background),
            tuple(each if each.id else replace(each, id=next(names)) for each in self.examples),
            tuple(self.candidates),
            tuple(self.modes),
            tuple(dict.fromkeys(self.constants)),
            "\n".join(self.bias),
            self.limits,
        )

    def read(self, text: str, source: str) -> None:
        checks.refuse_unsupported(text, (source, 1))
        text = text.rstrip()
        position, counted, line = 0, 0, 1
        while position < len(text) and (opening := _START.match(text, position)):
            directive, cost = opening.groups()
            start = opening.start(1) - 1 if directive else opening.end()
            line += text.count("\n", counted, start)
            counted, place = start, (source, line)
            if directive in ("pos", "neg"):
                position = self._read_example(text, opening.end(), directive, place)
                continue
            found = syntax.STATEMENT.match(text, start)
            if found is None:
                shown = text[start : start + 40].partition("\n")[0]
                raise error_at(place, f"no full stop or closing quote after '{shown}'")
            position = found.end()
            if cost:
                checks.check_candidate(found[0], int(cost), place)
                self.candidates.append(Candidate(found[0], int(cost)))
            elif directive and not _CLINGO_DIRECTIVE.fullmatch(directive):
                self._read_directive(directive, text[opening.end() : position], place)
            else:
                self._note_program(found[0], place)
                self.background.append(found[0])

    def _note_program(self, program: str, place: _Place) -> None:
        if not all(map(syntax.fact, syntax.statements(program.strip()))):
            for offset, text in syntax.located_statements(program):
                line = place[1] + program.count("\n", 0, offset)
                self.unchecked.setdefault(text, (place[0], line))

    def _read_example(self, text: str, start: int, kind: str, place: _Place) -> int:
        """Returns the position after the example."""
        found = _EXAMPLE.match(text, start)
        label = _LABEL.fullmatch(found[1].strip()) if found else None
        if found is None or (found[1].strip() and label is None):
            form = f"#{kind}(ID@PENALTY, {{INCLUSIONS}}, {{EXCLUSIONS}}, {{CONTEXT}})."
            raise error_at(place, f"expected {form} Only the two sets are required")
        end, context = found.end(), ""
        if found[4]:
            close = next((at for at in _CONTEXT_END.finditer(text, end) if at.lastindex), None)
            if close is None or close[2]:
                raise error_at(place, "the example does not end with '}).'")
            context = text[end : close.start()]
            self._note_program(context, (place[0], place[1] + text.count("\n", start, end)))
            end = close.end()
        name = label[1].strip() if label else ""
        penalty = int(label[2]) if label and label[2] else None
        inclusions, exclusions = (tuple(syntax.split_terms(found[part])) for part in (2, 3))
        example = Example(name, kind == "pos", inclusions, exclusions, context.strip(), penalty)
        checks.check_example(example if name else replace(example, id="unnamed"), place)
        if name and name in self.labels:
            source, line = self.labels[name]
            raise error_at(place, f"example {name} is already given in {source}, line {line}")
        self.labels[name] = place
        self.examples.append(example)
        return end

    def _read_directive(self, name: str, rest: str, place: _Place) -> None:
        if name == "disallow_multiple_head_variables" and rest.strip() == ".":
            self.limits = replace(self.limits, multiple_head_variables=False)
            return
        if name not in _DIRECTIVES:
            known = ", #".join(("pos", "neg", *_DIRECTIVES, "disallow_multiple_head_variables."))
            raise error_at(place, f"unknown directive #{name}; expected one of: #{known}")
        found = _ARGUMENTS.fullmatch(rest)
        parts = syntax.split_terms(found[1]) if found else []
        if name in SETTINGS and len(parts) == 1 and re.fullmatch(r"\d{1,6}", parts[0]):
            setting: dict[str, Any] = {SETTINGS[name]: int(parts[0])}
            self.limits = replace(self.limits, **setting)
        elif name == "bias" and len(parts) == 1 and re.fullmatch(STRING, parts[0], re.S):
            self.bias.append(re.sub(r'\\(["\\])', r"\1", parts[0][1:-1]))
            checks.check_bias(self.bias[-1], place)
        elif name == "constant" and len(parts) == 2:
            self.constants += [(parts[0], value) for value in _values(parts[1], place)]
        elif name.startswith("mode") and (mode := _mode(name, parts)):
            checks.check_mode(mode, place)
            self.modes.append(mode)
        else:
            forms = {"bias": '"PROGRAM"', "constant": "TYPE, VALUE"}
            form = "NUMBER" if name in SETTINGS else forms.get(name, "RECALL, ATOM, (FLAGS)")
            raise error_at(place, f"expected #{name}({form}). with its full stop")


def _mode(kind: Any, parts: list[str]) -> Mode | None:
    recall = int(parts.pop(0)) if parts and re.fullmatch(r"\d{1,6}", parts[0]) else None
    if len(parts) not in (1, 2):
        return None
    flags = syntax.split_terms(parts[1].removeprefix("(").removesuffix(")")) if parts[1:] else []
    return Mode(kind, parts[0], recall, tuple(flags))


def _values(text: str, place: _Place) -> list[str]:
    if (value := syntax.term(text)) is not None:
        return [str(value)]
    ends = [syntax.term(end) for end in text.split("..")]
    numbers = [
        end.number for end in ends if end is not None and end.type == clingo.SymbolType.Number
    ]
    if len(ends) != 2 or len(numbers) != 2:
        raise error_at(place, f"'{text}' is neither a ground term nor an interval such as 0..4")
    if numbers[1] - numbers[0] >= MAX_CONSTANTS:
        raise error_at(place, f"{text} has more than the limit of {MAX_CONSTANTS:,} values")
    return [str(number) for number in range(numbers[0], numbers[1] + 1)]
