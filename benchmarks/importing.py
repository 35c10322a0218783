"""Time and memory of `dataset add`, beside a plain rosbags read-and-deserialise loop.

Each bag has two arms' poses and jaws at 100 Hz and nothing else, so both sides decode the same
messages. Each run is a whole process. Needs about 3 GB of temporary disk space.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

RATE = 100
POSE, JOINTS = "geometry_msgs/msg/PoseStamped", "sensor_msgs/msg/JointState"
TOPICS = {
    f"/PSM{arm}/{name}": msgtype
    for arm in (1, 2)
    for name, msgtype in (("measured_cp", POSE), ("jaw/measured_js", JOINTS))
}
ROSBAGS_LOOP = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader:
    for connection, _, raw in reader.messages():
        reader.deserialize(raw, connection.msgtype)
"""
PANDAS_COPY = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[1] + '.pq')"


def motion(seconds, seed):
    """Rows of x, y, z, qx, qy, qz, qw and jaw, with noise so that they do not compress well."""
    import numpy as np

    random = np.random.default_rng(seed)
    rows = np.sin(seconds[:, None] * np.linspace(0.3, 1.7, 8)) * 0.05
    rows += random.normal(0, 1e-5, rows.shape)
    rows[:, 6] += 1
    rows[:, 3:7] /= np.linalg.norm(rows[:, 3:7], axis=1, keepdims=True)
    return rows


def messages(minutes, ros1):
    """Topic, time and bytes. The arms are out of step and jitter, as a real dVRK's do."""
    import struct

    import numpy as np

    if ros1:
        pose, jaw, start = struct.Struct("<4siII4s7d"), struct.Struct("<4siIIII3sIdII"), bytes(4)
    else:
        pose, jaw = struct.Struct("<4siII4s7d"), struct.Struct("<4siII4xII4sIdII")
        start = b"\0\1\0\0"
    names = list(TOPICS)
    for minute in range(minutes):
        ticks = (minute * 60 * RATE + np.arange(60 * RATE))[:, None] / RATE
        jitter = np.random.default_rng(minute).uniform(0, 0.001, (len(ticks), 2))
        seconds = (ticks + np.array([0, 0.003]) + jitter).ravel()
        stamps = (1_700_000_000 * 10**9 + (seconds * 1e9).astype(np.int64)).tolist()
        for index, row in enumerate(motion(seconds, minute).tolist()):
            arm, stamp = index % 2, stamps[index]
            head = start, *divmod(stamp, 10**9)
            yield names[2 * arm], stamp, pose.pack(*head, 4, b"ECM\0", *row[:7])
            lengths = (0, 1, 3) if ros1 else (1, 1, 4)
            yield names[2 * arm + 1], stamp, jaw.pack(*head, *lengths, b"jaw", 1, row[7], 0, 0)


def make(path, form, minutes):
    import numpy as np
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    from surgical_autonomy.data.bag_writer import BagWriter

    if form == "CSV":
        seconds = np.arange(minutes * 60 * RATE) / RATE
        parts = ("x", "y", "z", "qx", "qy", "qz", "qw", "jaw")
        header = ",".join(["time", *(f"psm{arm}_{part}" for arm in (1, 2) for part in parts)])
        table = np.column_stack([seconds, motion(seconds, 1), motion(seconds, 2)])
        np.savetxt(path, table, "%.9f", ",", header=header, comments="")
    elif form == "MCAP":
        with BagWriter(path) as bag:
            for topic, msgtype in TOPICS.items():
                bag.add_topic(topic, msgtype)
            for count, message in enumerate(messages(minutes, ros1=False)):
                bag.write(*message)
                if count % (len(TOPICS) * RATE // 2) == 0:
                    bag.flush()  # Twice a second, as the recorder does.
    else:
        ros1 = form == "ROS 1"
        store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
        with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9) as bag:
            links = {t: bag.add_connection(t, kind, typestore=store) for t, kind in TOPICS.items()}
            for topic, stamp, raw in messages(minutes, ros1):
                bag.write(links[topic], stamp, raw)


def measure(*command):
    """Wall seconds, CPU seconds and peak megabytes of one process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024e-6


def compare(folder, form, minutes):
    source = folder / {"ROS 1": "run.bag", "CSV": "run.csv"}.get(form, "run")
    # In another process, because a child's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(make, source, form, minutes).result()
    program = Path(sys.executable).with_name("surgical-autonomy")
    runs = []
    for _ in range(3 if minutes <= 60 else 1):
        runs.append(measure(program, "dataset", "add", folder / "dataset", source))
        shutil.rmtree(folder / "dataset")
    wall, cpu, peak = sorted(runs)[len(runs) // 2]
    cells = [f"{form}, {minutes} min", f"{wall:.1f} ({cpu:.1f})", f"{peak:.0f}"]
    if minutes <= 60:
        script = PANDAS_COPY if form == "CSV" else ROSBAGS_LOOP
        peer_wall, peer_cpu, peer_peak = measure(sys.executable, "-c", script, source)
        cells += [f"{peer_wall:.1f} ({peer_cpu:.1f})", f"{peer_peak:.0f}"]
        cells += [f"{peer_wall / wall:.1f} ({peer_cpu / cpu:.1f})"]
    print("|", " | ".join((cells + [""] * 3)[:6]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the ten hours")
    cases = [("MCAP", 1), ("MCAP", 60), ("SQLite", 60), ("ROS 1", 60), ("CSV", 60)]
    cases += [] if parser.parse_args().quick else [("MCAP", 600)]
    print("For the CSV, the baseline is pandas' read_csv and to_parquet.\n")
    print("| Source | Ours, s (CPU) | MB | Baseline, s (CPU) | MB | Times as fast (CPU) |")
    print("|---|---|---|---|---|---|")
    for form, minutes in cases:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), form, minutes)


if __name__ == "__main__":
    main()
