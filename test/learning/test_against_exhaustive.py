"""Small random tasks must get the score that trying every hypothesis with plain clingo gives."""

import math
import random
from functools import cache
from itertools import combinations, product
from unittest import mock

import clingo
from hypothesis import given, settings
from hypothesis import strategies as st

from surgical_autonomy.learning import Candidate, Example, Limits, Mode, Task, choice, learn
from surgical_autonomy.learning.direct import DirectMethod
from surgical_autonomy.learning.general import GeneralMethod
from surgical_autonomy.learning.search import Search
from surgical_autonomy.learning.space import Space

QUICK = settings(max_examples=120, derandomize=True, deadline=None, database=None)
FACTS = ["a(1)", "a(2)", "b(1)", "b(2)", "e(1,2)", "e(2,1)", "e(2,2)", "e(2,3)", "c"]
TARGETS = ["p(1)", "p(2)", "q(1)", "q(2)"]
BODIES = ["a(X)", "b(X)", "e(X,Y)", "e(Y,X), a(Y)", "e(X,X)", "a(X), not b(X)", "a(X), not c"]
BODIES += ["e(X,Y), X != Y", "e(X,Y), X < Y", "b(X), not e(X,_)", "e(X,_), X > 1"]
FLAT_RULES = [f"{head} :- {body}." for head in ("p(X)", "0 { q(X) } 1") for body in BODIES]
FLAT_RULES += [f":- q(X), {body}." for body in BODIES] + [f":- {body}." for body in BODIES[4:]]
FLAT_RULES += ["p(1).", "{ q(2) }.", ":- not c.", ":- q(X), q(Y), X != Y.", "1 {p(X)} 1 :- b(X)."]
FLAT_BACKGROUND = ["a(X) :- b(X), not c.", "e(X,Z) :- e(X,Y), e(Y,Z).", "b(1..2).", "c."]
FLAT_BACKGROUND += ["{ q(X) : b(X) }.", "0 { q(1) } 1 :- c.", "q(2) :- c.", "p(2) :- b(1)."]
TANGLED_RULES = [
    "p(X) :- a(X), not q(X).",
    "q(X) :- a(X), not p(X).",
    "p(X) :- q(X).",
    "q(X) :- p(Y), e(Y,X).",
    "p(1) :- not p(1), c.",
    "1 { p(X); q(X) } 1 :- b(X).",
    "1 { p(V1); q(V1) } 1 :- a(V1).",
    "1 { p(V1); q(V1) } 1 :- e(V1,V2), not q(V2).",
    "1 { q(X) : a(X) } 1.",
    "0 { q(1..2) } 1.",
    "0 { p(X) } 0 :- b(X).",
    "c :- 2 { p(X); q(X) }, a(X).",
    ":- p(X), not q(X).",
    ":- p(X), b(X).",
    "p(2) :- not not q(1).",
    "a(1) :- not b(1).",
    "b(1) :- not a(1).",
]


def subsets(pool, most, least=0):
    return st.lists(st.sampled_from(pool), min_size=least, max_size=most, unique=True).map(tuple)


@st.composite
def example_lists(draw, targets=TARGETS, context_rules=()):
    return tuple(
        Example(
            f"e{index}",
            draw(st.booleans()),
            draw(subsets(targets, 2, draw(st.sampled_from([1, 1, 0])))),
            draw(subsets([*targets, "p(_)", "b(1)"], draw(st.sampled_from([0, 0, 1])))),
            " ".join(f"{fact}." for fact in FACTS if draw(st.booleans()))
            + "".join(draw(subsets(context_rules, 1)) if context_rules else ()),
            draw(st.sampled_from([None, 9, 9, 5, 2])),
        )
        for index in range(draw(st.integers(2, 6)))
    )


@st.composite
def listed_tasks(draw, rules, background):
    candidates = [Candidate(text, draw(st.integers(1, 3))) for text in draw(subsets(rules, 7, 4))]
    return Task(
        "\n".join(draw(subsets(background, 2))),
        draw(example_lists(context_rules=background)),
        tuple(candidates),
        limits=Limits(max_penalty=draw(st.sampled_from([15, 15, 3]))),
    )


@cache
def is_covered(background, rules, example):
    control = clingo.Control(["--warn=none"])
    demands = [f":- not {atom}." for atom in example.inclusions]
    demands += [f":- {atom}." for atom in example.exclusions]
    control.add("\n".join([background, example.context, *rules, *demands]))
    control.ground()
    return control.solve().satisfiable == example.positive


def missed(task, rules):
    return [each for each in task.examples if not is_covered(task.background, tuple(rules), each)]


def least_score(task, examples=None):
    best = math.inf
    for size in range(len(task.candidates) + 1):
        for chosen in combinations(task.candidates, size):
            cost = sum(each.cost for each in chosen)
            if cost < best and cost <= task.limits.max_penalty:
                lost = missed(task, [each.text for each in chosen])
                counted = [each for each in lost if examples is None or each.id in examples]
                best = min(best, cost + sum(each.penalty or math.inf for each in counted))
    return None if best == math.inf else best


