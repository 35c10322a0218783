import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import ArmTopics, StateJoiner
from surgical_autonomy.messages.camera import CameraTopics, FrameJoiner, image_channel
from surgical_autonomy.ros.node import build, message_class
from surgical_autonomy.task import values
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.workflows.recording import build_for_bag

ACTION = Atom.parse("move(psm1,center)")
POSE = Pose(np.array([0.1, 0.2, 0.3]), np.eye(3))
LENS = values.Intrinsics(640, 480, 600.0, 601.0, 319.5, 239.5)
COLOUR = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)


@pytest.mark.parametrize(
    ("channel", "value"),
    [
        (topics.FLUENTS, values.Observation(1.5, frozenset([ACTION]), frozenset(["red"]))),
        (topics.PLAN, values.AdoptedPlan(1.5, values.Plan(((ACTION,),), 2.0, False), "why")),
        (topics.ACTION, values.ActionRequest(1.5, 7, ACTION)),
        (topics.ACTION_STATUS, values.ActionStatus(1.5, 7, ACTION, values.ActionState.FAILED, "x")),
        (
            topics.TASK_STATUS,
            values.TaskStatus(1.5, values.TaskState.FAILED, "x", "y", (ACTION,), 1, 2, 3, 4),
        ),
        (topics.CONTROLLER_STATUS, values.ControllerStatus(1.5, "x")),
        (topics.SCORE, values.Score(1.5, False, {"red": None, "blue": "red"}, ("x",))),
        (topics.RUN_INFO, values.RunInfo(1.5, 1, {"board": "é"})),
        (
            topics.SCENE,
            values.Scene(
                1.5, {"red": values.RingState(POSE, True, None, ("psm1",))}, {"red": POSE.position}
            ),
        ),
        (ArmTopics("PSM1").measured.pose, (1.5, POSE)),
        (ArmTopics("PSM1").servo.jaw, (1.5, [0.25])),
        (image_channel("colour"), (1.5, COLOUR)),
        (image_channel("depth", depth=True), (1.5, np.arange(6, dtype=np.uint16).reshape(2, 3))),
        (image_channel("depth", depth=True), (1.5, np.array([[0.25, np.nan]], np.float32))),
    ],
    ids=lambda each: getattr(each, "topic", ""),
)
def test_values_cross_between_rclpy_and_bags(channel, value):
    from_ros = serialize_message(channel.encode(build, value))
    from_bag = typestore().serialize_cdr(channel.encode(build_for_bag, value), channel.msgtype)
    for message in (
        deserialize_message(from_ros, message_class(channel.msgtype)),
        typestore().deserialize_cdr(from_bag, channel.msgtype),
        deserialize_message(bytes(from_bag), message_class(channel.msgtype)),
    ):
        assert repr(channel.decode(message)) == repr(value)


def test_bgr_with_padded_rows_is_read_as_rgb():
    channel = image_channel("colour")
    message = channel.encode(build_for_bag, (1.0, COLOUR[..., ::-1]))
    message.data = np.pad(message.data.reshape(4, -1), ((0, 0), (0, 2))).ravel()
    message.encoding, message.step = "bgr8", 20
    assert np.array_equal(channel.decode(message)[1], COLOUR)
    message.encoding = "yuv422"
    with pytest.raises(InputError, match="expected rgb8 or bgr8"):
        channel.decode(message)


def test_float_depth_is_compressed_without_loss(setup):
    channel = CameraTopics(setup.robot.camera, setup.settings.recorder).depth
    depth = np.array([[0.2501234, np.nan], [np.inf, 0]], np.float32)
    assert (
        channel.decode(channel.encode(build_for_bag, (1.0, depth)))[1].tobytes() == depth.tobytes()
    )


def test_frames_are_paired_by_stamp():
    frames = []
    joiner = FrameJoiner(frames.append)
    joiner.add_depth((0.1, "lone depth"))
    joiner.add_colour((0.2, "colour"))
    joiner.add_depth((0.201, "depth"))
    joiner.add_colour((0.3, "lone colour"))
    joiner.add_info((0.0, LENS))
    assert frames == [values.CameraFrame(0.2, "colour", "depth", LENS)]


def test_each_pose_gets_the_jaw_of_its_time_and_zero_stamps_are_dropped():
    states = []
    joiner = StateJoiner(states.append)
    for time in (0.0, 1.0, 2.0, 3.0):
        joiner.add_pose((time, POSE))
    for time in (0.0, 0.9, 1.5, 2.0):
        joiner.add_jaw((time, [time]))
    assert [(state.time, state.jaw) for state in states] == [(1.0, 0.9), (2.0, 2.0)]
