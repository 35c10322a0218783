"""What `make demo` runs: `python -m surgical_autonomy.ros.demo [name:=value ...]`."""

import signal
import sys
from datetime import datetime
from pathlib import Path

from surgical_autonomy.ros.graph import with_defaults
from surgical_autonomy.ros.starter import Graph
from surgical_autonomy.task.errors import BAD_INPUT, InputError

_TIMEOUT_SECONDS = 900.0


def main(words: list[str]) -> int:
    given = {"record": f"recordings/{datetime.now():%Y-%m-%d_%H-%M-%S}"}
    given |= {name: value for name, _, value in (word.partition(":=") for word in words)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = with_defaults(given)
        status = _run(Graph(arguments))
        if arguments["record"] and status != BAD_INPUT:
            from surgical_autonomy.workflows.report import write_report

            bag = Path(arguments["record"]).resolve()
            write_report(bag, bag / "report.html")
            print(f"Report: {bag / 'report.html'}")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    return status


def _run(graph: Graph) -> int:
    print(f"Starting {', '.join(graph.specs)} with ROS_DOMAIN_ID={graph.domain}", flush=True)
    try:
        graph.start()
        return graph.wait(_TIMEOUT_SECONDS)
    except TimeoutError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        graph.stop()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
