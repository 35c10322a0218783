"""Where a rule stands, and what the comments of its file say about it."""

import re
from dataclasses import dataclass

from clingo.ast import AST

from surgical_autonomy.planning.syntax import RuleFile, without_comments

_NEEDED_BY = "Needed by:"
_WRAPPED = re.compile(r"\n%   +")


@dataclass(frozen=True)
class Origin:
    rule: str
    """As it is written."""
    file: str
    line: int
    remark: str
    """The comment above the rule, unless that lists examples."""
    examples: dict[str, str]
    """The examples or trials that need the rule, each with its description if the file has one."""

    @classmethod
    def of(cls, rule: AST, file: RuleFile) -> "Origin":
        begin, end = rule.location.begin, rule.location.end
        code = without_comments(file.written).split("\n")[begin.line - 1 : end.line]
        code[-1] = code[-1][: end.column - 1]
        text = " ".join(" ".join(code)[begin.column - 1 :].split())

        above = file.written.split("\n")[: begin.line - 1]
        comments = _comments_above(above)
        remark = " ".join(each for each in comments if not each.startswith(_NEEDED_BY))
        # A remark covers its whole paragraph, but a list of examples only the rule below it.
        last = next((line for line in reversed(above) if line.strip()), "")
        listed = [each for each in comments if each.startswith(_NEEDED_BY)]
        own = listed[-1].removeprefix(_NEEDED_BY) if listed and last.startswith("%") else ""
        described = dict(re.findall(r"^% (\w+): (.*)", _WRAPPED.sub(" ", file.written), re.M))
        examples = {name: described.get(name, "").strip(". ") for name in re.findall(r"\w+", own)}
        return cls(text, file.source, begin.line, "" if listed else remark, examples)

    def lesson(self) -> str:
        """The first example, or nothing for a rule that was not learned."""
        told = [f"{name} ({text})" if text else name for name, text in self.examples.items()]
        more = f" and {len(told) - 1} more" if len(told) > 1 else ""
        return f"learned from {told[0]}{more}" if told else ""


def _comments_above(lines: list[str]) -> list[str]:
    """The nearest run of comments in the same paragraph, with wrapped lines joined."""
    run: list[str] = []
    for line in reversed("\n".join(lines).rstrip().split("\n")):
        if line.startswith("%") and not re.match(r"%\s*version\b", line, re.I):
            run.insert(0, line)
        elif run or not line.strip():
            break
    return [line.lstrip("% ").strip() for line in _WRAPPED.sub(" ", "\n".join(run)).splitlines()]