def check_against_exhaustive(task):
    result = learn(task)
    assert result.proven
    assert result.score == least_score(task)
    if result.score is None:
        assert least_score(task, result.conflict) is None
        for name in result.conflict:
            assert least_score(task, set(result.conflict) - {name}) is not None
    else:
        check_report(task, result)


def check_report(task, result):
    texts = [rule.text for rule in result.rules]
    lost = missed(task, texts)
    assert result.uncovered == tuple(each.id for each in lost)
    assert result.score == sum(r.cost for r in result.rules) + sum(each.penalty for each in lost)
    for rule in result.rules:
        without = missed(task, [text for text in texts if text != rule.text])
        assert rule.needed_by == tuple(each.id for each in without if each not in lost)


@QUICK
@given(listed_tasks(FLAT_RULES, FLAT_BACKGROUND))
def test_rules_that_act_alone(task):
    check_against_exhaustive(task)


@QUICK
@given(listed_tasks(TANGLED_RULES + FLAT_RULES[:3], TANGLED_RULES + FLAT_BACKGROUND))
def test_recursion_and_several_answer_sets(task):
    check_against_exhaustive(task)


@settings(QUICK, max_examples=40)
@given(st.integers(0, 2**32))
def test_narrowing_loses_no_better_hypothesis(seed):
    chance = random.Random(seed)
    examples = [
        Example(
            f"e{index}",
            chance.random() < 0.5,
            tuple(chance.sample(TARGETS, chance.choice([0, 1, 1, 1, 2]))),
            tuple(chance.sample(TARGETS, chance.choice([0, 0, 1]))),
            " ".join(f"{fact}." for fact in FACTS if chance.random() < 0.5),
            chance.choice([1, 2, 3]),
        )
        for index in range(60)
    ]
    candidates = tuple(Candidate(text, chance.randint(1, 3)) for text in FLAT_RULES)
    task = Task(examples=tuple(examples), candidates=candidates)
    with mock.patch.object(choice, "BRIEF_CONFLICTS", None):
        unaided = learn(task)
    with mock.patch.object(choice, "BRIEF_CONFLICTS", 1):
        narrowed = learn(task)
    assert narrowed.proven
    assert narrowed.score == unaided.score


BODY_MODES = ["a(var(t))", "b(var(t))", "e(var(t),var(t))", "c", "var(t) != var(t)"]
FREE_CHOICES = ":- lb(1). :- ub(0). :- in_head(_), body(q(_))."
FILTERS = [":- body(naf(a(_))).", ":- constraint, not body(q(_)).", ":- not body(a(_))."]
FILTERS += [":- body(b(X)), not body(e(X,_)).", ":- #count { L : body(L) } < 2."]


@st.composite
def mode_tasks(draw):
    recalls, flags = st.sampled_from([None, 1]), st.sampled_from([(), ("positive",)])
    modes = [
        Mode("modeb", each, draw(recalls), draw(flags)) for each in draw(subsets(BODY_MODES, 4, 2))
    ]
    modes += [Mode("modeh", "p(var(t))"), Mode("modeha", "q(var(t))")]
    modes += [Mode("modeb", "q(var(t))", draw(recalls), ("positive",))]
    return Task(
        examples=draw(example_lists()),
        modes=tuple(modes),
        bias=FREE_CHOICES + ":- head(_), body(q(_))." + "".join(draw(subsets(FILTERS, 1))),
        limits=Limits(max_variables=2, max_head=1, max_body=draw(st.sampled_from([2, 3]))),
    )


@settings(QUICK, max_examples=60)
@given(mode_tasks())
def test_pruning_the_space_loses_no_better_hypothesis(task):
    scores = []
    for method in (DirectMethod, GeneralMethod):
        search = Search(task.examples, None, None)
        found = method(task, Space(task, search), search).solve(range(len(task.examples)))
        scores.append(found and found.score)
    assert scores[0] == scores[1]
    if scores[0] is not None:
        check_report(task, learn(task))


def test_the_space_holds_every_safe_rule():
    modes = [Mode("modeh", "p(var(t))"), Mode("modeb", "a(var(t))")]
    modes += [Mode("modeb", "e(var(t),var(t))", 2)]
    task = Task(modes=tuple(modes), limits=Limits(max_variables=2, constraints=False))
    space = Space(task, Search((), None, None))
    generated = {
        frozenset(rule.text.removeprefix("p(V1) :- ")[:-1].split(", "))
        for cost in space.costs()
        for rule in space.rules(cost)
    }
    atoms = {f"a({x})": {x} for x in ("V1", "V2")}
    atoms |= {f"e({x},{y})": {x, y} for x, y in product(("V1", "V2"), repeat=2)}
    expected = set()
    for size in (1, 2, 3):
        for body, signs in product(combinations(atoms, size), product(("", "not "), repeat=size)):
            bound = {
                v for atom, sign in zip(body, signs, strict=True) for v in atoms[atom] if not sign
            }
            used = {"V1"}.union(*(atoms[atom] for atom in body))
            if used <= bound and sum(atom[0] == "e" for atom in body) <= 2:
                expected.add(frozenset(map("".join, zip(signs, body, strict=True))))
    assert generated == expected
