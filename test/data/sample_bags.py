"""Bags written by the rosbags and mcap libraries, with motion whose signals are known."""

from functools import cache

import numpy as np
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from surgical_autonomy.data.typestore import typestore

EPOCH = 1_700_000_000 * 10**9
VELOCITY = np.array([0.01, -0.02, 0.005])
SPIN = np.array([0.3, 1.1, -0.7])
TILT = Rotation.from_rotvec([0.5, 0.2, -0.9])


@cache
def store(ros1=False):
    return get_typestore(Stores.ROS1_NOETIC) if ros1 else typestore()


def pose_at(seconds):
    """Moving at VELOCITY and turning at SPIN about fixed axes."""
    seconds = np.asarray(seconds)[..., None]
    turned = Rotation.from_rotvec(SPIN * seconds) * TILT
    return np.concatenate([VELOCITY * seconds, turned.as_quat()], axis=-1)


def jaw_at(seconds):
    return 0.1 + 0.05 * seconds


def nanoseconds(seconds):
    return EPOCH + round(seconds * 1e9)


class Messages(list):
    """Topic, log time and message, to be saved in any format."""

    def __init__(self, ros1=False):
        self.ros1 = ros1

    def make(self, name, *fields):
        return store(self.ros1).types[name.replace("/", "/msg/")](*fields)

    def header(self, stamp, frame=""):
        time = self.make("builtin_interfaces/Time", *divmod(stamp, 10**9))
        return self.make("std_msgs/Header", *[7] * self.ros1, time, frame)

    def poses(self, namespace, times, stamp=nanoseconds, transform=False, values=None):
        rows = pose_at(times) if values is None else values
        for index, (time, row) in enumerate(zip(times, rows, strict=True)):
            # Frames of every length, since CDR's padding depends on it.
            header = self.header(stamp(time), "f" * (index % 9))
            turn = self.make("geometry_msgs/Quaternion", *row[3:])
            if transform:
                shift = self.make("geometry_msgs/Vector3", *row[:3])
                body = self.make("geometry_msgs/Transform", shift, turn)
                message = self.make("geometry_msgs/TransformStamped", header, "tool", body)
            else:
                point = self.make("geometry_msgs/Point", *row[:3])
                body = self.make("geometry_msgs/Pose", point, turn)
                message = self.make("geometry_msgs/PoseStamped", header, body)
            self.append((f"{namespace}/measured_cp", nanoseconds(time) + 2_000_000, message))
        return self

    def jaws(self, namespace, times, stamp=nanoseconds):
        for index, time in enumerate(times):
            names, angle = ["jaw"] * (index % 2), np.array([jaw_at(time)])
            fields = self.header(stamp(time)), names, angle, angle * 9, angle[:0]
            message = self.make("sensor_msgs/JointState", *fields)
            self.append((f"{namespace}/jaw/measured_js", nanoseconds(time) + 2_000_000, message))
        return self

    def arm(self, namespace, times, **options):
        return self.poses(namespace, times, **options).jaws(namespace, times)

    def text(self, topic, time, text):
        self.append((topic, nanoseconds(time), self.make("std_msgs/String", text)))

    def status(self, time, action_id, action, state):
        fields = self.header(nanoseconds(time)), action_id, action, state, ""
        message = self.make("surgical_autonomy/ActionStatus", *fields)
        self.append(("/lab/action_status", nanoseconds(time), message))

    def serialized(self, **options):
        types = store(self.ros1)
        serialize = types.serialize_ros1 if self.ros1 else types.serialize_cdr
        return [
            (topic, time, bytes(serialize(message, message.__msgtype__, **options)))
            for topic, time, message in sorted(self, key=lambda entry: entry[1])
        ]

    def save(self, path, storage="mcap", compression=None, **options):
        if self.ros1:
            writer = rosbag1.Writer(path)
            writer.chunk_threshold = 3000
            if compression:
                writer.set_compression(writer.CompressionFormat[compression.upper()])
        else:
            plugin = rosbag2.StoragePlugin[storage.upper()]
            writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
            if compression:
                mode = rosbag2.CompressionMode[compression.upper()]
                writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            connections = {
                topic: writer.add_connection(topic, msgtype, typestore=store(self.ros1))
                for topic, msgtype in self.types().items()
            }
            for topic, time, raw in self.serialized(**options):
                writer.write(connections[topic], time, raw)
        return path

    def save_mcap(self, path, **options):
        """A bare file without message definitions."""
        writer = McapWriter(str(path), chunk_size=3000, **options)
        writer.start("ros2")
        channels = {
            topic: writer.register_channel(topic, "cdr", writer.register_schema(name, "", b""))
            for topic, name in self.types().items()
        }
        for topic, time, raw in self.serialized():
            writer.add_message(channels[topic], time, raw, time)
        writer.finish()
        return path

    def types(self):
        return {topic: message.__msgtype__ for topic, _, message in self}
