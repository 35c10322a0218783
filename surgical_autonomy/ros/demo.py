"""What `make demo` runs: `python -m surgical_autonomy.ros.demo [name:=value ...]`."""

import signal
import sys
from contextlib import closing
from datetime import datetime

from surgical_autonomy.ros.starter import Graph
from surgical_autonomy.task.errors import BAD_INPUT, InputError

_TIMEOUT_SECONDS = 600.0


def main(words: list[str]) -> int:
    arguments = {"record": f"recordings/{datetime.now():%Y-%m-%d_%H-%M-%S}"}
    arguments |= {name: value for name, _, value in (word.partition(":=") for word in words)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(Graph(arguments)) as graph:
            print(
                f"Starting {', '.join(graph.specs)} with ROS_DOMAIN_ID={graph.domain}", flush=True
            )
            graph.start()
            status = graph.wait(_TIMEOUT_SECONDS)
    except (InputError, TimeoutError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
