import cv2
import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import ArmTopics, StateJoiner
from surgical_autonomy.messages.camera import CameraTopics, FrameJoiner, image_channel
from surgical_autonomy.messages.cloud import cloud_channel
from surgical_autonomy.messages.lens import camera_matrix, distorted, rectified
from surgical_autonomy.ros.node import build, message_class
from surgical_autonomy.task import values
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.workflows.recording import build_for_bag

ACTION = Atom.parse("move(psm1,center)")
POSE = Pose(np.array([0.1, 0.2, 0.3]), np.eye(3))
LENS = values.Intrinsics(640, 480, 600.0, 601.0, 319.5, 239.5)
COLOUR = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)
DEPTH = np.ones((4, 6), np.uint16)


@pytest.mark.parametrize(
    ("channel", "value"),
    [
        (topics.FLUENTS, values.Observation(1.5, frozenset([ACTION]), frozenset(["red"]))),
        (topics.PLAN, values.AdoptedPlan(1.5, values.Plan(((ACTION,),), 2.0, False), "why")),
        (topics.ACTION, values.ActionRequest(1.5, 7, ACTION, (5, 6))),
        (topics.ACTION_STATUS, values.ActionStatus(1.5, 7, ACTION, values.ActionState.FAILED, "x")),
        (
            topics.TASK_STATUS,
            values.TaskStatus(1.5, values.TaskState.FAILED, "x", "y", (ACTION,), 1, 2, 3, 4),
        ),
        (topics.PREFLIGHT, values.Preflight(1.5, (values.Check("a", False, "b", "c"),))),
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
    joiner = FrameJoiner(frames.append, 0.004)
    joiner.add_depth((0.1, "lone depth"))
    joiner.add_colour((0.2, COLOUR))
    joiner.add_depth((0.201, DEPTH))
    joiner.add_colour((0.3, "lone colour"))
    joiner.add_info((0.0, LENS))
    assert frames == [values.CameraFrame(0.2, COLOUR, DEPTH, LENS)]


def test_each_pose_gets_the_jaw_of_its_time_and_zero_stamps_are_dropped():
    states = []
    joiner = StateJoiner(states.append)
    for time in (0.0, 1.0, 2.0, 3.0):
        joiner.add_pose((time, POSE))
    for time in (0.0, 0.9, 1.5, 2.0):
        joiner.add_jaw((time, [time]))
    assert [(state.time, state.jaw) for state in states] == [(1.0, 0.9), (2.0, 2.0)]


def test_with_no_jaw_feedback_the_last_command_stands_for_it():
    arm, states = ArmTopics("psm1", load_robot("ambf").protocol), []
    joiner = arm.joiner(states.append)
    joiner.add_pose((1.0, POSE))
    command = arm.servo.jaw.encode(build, (1.5, [0.4]))
    assert list(command.position) == [0.2]
    joiner.add_jaw(arm.measured.jaw.decode(command))
    joiner.add_pose((9.0, POSE))
    assert [state.jaw for state in states] == [1.0, 0.4]


def test_a_distorted_spot_returns_to_its_pinhole_place():
    point, coefficients = np.array([0.12, -0.08, 0.25]), (-0.2, 0.06, 0.001, -0.001, 0.0)
    lens = LENS._replace(distortion=coefficients)
    projected = cv2.projectPoints(point, (0, 0, 0), (0, 0, 0), camera_matrix(lens), coefficients)
    column, row = np.rint(projected[0].ravel()).astype(int)
    depth = np.zeros((480, 640), np.uint16)
    depth[row - 2 : row + 3, column - 2 : column + 3] = 250
    frame = values.CameraFrame(1.0, np.dstack([depth.astype(np.uint8)] * 3), depth, lens)

    def centre(image):
        return np.argwhere(image).mean(axis=0)[1::-1]

    straight = rectified(frame)
    assert np.linalg.norm(centre(depth) - LENS.project(point)) > 10
    for image in (straight.colour, straight.depth):
        assert centre(image) == pytest.approx(LENS.project(point), abs=1)
    assert straight.intrinsics == LENS
    assert centre(distorted(straight, coefficients).depth) == pytest.approx(centre(depth), abs=1)


def test_an_ambf_cloud_becomes_depth_whatever_the_order_of_its_points():
    lens = values.Intrinsics.centred(6, 4, 1.2)
    channel, depth = cloud_channel("cloud", lens), np.linspace(0, 0.3, 24, dtype="f4").reshape(4, 6)
    message = channel.encode(build_for_bag, (1.0, depth))
    points = message.data.view("f4").reshape(24, 4)
    # The first point is the bottom left one: in front is -x, left is -y and down is -z.
    assert points[0, 0] == -depth[3, 0] and (points[0, 1:3] < 0).all()
    message.data = np.random.default_rng(0).permutation(points).ravel().view("u1")
    assert np.array_equal(channel.decode(message)[1], depth)
    with pytest.raises(InputError, match=r"camera\.cloud is 8x4"):
        cloud_channel("cloud", lens._replace(width=8)).decode(message)
