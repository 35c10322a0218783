"""Questions about statements that take clingo's syntax tree to answer."""

from collections.abc import Iterator

import clingo
from clingo import ast
from clingo.ast import ASTType

from surgical_autonomy.learning.syntax import Signature


def parse(program: str) -> list[ast.AST]:
    """The rules of a program. Nothing else in it changes its answer sets, but for `#const`."""
    found: list[ast.AST] = []
    ast.parse_string(program, found.append, logger=lambda *_: None)
    return [statement for statement in found if statement.ast_type == ASTType.Rule]


def atoms(node: ast.AST) -> Iterator[ast.AST]:
    """The term of every atom under a node, with pools written out."""
    if node.ast_type == ASTType.SymbolicAtom:
        yield from node.symbol.unpool()
        return
    for key in node.child_keys:
        child = getattr(node, key)
        for each in [child] if isinstance(child, ast.AST) else child or ():
            yield from atoms(each)


def signature(term: ast.AST) -> Signature:
    """The name is empty for a variable, arithmetic or classical negation."""
    if term.ast_type == ASTType.Function:
        return term.name, len(term.arguments)
    if term.ast_type == ASTType.SymbolicTerm and term.symbol.type == clingo.SymbolType.Function:
        return term.symbol.name, len(term.symbol.arguments)
    return "", 0


def predicates(node: ast.AST) -> set[Signature]:
    return set(map(signature, atoms(node)))


def defined(rule: ast.AST) -> set[Signature]:
    """The predicates that a rule can make true."""
    if rule.head.ast_type == ASTType.Literal:
        return predicates(rule.head)
    elements = getattr(rule.head, "elements", ())
    if rule.head.ast_type == ASTType.HeadAggregate:
        elements = [element.condition for element in elements]
    return {name for element in elements for name in predicates(element.literal)}


def is_positive_atom(literal: ast.AST) -> bool:
    return bool(
        literal.ast_type == ASTType.Literal
        and literal.sign == ast.Sign.NoSign
        and literal.atom.ast_type == ASTType.SymbolicAtom
    )
