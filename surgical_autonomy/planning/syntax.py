"""Parsing one rule file, and refusing whatever is not a plain rule."""

import copy
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import clingo
from clingo import ast
from clingo.ast import AST, ASTType

from surgical_autonomy.task.errors import InputError

VERSION = 1
MAX_NESTING = 50

Signature = tuple[str, int]

_COMMENT_OR_STRING = re.compile(r'%\*.*?\*%|%[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
# Parsing alone would follow an #include, so this is looked for in the text.
_FORBIDDEN = re.compile(r"#\s*(?:script|include)|@|[^\t-\r -~]")
_VERSION_LINE = re.compile(r"^[ \t]*%[ \t]*version[ \t:]*(\d{1,9})\s*$", re.I | re.M)
_NAME = re.compile(r"(?<![\w#])[a-z]\w*")
_MESSAGE = re.compile(r"<\w+>:(\d+):[\d:-]+ (?:error|note): (.*)")
_HARMLESS = (ASTType.Comment, ASTType.ShowSignature, ASTType.ShowTerm, ASTType.Defined)


class Mention(NamedTuple):
    """An atom as it stands in a rule."""

    term: AST
    signature: Signature
    line: int
    defines: bool
    chosen: bool


@dataclass(frozen=True)
class RuleFile:
    source: str
    written: str
    """The file's text, with plain line ends."""
    rules: list[AST]
    mentions: list[Mention]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.source}, line {line}: {cause}")

    @property
    def defined(self) -> set[Signature]:
        return {mention.signature for mention in self.mentions if mention.defines}

    def compared_names(self) -> Iterator[tuple[int, str]]:
        """Each constant in a comparison that no head of the file gives, with its line."""
        given = {name for rule in self.rules for name in _NAME.findall(str(rule.head))}
        for rule in self.rules:
            for literal in rule.body:
                if (
                    literal.ast_type == ASTType.Literal
                    and literal.atom.ast_type == ASTType.Comparison
                ):
                    for name in sorted(set(_NAME.findall(str(literal.atom))) - given):
                        yield rule.location.begin.line, name

    def text(self, private: set[Signature], prefix: str) -> str:
        """The rules, with a prefix that keeps the private predicates apart from other files'."""
        terms = [mention.term for mention in self.mentions if mention.signature in private]
        for term in terms:
            term.name = prefix + term.name
        text = "\n".join(map(str, self.rules))
        for term in terms:
            term.name = term.name.removeprefix(prefix)
        return text


def parse(text: str, source: str) -> RuleFile:
    file = RuleFile(source, text.replace("\r\n", "\n").replace("\r", "\n"), [], [])
    code = _screen(file)
    statements: list[AST] = []
    messages: list[str] = []
    try:
        ast.parse_string(code, statements.append, logger=lambda _, line: messages.append(line))
        for statement in statements[1:]:
            if statement.ast_type == ASTType.Rule:
                file.rules.extend(map(copy.deepcopy, statement.unpool()))
            elif statement.ast_type not in _HARMLESS:
                line = statement.location.begin.line
                raise file.error(line, f"only rules are allowed, not '{statement}'")
        # Grounding no part at all still checks that the variables are safe.
        control = clingo.Control(["--warn=none"], logger=lambda _, line: messages.append(line))
        control.add(code)
        control.ground([])
    except RuntimeError as error:
        found = _MESSAGE.findall("\n".join(messages[:1])) or [("1", str(error))]
        raise file.error(int(found[0][0]), found[-1][1]) from error
    for rule in file.rules:
        _anonymise_lone_variables(rule)
        file.mentions.extend(_mentions(file, rule))
    return file


def without_comments(text: str) -> str:
    """Line for line, as clingo is given it."""
    return _COMMENT_OR_STRING.sub(
        lambda match: match[0] if match[0][0] == '"' else " " + "\n" * match[0].count("\n"), text
    ).replace("\N{NO-BREAK SPACE}", " ")


def _anonymise_lone_variables(rule: AST) -> None:
    """clingo grounds a rule once for all the values of `_`, but once for each value of a name."""
    counts = Counter(re.findall(r"[\w']+", str(rule)))
    for literal in rule.body:
        if literal.ast_type == ASTType.Literal and literal.atom.ast_type == ASTType.SymbolicAtom:
            term = literal.atom.symbol
            for argument in term.arguments if term.ast_type == ASTType.Function else ():
                if argument.ast_type == ASTType.Variable and counts[argument.name] == 1:
                    argument.name = "_"


def _screen(file: RuleFile) -> str:
    """The text without comments, line for line, once it is known to be safe to parse."""

    def error(within: str, position: int, cause: str) -> InputError:
        return file.error(within.count("\n", 0, position) + 1, cause)

    text = file.written
    if (version := _VERSION_LINE.search(text)) and int(version[1]) != VERSION:
        cause = f"this release reads version {VERSION}, not {version[1]}"
        raise error(text, version.start(), cause)
    code = without_comments(text)
    if found := _FORBIDDEN.search(code):
        raise error(code, found.start(), f"{found[0]!r} is not allowed in a rule file")
    return code


def _mentions(file: RuleFile, rule: AST) -> Iterator[Mention]:
    head, line = rule.head, rule.location.begin.line
    chosen = head.ast_type in (ASTType.Aggregate, ASTType.HeadAggregate)

    def walk(node: AST, defines: bool, depth: int) -> Iterator[Mention]:
        kind = node.ast_type
        if kind == ASTType.TheoryAtom or depth > MAX_NESTING:
            raise file.error(line, "theory atoms and deeply nested terms are not allowed")
        if kind == ASTType.SymbolicAtom:
            term = node.symbol
            if term.ast_type != ASTType.Function:
                raise file.error(line, f"write 'not' in place of the minus sign in {term}")
            yield Mention(term, (term.name, len(term.arguments)), line, defines, chosen)
            return
        if kind == ASTType.Literal and node.sign != ast.Sign.NoSign:
            defines = False
        for key in node.child_keys:
            child = getattr(node, key)
            is_condition = kind == ASTType.ConditionalLiteral and key == "condition"
            for item in [child] if isinstance(child, AST) else child or ():
                yield from walk(item, defines and not is_condition, depth + 1)

    yield from walk(head, True, 0)
    for literal in rule.body:
        yield from walk(literal, False, 0)
