"""The pieces of clingo's language that are quicker to read here than through its syntax tree."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import clingo

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
STATEMENT = re.compile(rf'[^."]*(?:(?:{STRING}|\.\.)[^."]*)*\.(?!\.)(?:\s*\[[^\]]*\])?', re.S)
CACHED = 1 << 17

_COMMENT = re.compile(rf"{STRING}|%\*.*?(?:\*%|\Z)|%[^\n]*", re.S)
_VARIABLE = re.compile(rf"{STRING}|(?<![\w'])(_*[A-Z][\w']*|_(?![\w']))")
_COMPARISON = re.compile(rf'((?:[^"<>=!]|{STRING})+)(<=|>=|!=|<>|==|<|>|=)(.+)', re.S)
_PUNCTUATION = re.compile(rf"{STRING}|[(),]")
_NESTED = r'[^()"]*'
for _ in range(3):
    _NESTED = rf'[^()"]*(?:(?:{STRING}|\({_NESTED}\))[^()"]*)*'
_BODY_LITERAL = re.compile(rf'([^,;()"]*(?:(?:{STRING}|\({_NESTED}\))[^,;()"]*)*)[,;.]')
_ONE_CHOICE = re.compile(r"([01]?)\s*\{([^{}]*)\}\s*1?")
_HOLE, _ANY = "__hole", "__any"

Signature = tuple[str, int]


class Literal(NamedTuple):
    """An atom or comparison such as `at({},center)`, and the variable in each of its holes."""

    shape: str
    variables: tuple[int, ...]
    negated: bool = False

    def text(self, variable: str = "V{}") -> str:
        atom = self.shape.format(*(variable.format(number + 1) for number in self.variables))
        return f"not {atom}" if self.negated else atom


class PlainLiteral(NamedTuple):
    """A literal as written, with no arithmetic. One that `binds` makes its variables safe."""

    shape: str
    names: tuple[str, ...]
    negated: bool
    binds: bool


class PlainRule(NamedTuple):
    """A safe constraint, normal rule or (if `free`) `0 { a } 1` rule of plain literals."""

    head: PlainLiteral | None
    free: bool
    body: tuple[PlainLiteral, ...]


def without_comments(text: str) -> str:
    """The text with every line still in its place. An unclosed block comment stays."""

    def blank(found: re.Match[str]) -> str:
        part = found[0]
        keep = part[0] == '"' or (part.startswith("%*") and not part.endswith("*%"))
        return part if keep else " " + "\n" * part.count("\n")

    return _COMMENT.sub(blank, text) if "%" in text else text


def located_statements(program: str) -> Iterator[tuple[int, str]]:
    """Each statement of a program without comments, and its offset. The last may be unfinished."""
    start = 0
    while start < len(program):
        found = STATEMENT.match(program, start)
        end = found.end() if found else len(program)
        if text := program[start:end].lstrip():
            yield end - len(text), text
        start = end


@lru_cache(CACHED >> 3)
def statements(program: str) -> tuple[str, ...]:
    return tuple(sys.intern(text) for _, text in located_statements(without_comments(program)))


def split_terms(text: str) -> list[str]:
    """The comma-separated parts of a text, leaving brackets and strings whole."""
    parts, depth, start = [], 0, 0
    for found in _PUNCTUATION.finditer(text):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == "," and depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()] if text.strip() else []


@lru_cache(CACHED)
def term(text: str) -> clingo.Symbol | None:
    """The value of a ground term, in which `_` stands for anything."""
    marked = _VARIABLE.sub(lambda found: _ANY if found[0] == "_" else found[0], text)
    try:
        return clingo.parse_term(marked, logger=lambda *_: None)
    except (RuntimeError, UnicodeError):
        return None


@lru_cache(CACHED)
def atom(text: str) -> str | None:
    """The one spelling of a ground atom, or None for any other text."""
    symbol = term(text)
    is_atom = symbol is not None and symbol.type == clingo.SymbolType.Function and symbol.name
    return str(symbol) if is_atom and not text.lstrip().startswith("(") else None


def has_wildcard(spelled: str) -> bool:
    return _ANY in spelled


@lru_cache(CACHED)
def fact(statement: str) -> str | None:
    """The atom of a statement that is a single ground fact."""
    spelled = atom(statement[:-1]) if statement.endswith(".") else None
    return None if spelled is None or has_wildcard(spelled) else spelled


def escaped(text: str) -> str:
    """The shape without holes that reads as this text."""
    return text.replace("{", "{{").replace("}", "}}")


@lru_cache(CACHED)
def comparison(shape: str) -> tuple[str, str, str] | None:
    """The left side, relation and right side, if the shape is a comparison."""
    found = _COMPARISON.fullmatch(shape)
    return (found[1].strip(), found[2], found[3].strip()) if found else None


@lru_cache(CACHED)
def _pattern(shape: str) -> clingo.Symbol | None:
    text = shape.format(*[_HOLE] * shape.count("{}"))
    # A sign before a hole is arithmetic, and one before the atom is classical negation.
    plain = atom(text) and not re.search(rf"^\s*-|-[\s(]*{_HOLE}", text)
    return term(text) if plain else None


def is_plain(shape: str) -> bool:
    """Whether the shape is an atom, or compares two holes or values, with no arithmetic."""
    if sides := comparison(shape):
        return all(side == "{}" or term(side) is not None for side in sides[::2])
    return _pattern(shape) is not None


@lru_cache(CACHED)
def signature(shape: str) -> Signature | None:
    """The predicate of a plain atom."""
    pattern = _pattern(shape)
    return None if pattern is None else (pattern.name, len(pattern.arguments))


@lru_cache(CACHED)
def match(shape: str, ground: str) -> tuple[str, ...] | None:
    """The values that a ground atom has in the holes of a plain shape, if it fits."""
    values: list[str] = []
    pending = [(_pattern(shape), term(ground))]
    while pending:
        pattern, value = pending.pop()
        assert pattern is not None and value is not None
        if pattern.match(_HOLE, 0):
            values.append(str(value))
        elif pattern != value and not pattern.match(_ANY, 0):
            if pattern.type != clingo.SymbolType.Function:
                return None
            if not value.match(pattern.name, len(pattern.arguments), pattern.positive):
                return None
            pending += zip(pattern.arguments[::-1], value.arguments[::-1], strict=True)
    return tuple(values)


@lru_cache(CACHED)
def _plain_literal(text: str) -> PlainLiteral | None:
    names: list[str] = []

    def hole(found: re.Match[str]) -> str:
        if found[1] in (None, "_"):
            return found[0]
        names.append(found[1])
        return "{}"

    rest, negated = re.subn(r"^not\s+", "", text.strip())
    shape = _VARIABLE.sub(hole, escaped(rest))
    compares = comparison(shape) is not None
    if not is_plain(shape) or (compares and re.search(r"\b_\b", shape)):
        return None
    return PlainLiteral(shape, tuple(names), bool(negated), not negated and not compares)


@lru_cache(CACHED)
def plain_rule(text: str) -> PlainRule | None:
    """The parts of a rule, or None if it takes clingo to read it."""
    head_text, neck, body_text = text.partition(":-")
    pieces = _BODY_LITERAL.findall(body_text)
    if not text.endswith(".") or sum(map(len, pieces)) + len(pieces) != len(body_text):
        return None
    body = tuple(filter(None, map(_plain_literal, pieces)))
    head_text = (head_text if neck else head_text[:-1]).strip()
    choice = _ONE_CHOICE.fullmatch(head_text)
    head = _plain_literal(choice[2] if choice else head_text)
    if head is None:
        if head_text or not body:
            return None
    elif not head.binds or ("_" in head.shape and re.search(r"\b_\b", head.shape)):
        return None
    bound: set[str] = set()
    needed = set(head.names if head else ())
    for literal in body:
        (bound if literal.binds else needed).update(literal.names)
    if len(body) < len(pieces) or not needed <= bound:
        return None
    return PlainRule(head, choice is not None and choice[1] != "1", body)
