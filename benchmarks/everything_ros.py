"""What everything.py times with ROS: the nodes, the graph beside `run`, and a lab's set-up."""

import bisect
import os
import re
import signal
import struct
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import rclpy
from everything import PROGRAM, SCENES, SIZES, measure
from everything_inputs import Inputs
from std_srvs.srv import Trigger

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import time_of
from surgical_autonomy.ros.graph import nodes
from surgical_autonomy.ros.node import message_class, reliable
from surgical_autonomy.task.values import TaskState
from surgical_autonomy.workflows.evaluation import run_episodes
from surgical_autonomy.workflows.setup import Setup

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from ros_graph import WatchedGraph

FIRST_SEED = 40_000
WORKING_SECONDS = 5
PLANS = {"small": 100, "large": 20}


class TimedGraph(WatchedGraph):
    def __init__(self, folder, **arguments):
        # The watcher keeps to this machine, as the nodes do.
        os.environ |= nodes({})[0].environment
        super().__init__(
            folder, console="true", console_port=0, conditions="realistic", **arguments
        )
        self.status = None
        self._callers = {
            name: self.node.create_client(Trigger, name) for name in ("start", "pause")
        }
        self.listen(topics.TASK_STATUS.topic, topics.TASK_STATUS.msgtype, self._follow_task)
        # Only the executor hands a callback the time of sending, so this node is left to it.
        namespace = self.node.get_namespace()
        self._timer = rclpy.create_node("timer", namespace=namespace, context=self._context)
        self._executor.add_node(self._timer)

    def sent(self, channel):
        """Each message with the time at which it was published, so our own delays do not count."""
        heard = []
        self._timer.create_subscription(
            message_class(channel.msgtype),
            channel.topic,
            lambda message, info: heard.append((info["source_timestamp"] / 1e9, message)),
            reliable(100),
        )
        return heard

    def arrivals(self, channel):
        """When the middleware had the whole of each message, by its stamp."""
        heard = {}

        def note(raw, info):
            seconds, nanoseconds = struct.unpack_from("<iI", raw, 4)
            heard[round(seconds + nanoseconds / 1e9, 3)] = info["received_timestamp"] / 1e9

        kind = message_class(channel.msgtype)
        self._timer.create_subscription(kind, channel.topic, note, reliable(10), raw=True)
        return heard

    def ask(self, name):
        self.until(self._callers[name].service_is_ready)
        answer = self._callers[name].call_async(Trigger.Request())
        self.until(answer.done)
        return answer.result().success

    def work(self, seconds):
        """Each node's share of a core, for this long on the graph's clock."""
        processes = {name: psutil.Process(each.pid) for name, each in self.processes.items()}
        before = {name: sum(each.cpu_times()[:2]) for name, each in processes.items()}
        began, end = time.perf_counter(), self.status.time + seconds
        self.until(lambda: self.status.time >= end)
        wall = time.perf_counter() - began
        return {n: (sum(p.cpu_times()[:2]) - before[n]) / wall for n, p in processes.items()}

    @contextmanager
    def console_open(self):
        """Asks as the page does."""
        self.until(lambda: "Console: " in self.log)
        url, closed = re.search(r"Console: (\S+)", self.log)[1], threading.Event()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def poll():
            while not closed.wait(0.1):
                for path in ("state", "frame.jpg"):
                    with suppress(OSError), direct.open(url + path, timeout=5) as reply:
                        reply.read()

        threading.Thread(target=poll, daemon=True).start()
        try:
            yield
        finally:
            closed.set()

    def _follow_task(self, message):
        self.status = topics.TASK_STATUS.decode(message)


@contextmanager
def graph_of(**arguments):
    # So that the nodes end with us.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as name:
        if arguments.get("record"):
            arguments["record"] = Path(name, "bag")
        with closing(TimedGraph(Path(name), **arguments)) as graph:
            yield graph


