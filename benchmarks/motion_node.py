"""The motion encoder's node, fed both arms' kinematics over ROS topics at rising rates."""

import math
import os
import time
from pathlib import Path

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor

from surgical_autonomy.messages.arms import ArmTopics
from surgical_autonomy.messages.motion import ENCODING
from surgical_autonomy.ros.node import build, message_class, reliable
from surgical_autonomy.ros.starter import Graph
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.task.values import ArmState

SECONDS = 15


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def main():
    graph = Graph({"log_level": "warn"})
    os.environ |= graph.specs["motion_encoder"].environment
    rclpy.init(domain_id=graph.domain)
    node, executor = rclpy.create_node("benchmark", namespace="sim"), SingleThreadedExecutor()
    executor.add_node(node)
    arms = [ArmTopics(arm.namespace).measured for arm in load_robot().arms.values()]
    publishers = {
        channel.topic: node.create_publisher(message_class(channel.msgtype), channel.topic, 100)
        for arm in arms
        for channel in arm
    }
    delays = []
    node.create_subscription(
        message_class(ENCODING.msgtype),
        ENCODING.topic,
        lambda message: delays.append(time.time() - ENCODING.decode(message).time),
        reliable(100),
    )

    def send(channel, value):
        publishers[channel.topic].publish(channel.encode(build, value))

    graph.start("motion_encoder")
    try:
        while not all(each.get_subscription_count() for each in publishers.values()):
            time.sleep(0.1)
        print(
            "| Rate of each arm | Sent | Encodings | Delay in ms: median, 99th | Share of a core |"
        )
        for rate in (100, 1000):
            time.sleep(2)
            delays.clear()
            began, cpu = time.time(), cpu_seconds(graph.processes["motion_encoder"].pid)
            for index in range(rate * SECONDS):
                time.sleep(max(began + index / rate - time.time(), 0))
                now = time.time()
                pose = Pose(np.array([0.02 * math.sin(now), 0, -0.1]), np.eye(3))
                for arm in arms:
                    arm.send(send, ArmState(now, pose, 0.5))
                if index % (rate // 100) == 0:
                    executor.spin_once(timeout_sec=0)
            seconds = time.time() - began
            share = (cpu_seconds(graph.processes["motion_encoder"].pid) - cpu) / seconds
            median, worst = 1000 * np.percentile(delays[1:], [50, 99])
            sent = rate * SECONDS / seconds
            print(
                f"| {rate} | {sent:.0f} | {len(delays)} | {median:.0f}, {worst:.0f} | {share:.2f} |"
            )
    finally:
        graph.stop()
        rclpy.shutdown()


if __name__ == "__main__":
    main()
