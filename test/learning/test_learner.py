"""What the learner promises beyond the score."""

import random

import pytest

from surgical_autonomy.learning import Example, Limits, Mode, Task, TaskError, learn, parse_task
from surgical_autonomy.learning import search as search_module
from surgical_autonomy.learning.general import GeneralMethod
from surgical_autonomy.learning.search import Search
from surgical_autonomy.learning.space import Space

DOORS = (
    Mode("modeha", "enter(var(person),var(room))"),
    Mode("modeb", "enter(var(person),var(room))", 1, ("positive",)),
    *(
        Mode("modeb", template, 2, ("positive",))
        for template in ("key(var(person),var(room))", "in(var(person),var(room))")
    ),
    Mode("modeb", "dark(var(room))", 1),
    Mode("modeb", "var(person) != var(person)", 1, ("positive",)),
)
PRECONDITIONS_AND_CONSTRAINTS = """
    :- lb(1). :- ub(0).
    :- in_head(_), body(enter(_,_)).
    :- constraint, not body(enter(_,_))."""
KEY = "0 { enter(V1,V2) } 1 :- key(V1,V2)."
OCCUPIED = ":- enter(V1,V2), in(V3,V2)."


def door_task(count, wrong=0, background=""):
    """One may enter a room with its key, unless someone is in it."""
    chance, examples = random.Random(5), []
    pairs = [(person, room) for person in ("ann", "bo", "cy") for room in range(4)]
    for index in range(count):
        keys, inside = chance.sample(pairs, 8), chance.sample(pairs, chance.randrange(3))
        person, room = chance.choice(pairs)
        legal = (person, room) in keys and all(room != other for _, other in inside)
        facts = [f"key({a},{b})." for a, b in keys] + [f"in({a},{b})." for a, b in inside]
        context = " ".join([*facts, f"dark({chance.randrange(4)})."])
        action = (f"enter({person},{room})",)
        penalty = 1 if wrong else None
        examples.append(
            Example(f"e{index}", legal != (index < wrong), action, (), context, penalty)
        )
    limits = Limits(max_variables=4, max_head=1, max_body=3)
    return Task(background, tuple(examples), (), DOORS, (), PRECONDITIONS_AND_CONSTRAINTS, limits)


def texts(result):
    return [rule.text for rule in result.rules]


def generated(text, **limits):
    space = Space(parse_task(text, Limits(**limits)), Search((), None, None))
    return {rule.text: rule.cost for cost in space.costs() for rule in space.rules(cost)}


@pytest.fixture
def direct_only(monkeypatch):
    monkeypatch.delattr(GeneralMethod, "solve")


def test_learns_a_precondition_and_a_constraint_directly(direct_only):
    result = learn(door_task(80))
    assert (texts(result), result.score, result.proven) == ([KEY, OCCUPIED], 5, True)


def test_prior_rules_are_refined_directly(direct_only):
    prior = "may(P,R) :- key(P,R). 0 { enter(P,R) } 1 :- may(P,R)."
    assert texts(learn(door_task(80, background=prior))) == [OCCUPIED]
    assert texts(learn(door_task(80, background=":- enter(_,R), in(_,R)."))) == [KEY]


def test_wrong_labels_are_left_uncovered(direct_only):
    result = learn(door_task(400, wrong=20))
    assert (texts(result), result.score, result.proven) == ([KEY, OCCUPIED], 25, True)
    assert result.uncovered == tuple(f"e{index}" for index in range(20))


def test_two_actions_at_once_can_be_forbidden():
    task = parse_task("""
        arm(a). arm(b). 0 { go(A) } 1 :- arm(A).
        #modeb(2, go(var(arm)), (positive)). #modeb(var(arm) != var(arm)).
        #pos({go(a)}, {}). #neg({go(a), go(b)}, {}).""")
    assert texts(learn(task)) == [":- go(V1), go(V2), V1 != V2."]


