"""Time, memory and page size of `report`, beside a plain script that only turns a bag into video.

The long recordings repeat one simulated episode, with every topic. The baseline reads the colour
frames with rosbags and encodes them with the same H.264 settings. Each run is a whole process.
Needs Chromium on PATH, and about 9 GB of temporary disk space.
"""

import argparse
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from importing import measure

PROGRAM = Path(sys.executable).with_name("surgical-autonomy")
PLAIN_VIDEO = """
import sys
from pathlib import Path
import av, cv2
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader, av.open(sys.argv[2], "w") as video:
    options = {"preset": "veryfast", "crf": "25", "g": "50", "bf": "0"}
    stream = video.add_stream("libx264", 10, options, width=640, height=480, pix_fmt="yuv420p")
    stream.codec_context.thread_type = "FRAME"
    colour = [each for each in reader.connections if each.topic.endswith("/compressed")]
    for connection, _, raw in reader.messages(colour):
        image = cv2.imdecode(reader.deserialize(raw, connection.msgtype).data, cv2.IMREAD_COLOR)
        video.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
    video.mux(stream.encode())
"""
SHOWN = """async () => {
  while (video.seeking || video.readyState < 2) await new Promise((done) => setTimeout(done, 5));
}"""


def repeat(source, target, minutes):
    from surgical_autonomy.data.bag_reader import BagReader
    from surgical_autonomy.data.bag_writer import BagWriter

    with BagReader(source) as episode, BagWriter(target) as bag:
        for topic in episode.topics.values():
            bag.add_topic(topic.name, topic.msgtype)
        messages, stamp = list(episode.messages()), struct.Struct("<iI")
        period = messages[-1][1] // 10**9 + 1
        for shift in range(0, 60 * minutes, period):
            for topic, receipt, raw in messages:
                seconds, rest = stamp.unpack_from(raw, 4)
                moved = raw[:4] + stamp.pack(seconds + shift, rest) + raw[12:]
                bag.write(topic, receipt + shift * 10**9, moved)


def browse(path):
    """Seconds until the first frame shows, and from a click on the timeline to its frame."""
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, found)))
        page = browser.new_page()
        began = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(SHOWN)
        opened = time.perf_counter()
        page.click("#timeline")
        page.evaluate(SHOWN)
        return opened - began, time.perf_counter() - opened


def compare(name, bag, with_baseline):
    page = bag.with_suffix(".html")
    wall, cpu, peak = measure(PROGRAM, "report", bag, "-o", page)
    sizes = [next(bag.glob("*.mcap")).stat().st_size, page.stat().st_size]
    cells = [name, f"{sizes[0] / 1e6:.0f}", f"{wall:.1f} ({cpu:.1f})", f"{peak:.0f}"]
    cells += [f"{sizes[1] / 1e6:.1f}", *(f"{seconds:.2f}" for seconds in apart(browse, page))]
    plain = with_baseline and measure(sys.executable, "-c", PLAIN_VIDEO, bag, f"{bag}.mp4")
    cells.append(f"{plain[0]:.1f} ({plain[1]:.1f})" if plain else "")
    print("|", " | ".join(cells), "|", flush=True)


def apart(function, *arguments):
    """Call in another process, because a child's peak memory starts from that of its parent."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the hour")
    lengths = [10] if parser.parse_args().quick else [10, 60]
    print("| Recording | Bag, MB | Ours, s (CPU) | Peak MB | Page, MB ", end="")
    print("| Opens in, s | Seeks in, s | Baseline, s (CPU) |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        episode, long = folder / "episode", folder / "long"
        run = [PROGRAM, "run", "--scene", "standard", "--seed", "71", "--record", episode]
        subprocess.run(run, capture_output=True, check=True)
        compare("One episode", episode, with_baseline=True)
        for minutes in lengths:
            apart(repeat, episode, long, minutes)
            compare(f"{minutes} min", long, with_baseline=minutes <= 10)
            shutil.rmtree(long)
        for copy in range(20):
            shutil.copytree(episode, folder / "corpus" / f"seed_{copy}")
        wall, cpu, peak = measure(PROGRAM, "report", folder / "corpus", "-o", folder / "table.html")
        print(f"\nA table of 20 episodes: {wall:.1f} s ({cpu:.1f} s of CPU), {peak:.0f} MB.")


if __name__ == "__main__":
    main()
