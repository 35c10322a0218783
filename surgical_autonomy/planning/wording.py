"""The conditions of a rule, in the task's words."""

import re
from collections.abc import Callable, Iterable, Mapping

from clingo.ast import AST, ASTType, Sign

# For each form: where it holds, and where it does not.
_FORMS = {
    "reachable(A,ring,R)": ("{A} reaches {R}", "{A} does not reach {R}"),
    "reachable(A,peg,P)": ("{A} reaches {P}", "{A} does not reach {P}"),
    "on(ring,R,peg,P)": ("{R} is on {P}", "{R} is not on {P}"),
    "in_hand(A,ring,R)": ("{A} holds {R}", "{A} does not hold {R}"),
    "at(A,ring,R)": ("{A} is at {R}", "{A} is not at {R}"),
    "at(A,peg,P)": ("{A} is at {P}", "{A} is not at {P}"),
    "at(A,center)": ("{A} is at the centre", "{A} is not at the centre"),
    "closed_gripper(A)": ("{A}'s gripper is closed", "{A}'s gripper is open"),
}
_NOUNS = {"A": "arm", "R": "ring", "P": "peg"}
_SORTS = re.compile(r"(arm|ring|peg)\(\w+\)")
_VARIABLE = re.compile(r"(?<![\w'])(?:_*[A-Z][\w']*|_(?!\w))")
_UNEQUAL = re.compile(r"([\w']+) != ([\w']+)")
_PRIVATE_PREFIX = re.compile(r"\b(axioms|domain|goal)_")


def is_atom(literal: AST) -> bool:
    return literal.ast_type == ASTType.Literal and literal.atom.ast_type == ASTType.SymbolicAtom


def variables_of(node: AST) -> list[str]:
    return [name for name in _VARIABLE.findall(str(node)) if name != "_"]


def bind(pattern: AST, arguments: Iterable[str]) -> dict[str, str] | None:
    """The values that turn an atom with variables into one with these arguments, if any do."""
    values: dict[str, str] = {}
    for term, value in zip(map(str, pattern.arguments), arguments, strict=True):
        expected = values.setdefault(term, value) if _VARIABLE.fullmatch(term) else term
        values.pop("_", None)
        if expected != value:
            return None
    return values


def in_words(literals: Iterable[AST], values: Mapping[str, str], helpers: Mapping[str, AST]) -> str:
    """`helpers` are rules of one condition, by predicate. Each is told as that condition."""
    conditions = [_condition(literal, values, helpers) for literal in literals]
    unequal = [found.groups() for _, text in conditions if (found := _UNEQUAL.fullmatch(text))]
    told = {pair for pair in unequal if pair[0] != pair[1] and not _VARIABLE.search(" ".join(pair))}
    named: set[str] = set()

    def name(term: str, noun: str) -> str:
        if not _VARIABLE.fullmatch(term):
            named.add(term)
            return term if noun == "arm" else f"the {term} {noun}"
        if term in named:
            return f"that {noun}"
        differs = [pair for pair in unequal if term in pair and named.intersection(pair)]
        told.update(differs)
        named.update({term} - {"_"})
        return f"another {noun}" if differs else f"an {noun}" if noun == "arm" else f"a {noun}"

    clauses = [
        _clause(text, negated, name)
        for negated, text in conditions
        if not (_UNEQUAL.fullmatch(text) or _SORTS.fullmatch(text))
    ]
    clauses += (f"{one} is not {other}" for one, other in unequal if (one, other) not in told)
    return " and ".join(dict.fromkeys(clauses))


def _condition(
    literal: AST, values: Mapping[str, str], helpers: Mapping[str, AST]
) -> tuple[bool, str]:
    """Whether it is negated, and its text with the known values put in."""
    if not is_atom(literal):
        return False, _filled(literal, values)
    term, negated = literal.atom.symbol, literal.sign == Sign.Negation
    if helper := helpers.get(f"{term.name}/{len(term.arguments)}"):
        inner = bind(helper.head.atom.symbol, (_filled(each, values) for each in term.arguments))
        if inner is not None:
            return negated, _filled(helper.body[0], inner)
    return negated, _filled(term, values)


def _filled(node: AST, values: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values.get(found[0], found[0]), str(node))


def _clause(text: str, negated: bool, name: Callable[[str, str], str]) -> str:
    for form, wordings in _FORMS.items():
        pattern = re.sub("[ARP]", r"(?P<\g<0>>[\\w']+)", re.escape(form))
        if found := re.fullmatch(pattern, text):
            names = {key: name(term, _NOUNS[key]) for key, term in found.groupdict().items()}
            return wordings[negated].format(**names)
    return f"{_PRIVATE_PREFIX.sub('', text)} is {'false' if negated else 'true'}"
