"""The package's own topics. Names are relative to the nodes' namespace."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from surgical_autonomy.messages.channel import (
    BOARD_FRAME,
    Build,
    Channel,
    decode_point,
    decode_pose,
    encode_point,
    encode_pose,
    header,
    stamp,
    time_of,
)
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    AdoptedPlan,
    Check,
    ControllerStatus,
    Observation,
    Plan,
    Preflight,
    RingState,
    RunInfo,
    Scene,
    Score,
    TaskState,
    TaskStatus,
    ToolEstimate,
)

_OURS = "surgical_autonomy/msg/"
_COUNTS = ("actions_done", "actions_left", "handovers", "replans", "withdrawn")


def _texts(atoms: Iterable[Atom]) -> list[str]:
    return [str(atom) for atom in atoms]


def _atoms(texts: Iterable[str]) -> tuple[Atom, ...]:
    return tuple(map(Atom.parse, texts))


def _scene_fields(build: Build, scene: Scene) -> dict[str, Any]:
    rings = [
        build(
            _OURS + "Ring",
            name=name,
            pose=encode_pose(build, ring.pose),
            visible=ring.visible,
            peg=ring.peg or "",
            held_by=list(ring.held_by),
        )
        for name, ring in scene.rings.items()
    ]
    pegs = [
        build(_OURS + "Peg", name=name, top=encode_point(build, top))
        for name, top in scene.pegs.items()
    ]
    tools = [
        build(
            _OURS + "Tool", arm=arm, offset=encode_point(build, tool.offset), sure=bool(tool.sure)
        )
        for arm, tool in scene.tools.items()
    ]
    return {
        "header": header(build, scene.time, BOARD_FRAME),
        "rings": rings,
        "pegs": pegs,
        "tools": tools,
        "blocked": bool(scene.blocked),
        "problem": scene.problem,
        "camera": [encode_pose(build, scene.board_from_camera)] if scene.board_from_camera else [],
    }


def _decode_scene(message: Any) -> Scene:
    rings = {
        ring.name: RingState(
            decode_pose(ring.pose), ring.visible, ring.peg or None, (*ring.held_by,)
        )
        for ring in message.rings
    }
    pegs = {peg.name: decode_point(peg.top) for peg in message.pegs}
    tools = {tool.arm: ToolEstimate(decode_point(tool.offset), tool.sure) for tool in message.tools}
    camera = next(map(decode_pose, message.camera), None)
    return Scene(time_of(message), rings, pegs, tools, message.blocked, message.problem, camera)


SCENE = Channel[Scene]("scene", _OURS + "Scene", _scene_fields, _decode_scene)

FLUENTS = Channel[Observation](
    "fluents",
    _OURS + "Fluents",
    lambda build, seen: {
        "header": header(build, seen.time),
        "fluents": sorted(_texts(seen.fluents)),
        "rings": sorted(seen.rings),
        "blocked": bool(seen.blocked),
    },
    lambda message: Observation(
        time_of(message),
        frozenset(_atoms(message.fluents)),
        frozenset(message.rings),
        message.blocked,
    ),
)

PLAN = Channel[AdoptedPlan](
    "plan",
    _OURS + "Plan",
    lambda build, adopted: {
        "header": header(build, adopted.time),
        "steps": [build(_OURS + "PlanStep", actions=_texts(step)) for step in adopted.plan.steps],
        "reason": adopted.reason,
        "plan_ms": adopted.plan.plan_ms,
        "shortest": adopted.plan.shortest,
    },
    lambda message: AdoptedPlan(
        time_of(message),
        Plan(tuple(_atoms(s.actions) for s in message.steps), message.plan_ms, message.shortest),
        message.reason,
    ),
    latched=True,
)

ACTION = Channel[ActionRequest](
    "action",
    _OURS + "Action",
    lambda build, request: {
        "header": header(build, request.time),
        "id": request.id,
        "action": str(request.action),
        "after": np.array(request.after, np.uint32),
    },
    lambda message: ActionRequest(
        time_of(message), message.id, Atom.parse(message.action), tuple(map(int, message.after))
    ),
)

ACTION_STATUS = Channel[ActionStatus](
    "action_status",
    _OURS + "ActionStatus",
    lambda build, status: {
        "header": header(build, status.time),
        "id": status.id,
        "action": str(status.action),
        "state": status.state.value,
        "reason": status.reason,
    },
    lambda message: ActionStatus(
        time_of(message),
        message.id,
        Atom.parse(message.action),
        ActionState(message.state),
        message.reason,
    ),
)

# Apart from the task's actions, so that nothing learns from them.
ERRAND = replace(ACTION, topic="errand")
ERRAND_STATUS = replace(ACTION_STATUS, topic="errand_status")

TASK_STATUS = Channel[TaskStatus](
    "task_status",
    _OURS + "TaskStatus",
    lambda build, status: {
        "header": header(build, status.time),
        "state": status.state.value,
        "reason": status.reason,
        "cause": status.cause,
        "running": _texts(status.running),
        **{name: getattr(status, name) for name in _COUNTS},
    },
    lambda message: TaskStatus(
        time_of(message),
        TaskState(message.state),
        message.reason,
        message.cause,
        _atoms(message.running),
        **{name: getattr(message, name) for name in _COUNTS},
    ),
)

CONTROLLER_STATUS = Channel[ControllerStatus](
    "controller_status",
    _OURS + "ControllerStatus",
    lambda build, status: {"header": header(build, status.time), "waiting_for": status.waiting_for},
    lambda message: ControllerStatus(time_of(message), message.waiting_for),
)

PREFLIGHT = Channel[Preflight](
    "preflight",
    _OURS + "Preflight",
    lambda build, preflight: {
        "header": header(build, preflight.time),
        "checks": [build(_OURS + "Check", **asdict(check)) for check in preflight.checks],
    },
    lambda message: Preflight(
        time_of(message),
        tuple(Check(each.name, each.passed, each.detail, each.remedy) for each in message.checks),
    ),
    latched=True,
)

SCORE = Channel[Score](
    "score",
    _OURS + "Score",
    lambda build, score: {
        "header": header(build, score.time),
        "success": score.success,
        "rings": list(score.final),
        "pegs": [peg or "" for peg in score.final.values()],
        "collisions": list(score.collisions),
    },
    lambda message: Score(
        time_of(message),
        message.success,
        {ring: peg or None for ring, peg in zip(message.rings, message.pegs, strict=True)},
        tuple(message.collisions),
    ),
    latched=True,
)

RUN_INFO = Channel[RunInfo](
    "run_info",
    _OURS + "RunInfo",
    lambda build, info: {
        "header": header(build, info.time),
        "version": info.version,
        "entries": [
            build("diagnostic_msgs/msg/KeyValue", key=key, value=value)
            for key, value in info.entries.items()
        ],
    },
    lambda message: RunInfo(
        time_of(message), message.version, {each.key: each.value for each in message.entries}
    ),
    latched=True,
)

CLOCK = Channel[float](
    "/clock",
    "rosgraph_msgs/msg/Clock",
    lambda build, seconds: {"clock": stamp(build, seconds)},
    lambda message: message.clock.sec + message.clock.nanosec / 1e9,
)
