"""Finding the arms among a bag's topics, whoever recorded it."""

import re
from collections.abc import Mapping, Sequence

from surgical_autonomy.data.importers.arm_messages import (
    JOINT_STATE,
    POSE_STAMPED,
    TRANSFORM_STAMPED,
)
from surgical_autonomy.data.storage.records import Topic
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError

# In order of preference. The last of each is from before the dVRK took up CRTK.
_POSE_NAMES = ("measured_cp", "local/measured_cp", "position_cartesian_current")
_JAW_NAMES = ("jaw/measured_js", "state_jaw_current")
# SUJ/PSM1 is the set-up joint that carries the arm.
_PSM = re.compile(r"(.*/)?(?<!suj/)(psm\d)", re.IGNORECASE)


def choose_arms(
    bag: str, topics: Mapping[str, Topic], wanted: Sequence[str]
) -> tuple[dict[str, str], list[str]]:
    """The namespace that stands for each of our arms, and notes on any choice that was made."""
    namespaces = {name.removesuffix(f"/{end}") for name in topics for end in _POSE_NAMES}
    found = sorted(name for name in namespaces if pose_topic(topics, name))
    if wanted:
        if len(wanted) > len(ARMS):
            raise InputError(f"--arms: a trial has at most {len(ARMS)} arms")
        named = zip(ARMS, wanted, strict=False)
        return {arm: _named(bag, found, name) for arm, name in named if name}, []
    psms = {name: match[2].lower() for name in found if (match := _PSM.fullmatch(name))}
    if not psms:
        raise InputError(
            f"{bag}: no topic such as /PSM1/measured_cp (PoseStamped or TransformStamped). "
            + (f"Choose with --arms among {_listed(found)}" if found else "")
            + ("" if found else f"Its topics are: {_listed(sorted(topics))}")
        )
    if len(set(psms.values())) < len(psms):
        raise InputError(f"{bag}: several robots; choose with --arms among {_listed(list(psms))}")
    chosen = {arm: name for name, arm in psms.items() if arm in ARMS}
    notes = []
    for name in (name for name, arm in psms.items() if arm not in ARMS):
        if free := [arm for arm in ARMS if arm not in chosen]:
            chosen[free[0]] = name
        notes.append(f"{name}: " + (f"stored as {free[0]}" if free else "left out; see --arms"))
    return chosen, notes


def pose_topic(topics: Mapping[str, Topic], namespace: str) -> str | None:
    return _first(topics, namespace, _POSE_NAMES, (POSE_STAMPED, TRANSFORM_STAMPED))


def jaw_topic(topics: Mapping[str, Topic], namespace: str) -> str | None:
    return _first(topics, namespace, _JAW_NAMES, (JOINT_STATE,))


def _first(
    topics: Mapping[str, Topic], namespace: str, endings: Sequence[str], msgtypes: Sequence[str]
) -> str | None:
    present = (topics[name] for end in endings if (name := f"{namespace}/{end}") in topics)
    usable = (t for t in present if t.msgtype in msgtypes and t.encoding in ("cdr", "ros1"))
    return next((topic.name for topic in usable), None)


def _named(bag: str, found: list[str], name: str) -> str:
    ending = f"/{name.strip('/')}".lower()
    exact = [n for n in found if f"/{n.strip('/')}".lower() == ending]
    matches = exact or [n for n in found if n.lower().endswith(ending)]
    if len(matches) != 1:
        raise InputError(f"{bag}: --arms: '{name}' is not exactly one of {_listed(found)}")
    return matches[0]


def _listed(names: list[str]) -> str:
    return ", ".join(names[:20]) + (", ..." if len(names) > 20 else "") or "none"
