"""A running graph of real nodes, and a node of the test's own that watches it."""

import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from surgical_autonomy.ros.node import best_effort, build, drain, message_class, reliable
from surgical_autonomy.ros.starter import Graph

PATIENCE = 300
"""Generous, since a busy machine slows the simulator's clock."""


class WatchedGraph(Graph):
    def __init__(self, folder, domain=None, **arguments):
        self._log = (folder / "nodes.log").open("w")
        arguments = {"console": "false", **arguments}
        super().__init__({name: str(value) for name, value in arguments.items()}, self._log)
        self.domain = domain or self.domain
        self._context = rclpy.Context()
        self._context.init(domain_id=self.domain)
        namespace = self.specs["perception"].namespace
        self.node = rclpy.create_node("test", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def listen(self, topic, msgtype, decode=lambda message: message, qos=None):
        heard = []
        kind = message_class(msgtype)
        self.node.create_subscription(
            kind, topic, lambda m: heard.append(decode(m)), qos or reliable(1000)
        )
        return heard

    def follow(self, channel, lossy=False):
        qos = best_effort(1000) if lossy else reliable(1000, latched=channel.latched)
        return self.listen(channel.topic, channel.msgtype, channel.decode, qos)

    def sender(self, channel):
        """A function that publishes a value, once something listens."""
        publisher = self.node.create_publisher(message_class(channel.msgtype), channel.topic, 10)
        self.until(publisher.get_subscription_count)
        return lambda value: publisher.publish(channel.encode(build, value))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.log
            assert "Traceback" not in self.log
            time.sleep(0.01)
            for subscription in self.node.subscriptions:
                drain(subscription)
            self._executor.spin_once(timeout_sec=0)

    def call(self, service):
        client = self.node.create_client(Trigger, service)
        self.until(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self.until(answer.done)
        self.node.destroy_client(client)
        return answer.result()

    def close(self):
        self.stop()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        self._log.close()
