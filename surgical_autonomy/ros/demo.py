"""What `make demo` runs: `python -m surgical_autonomy.ros.demo [name:=value ...]`."""

import math
import signal
import sys
from datetime import datetime
from pathlib import Path

from surgical_autonomy.ros.graph import SIMULATORS, nodes, with_defaults
from surgical_autonomy.ros.starter import Graph
from surgical_autonomy.task.errors import BAD_INPUT, InputError

_TIMEOUT_SECONDS = 900.0


def main(words: list[str]) -> int:
    given = {"record": f"recordings/{datetime.now():%Y-%m-%d_%H-%M-%S}"}
    given |= {name: value for name, _, value in (word.partition(":=") for word in words)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # The demo has a ROS domain to itself, so no robot but an emulated one could answer.
        if nodes(given)[0].name not in SIMULATORS:
            given["emulate"] = "true"
        arguments = with_defaults(given)
        unattended = (arguments["autostart"], arguments["mode"]) == ("true", "autonomous")
        unattended &= arguments["endless"] == "false"
        status = _run(Graph(arguments), _TIMEOUT_SECONDS if unattended else math.inf)
        if arguments["record"] and status != BAD_INPUT:
            from surgical_autonomy.workflows.report import write_report

            bag = Path(arguments["record"]).resolve()
            write_report(bag, bag / "report.html")
            print(f"Report: {bag / 'report.html'}")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    return status


def _run(graph: Graph, timeout: float) -> int:
    print(f"Starting {', '.join(graph.specs)} with ROS_DOMAIN_ID={graph.domain}", flush=True)
    try:
        graph.start()
        return graph.wait(timeout)
    except TimeoutError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        graph.stop()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