def time_nodes(inputs, size):
    files = {"board": inputs.board, "params_file": inputs.unending_settings}
    with graph_of(seed=FIRST_SEED, record=True, endless="true", **files) as graph:
        frames = graph.arrivals(CameraTopics(inputs.setup().robot.camera).depth)
        fluents, plans = graph.sent(topics.FLUENTS), graph.sent(topics.PLAN)
        began = time.perf_counter()
        graph.start()
        graph.until(lambda: graph.status and graph.status.state is TaskState.RUNNING)
        start_up = time.perf_counter() - began
        processes = {name: psutil.Process(each.pid) for name, each in graph.processes.items()}
        starting = {name: sum(each.cpu_times()[:2]) for name, each in processes.items()}
        del fluents[:]
        began = time.perf_counter()
        load = graph.work(WORKING_SECONDS)
        factor = WORKING_SECONDS / (time.perf_counter() - began)
        with graph.console_open():
            watched = graph.work(WORKING_SECONDS / 2)
        # The first plan waited for the nodes to start, not for a frame.
        del plans[:1]
        resumed = _interrupt(graph, plans, PLANS[size])

        print(
            f"\n{SCENES[SIZES.index(size)]}, `realistic`, recording: the task began after ", end=""
        )
        print(f"{start_up:.1f} s, and ran at {factor:.2f} times real time.\n")
        print("| Node | CPU seconds until then | Share of a core | With the console open | MB |")
        print("|---" * 5 + "|")
        for name, process in processes.items():
            shares = f"{load[name]:.1%} | {watched[name]:.1%}"
            print(
                f"| {name} | {starting[name]:.1f} | {shares} | {process.memory_info().rss >> 20} |"
            )
    _print_delays(frames, fluents, plans, resumed)


def _interrupt(graph, plans, count):
    """Pause and resume, since each time needs a new plan. Gives the times of resuming."""
    resumed = []
    for _ in range(count):
        graph.work(0.3)
        graph.ask("pause")
        before = len(plans)
        graph.until(lambda: graph.ask("start") or graph.status.state.ended or time.sleep(0.02))
        resumed.append(time.time())
        end = graph.status.time + 1
        graph.until(lambda n=before, end=end: len(plans) > n or graph.status.time > end)
    return resumed


def _print_delays(frames, fluents, plans, resumed):
    """A frame has arrived when its depth has, since that is sent last."""
    stamps = [(sent, round(time_of(message), 3)) for sent, message in fluents]
    perceived = [(sent, frames[stamp]) for sent, stamp in stamps if stamp in frames]
    to_plan = []
    for sent, plan in plans:
        begun = sent - plan.plan_ms / 1000
        if newest := bisect.bisect(perceived, (begun,)):
            ready, frame = perceived[newest - 1]
            # A plan that had its frame and waited only for the operator says nothing.
            if not any(ready < each < sent + 0.01 for each in resumed):
                to_plan.append(sent - frame)
    print(
        "\n| From a frame's arrival to | Count | Median ms | 95th percentile |\n" + "|---" * 4 + "|"
    )
    to_fluents = [ready - frame for ready, frame in perceived]
    for name, delays in (("its fluents", to_fluents), ("a new plan", to_plan)):
        median, worst = 1000 * np.percentile(delays or [np.nan], [50, 95])
        print(f"| {name} | {len(delays)} | {median:.0f} | {worst:.0f} |", flush=True)


def compare_with_run(episodes):
    setup, seeds = Setup.load(), range(FIRST_SEED, FIRST_SEED + episodes)
    alone = dict(run_episodes(setup, [setup.scenario("random", s, "realistic") for s in seeds]))
    print("\n| `random`, `realistic` | `run` | Simulated s | The graph | Simulated s |")
    print("|---" * 5 + "|")
    solved = 0
    for seed in seeds:
        with graph_of(scene="random", seed=seed) as graph:
            graph.start()
            graph.until(lambda: _has_stopped(graph))
            graph.stop()
            verdict = re.search(r"^(Succeeded|Failed: .*)", graph.log, re.M)[1].lower()
            seconds = re.search(r"([\d.]+) s simulated", graph.log)[1]
        solved += verdict == "succeeded"
        ours = f"{alone[seed].cause or 'succeeded'} | {alone[seed].score.time:.1f}"
        print(f"| Seed {seed} | {ours} | {verdict} | {seconds} |", flush=True)
    print(f"| Solved | {sum(each.success for each in alone.values())} | | {solved} | |")


def _has_stopped(graph):
    paused = graph.status and graph.status.state is TaskState.PAUSED
    return paused or graph.processes["simulator"].poll() is not None


def time_lab():
    print("\n| On an emulated dVRK | Seconds | | CPU seconds | Peak MB | |\n" + "|---" * 6 + "|")
    with graph_of(robot="dvrk", emulate="true", seed=FIRST_SEED) as graph:
        graph.start()
        graph.until(lambda: graph.status)
        domain = f"ROS_DOMAIN_ID={graph.domain}"
        for command in ("doctor", "calibrate"):
            cells = measure(
                ["env", domain, PROGRAM, command, "--robot=dvrk", "--emulate", "--json"]
            )
            print("|", " | ".join([command, *cells]), "|", flush=True)


def time_graphs(names, work, sizes, episodes):
    for size in sizes if "nodes" in names else ():
        time_nodes(Inputs(work, size), size)
    if "graph" in names:
        compare_with_run(episodes)
    if "lab" in names:
        time_lab()
