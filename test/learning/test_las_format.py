"""Reading and writing `.las` tasks."""

from dataclasses import replace

import pytest

from surgical_autonomy.learning import (
    Candidate,
    Example,
    Limits,
    Mode,
    Task,
    TaskError,
    format_task,
    learn,
    parse_task,
)

EVERYTHING = """
room(hall). level(1..2). %* a block
   comment. *% name("50%. off").
#pos({lit(hall)}, {}).
#neg(fault@20, {lit(hall), at((1,2))}, % a comment. inside
     {lit(_)}, { dark. 0 { blown } 1. }).
2 ~ lit(R) :- room(R); not dark.
#modeh(lit(var(room))).
#modeb(2, near(var(room), const(level)), (positive, symmetric)).
#constant(level, 0..1).
#maxv(2). #maxhl(1). #max_penalty(40). #disallow_multiple_head_variables.
#bias(":- body(name(\\"x\\")).").
"""


def test_reads_every_part():
    assert parse_task(EVERYTHING) == Task(
        'room(hall).\nlevel(1..2).\nname("50%. off").',
        (
            Example("example_1", True, ("lit(hall)",)),
            Example(
                "fault", False, ("lit(hall)", "at((1,2))"), ("lit(_)",), "dark. 0 { blown } 1.", 20
            ),
        ),
        (Candidate("lit(R) :- room(R); not dark.", 2),),
        (
            Mode("modeh", "lit(var(room))"),
            Mode("modeb", "near(var(room), const(level))", 2, ("positive", "symmetric")),
        ),
        (("level", "0"), ("level", "1")),
        ':- body(name("x")).',
        Limits(max_variables=2, max_head=1, max_penalty=40, multiple_head_variables=False),
    )


def test_a_written_task_reads_back_unchanged():
    task = parse_task(EVERYTHING)
    assert parse_task(format_task(task)) == task


def test_a_written_task_names_the_limits_that_the_format_lacks():
    text = format_task(Task(limits=Limits(max_body=4, constraints=False)))
    assert text.startswith("% Learn with: --max-body 4 --max-rule-length 5 --no-constraints\n")


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_other_line_endings_change_nothing(newline):
    assert parse_task(EVERYTHING.replace("\n", newline)) == parse_task(EVERYTHING)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#brave_ordering(a, b).", "#brave_ordering is not supported"),
        ("#cautious_ordering(a, b).", "#cautious_ordering is not supported"),
        ("1 ~ :~ p.[1@1]", "weak constraint"),
        ('#inject("a.").', "#inject is not supported"),
        ("#ilasp_script\nprint(1)\n#end.", "never run"),
        ("#script (python)\nprint(1)\n#end.", "never run"),
        ('#bias("#script (lua) x = 1 #end.").', "never run"),
        ('#include "other.lp".', "#include is not supported"),
        ("#modec(p).", "#modec is not supported"),
        ("#modeb(not p).", "FastLAS"),
        ("#modeb(p(num_var(t))).", "FastLAS"),
        ('#bias("penalty(1, head).").', "FastLAS"),
        ("#modeb(p, (postive)).", "unknown flag 'postive'"),
        ("#modeb(p(X)).", "not an atom"),
        ("#mdoeb(p).", "unknown directive #mdoeb"),
        ("#maxv(three).", r"expected #maxv\(NUMBER\)"),
        ("#constant(t, 0..1000000000).", "limit"),
        ("p :- q(.", "syntax error"),
        ("p :- q", "no full stop"),
        ("p(“a”).", "unexpected character"),
        ("%* never closed", "no full stop"),
        ("2 ~ p(X) :- not q(X).", "unsafe variable X"),
        ("0 ~ p.", "cost must be from 1"),
        ("#pos{e, {p}, {}}.", r"expected #pos\("),
        ("#pos({p(X)}, {}).", "not a ground atom"),
        ("#pos(e@0, {p}, {}).", "penalty must be from 1"),
        ("#pos(e, {p}, {}, {a. b}).", "no full stop"),
        ("#pos(e, {p}, {}, {a. \n#pos({p}, {}).", "does not end"),
        ("#pos(e, {p}, {}). #neg(e, {q}, {}).", "already given in lamps.las, line 3"),
    ],
)
def test_bad_input_names_the_file_line_and_cause(text, cause):
    with pytest.raises(TaskError, match=f"^lamps.las, line 3: .*{cause}"):
        parse_task({"lamps.las": f"% lamps\nfine.\n{text}"})


def test_an_error_inside_a_context_has_its_own_line():
    with pytest.raises(TaskError, match="line 4: syntax error"):
        parse_task("#pos(e, {p}, {},\n{\n  a.\n  b :- , c.\n}).")


@pytest.mark.parametrize(
    "change",
    [
        {"id": "e, {}, {}). #pos(f"},
        {"id": "Trial 1"},
        {"inclusions": ("p. q",)},
        {"context": "#script (python)\nprint(1)\n#end."},
        {"context": "a. }). #pos({b}, {}, {c."},
    ],
)
@pytest.mark.parametrize("use", [learn, format_task])
def test_values_are_checked_like_text(change, use):
    with pytest.raises(TaskError, match=r"^example "):
        use(Task(examples=(replace(Example("e", True), **change),)))
