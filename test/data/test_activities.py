from surgical_autonomy.data.activities import action_segments
from surgical_autonomy.task.atoms import Atom

FETCH = [
    ("move(psm1,ring,red)", "succeeded", "reach"),
    ("grasp(psm1,ring,red)", "succeeded", "grasp"),
    ("extract(psm1,ring,red)", "succeeded", "extract"),
]


def assert_labels(script):
    statuses = [
        (index + half, index, Atom.parse(action), state)
        for index, (action, outcome, _) in enumerate(script)
        for half, state in ((0, "running"), (0.5, outcome))
    ]
    assert [(s.action, s.outcome, s.label) for s in action_segments(statuses)] == script


def test_a_handover_ends_with_the_givers_release():
    assert_labels(
        [
            *FETCH,
            ("move(psm1,center)", "succeeded", "hand_over"),
            ("move(psm2,peg,green)", "succeeded", "place"),
            ("release(psm2)", "succeeded", "place"),
            ("move(psm2,ring,blue)", "interrupted", "reach"),
            ("move(psm2,ring,red)", "succeeded", "hand_over"),
            ("grasp(psm2,ring,red)", "succeeded", "hand_over"),
            ("release(psm1)", "interrupted", "hand_over"),
            ("release(psm1)", "succeeded", "hand_over"),
            ("move(psm2,peg,red)", "succeeded", "place"),
            ("release(psm2)", "succeeded", "place"),
            ("move(psm2,ring,red)", "succeeded", "reach"),
        ]
    )


def test_a_ring_dropped_on_the_way_is_reached_for():
    assert_labels(
        [
            *FETCH,
            ("move(psm1,center)", "failed", "hand_over"),
            ("move(psm2,ring,red)", "succeeded", "reach"),
            ("release(psm1)", "succeeded", None),
        ]
    )


def test_repeated_and_missing_statuses():
    first, second = Atom.parse("move(psm1,ring,red)"), Atom.parse("move(psm1,ring,blue)")
    statuses = [
        (0, 6, second, "succeeded"),
        (1, 7, first, "running"),
        (2, 7, first, "running"),
        (3, 8, second, "running"),
        (4, 8, second, "failed"),
    ]
    spans = [(s.start, s.end, s.outcome) for s in action_segments(statuses)]
    assert spans == [(1, 3, "unfinished"), (3, 4, "failed")]