def test_learns_recursion():
    task = parse_task("""
        edge(1,2). edge(2,3). edge(3,4). edge(4,5). edge(5,6). start(2).
        #modeh(reach(var(n))).
        #modeb(1, reach(var(n)), (positive)). #modeb(1, start(var(n)), (positive)).
        #modeb(1, edge(var(n),var(n)), (positive)).
        #pos({reach(2), reach(6)}, {reach(1)}).
        #pos({reach(8)}, {reach(10)}, {start(7). edge(7,8). edge(9,10).}).""")
    assert texts(learn(task)) == ["reach(V1) :- start(V1).", "reach(V1) :- reach(V2), edge(V2,V1)."]


def test_learns_arithmetic_and_constants():
    task = parse_task("""
        #const last = 5. n(1..last).
        #modeh(p(var(n)+1)). #modeb(n(var(n))). #modeb(var(n) < const(k), (positive)).
        #constant(k, 2..4).
        #pos({p(2), p(3)}, {p(4)}).""")
    assert texts(learn(task)) == ["p(V1+1) :- n(V1), V1 < 3."]


def test_ties_go_to_connected_and_positive_bodies():
    task = """
        {go(1)}. #modeb(1, go(var(t)), (positive)). #modeb(a(var(t))).
        #modeb(b(var(t))). #modeb(c(var(t))).
        #pos({go(1)}, {}, {a(1).}). #neg({go(1)}, {}, {b(2). c(1).}).
        #bias(":- not body(go(_)).")."""
    assert texts(learn(parse_task(task))) == [":- go(V1), c(V1)."]


def test_choice_heads_cost_as_their_truth_assignments():
    rules = generated("#modeha(a). #modeha(b).")
    heads = ["0 { a } 1.", "1 { a } 1.", "1 { a; b } 1.", "0 { a; b } 1."]
    assert [rules[head] for head in heads] == [2, 1, 4, 6]
    assert "0 { a } 1." not in generated("#modeha(a). #modeha(b). #minhl(2).")


def test_flags_and_recall_prune_the_space():
    mode = "#modeb(1, e(var(t),var(t)), (anti_reflexive)). #modeb(c, (negative))."
    assert set(generated(mode)) == {":- e(V1,V2).", ":- not c.", ":- e(V1,V2), not c."}
    mode = "#modeh(p(var(t))). #modeb(1, e(var(t),var(t)), (symmetric, anti_reflexive))."
    assert set(generated(mode, constraints=False)) == {"p(V1) :- e(V1,V2)."}


def test_bias_filters_rules_and_warns_of_unknown_predicates():
    modes = '#modeh(p). #modeb(q). #bias("no_constraint. :- head(p), body(naf(q)).").'
    assert set(generated(modes)) == {"p.", "p :- q."}
    assert learn(parse_task('#bias(":- bodie(q).").')).warnings == (
        "#bias uses bodie/1, which nothing defines",
    )
    with pytest.raises(TaskError, match="can only filter"):
        learn(parse_task('#bias("{ body(q) }.").'))


def test_a_huge_space_is_refused_with_its_size():
    modes = "".join(f"#modeb(p{n}(var(t),var(t),var(t)))." for n in range(20))
    with pytest.raises(TaskError, match=r"about [\d,]+ rules, past the limit"):
        learn(parse_task(f"{modes} #maxv(5).", Limits(max_body=5)))


def test_an_infinite_background_is_refused(monkeypatch):
    monkeypatch.setattr(search_module, "MAX_GROUND_RULES", 5000)
    with pytest.raises(TaskError, match="grounds to more than"):
        learn(parse_task("n(0). n(X+1) :- n(X). #pos({}, {})."))


def test_a_timeout_proves_nothing():
    result = learn(door_task(10), timeout=0)
    assert (result.score, result.proven, result.stopped) == (None, False, "timeout")


def test_ctrl_c_keeps_the_best_rules_so_far(monkeypatch):
    def interrupt(progress):
        if progress.score is not None and progress.score < 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(search_module, "REPORT_SECONDS", 0)
    result = learn(door_task(400, wrong=20), progress=interrupt)
    assert (result.proven, result.stopped) == (False, "interrupt")
    assert 25 <= result.score < 30
    assert result.score == sum(rule.cost for rule in result.rules) + len(result.uncovered)
