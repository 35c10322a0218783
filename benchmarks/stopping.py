"""Each mishap in each phase of a transfer, on the emulated dVRK. Times are ROS time.

The baseline is the limit: braking within 200 ms, or 500 ms for a lost camera or perception.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "test"))

from emulated_labs import CAUSES, PHASES, Operator, true_calibration
from ros_graph import PATIENCE, WatchedGraph


def measure(mishap: str, folder: Path, speed: str) -> str:
    (scene := folder / "scene.yaml").write_text("rings: {green: grey1}")
    calibration = true_calibration(folder, "dvrk")
    graph = WatchedGraph(
        folder, robot="dvrk", emulate="true", calibration=calibration, scene=scene, speed=speed
    )
    try:
        operator, stops = Operator(graph, "dvrk"), []
        operator.insist("home")
        operator.insist("start")
        for action in PHASES:
            if operator.until_begun(action):
                stops.append(operator.stop_by(mishap, action))
                print(mishap, stops[-1], file=sys.stderr, flush=True)
                operator.insist("start")
        solved = graph.wait(PATIENCE) == 0
    finally:
        graph.close()
    cells = [
        mishap,
        len(stops),
        f"{1000 * max(stop.braking_after for stop in stops):.0f}",
        f"{1000 * max(stop.still_after for stop in stops):.0f}",
        sum(stop.ring_kept for stop in stops),
        sum(bool(stop.cause) for stop in stops),
        "yes" if solved else "no",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mishaps", nargs="*", default=list(CAUSES), metavar="MISHAP")
    parser.add_argument("--speed", default="0.25")
    options = parser.parse_args()
    print("| Mishap | Phases | Braking, ms | At rest, ms | Ring kept | Cause given | Then solved |")
    for mishap in options.mishaps:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(mishap, Path(folder), options.speed), flush=True)


if __name__ == "__main__":
    main()
