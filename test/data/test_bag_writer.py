import subprocess
import sys

import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from surgical_autonomy.data.bag_reader import BagReader
from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.task.errors import InputError

FLUENTS = "surgical_autonomy/msg/Fluents"
RECORD_UNTIL_STOPPED = """
import os, resource, signal, sys
from surgical_autonomy.data.bag_writer import BagWriter
if sys.argv[2] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
with BagWriter(sys.argv[1]) as bag:
    bag.add_topic("/noise", "std_msgs/msg/String")
    for count in range(1, 1000):
        bag.write("/noise", count, os.urandom(100))
        if count % 50 == 0:
            bag.flush()
            print(count, flush=True)
        if count == 777:
            os.kill(os.getpid(), signal.SIGKILL)
"""


def fluents(text):
    types = typestore().types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](1, 2), "board")
    return typestore().serialize_cdr(types[FLUENTS](header, [text], ["red"], False), FLUENTS)


@pytest.fixture
def bag(tmp_path):
    with BagWriter(tmp_path / "run") as writer:
        writer.add_topic("/fluents", FLUENTS, latched=True)
        writer.add_topic("/silent", "std_msgs/msg/String")
        writer.add_topic("/lab", "lab_msgs/msg/Pedal", "uint8 pressed\n")
        writer.write("/fluents", 10, fluents("first"))
        writer.flush()
        writer.write("/lab", 20, b"\0\1\0\0\7")
        writer.write("/fluents", 30, fluents("second"))
    return writer


def test_rosbags_alone_decodes_every_message(bag):
    with AnyReader([bag.folder]) as reader:
        first, pedal, second = (reader.deserialize(r, c.msgtype) for c, _, r in reader.messages())
        assert (reader.start_time, reader.message_count) == (10, 3)
    assert (first.fluents, pedal.pressed, second.fluents) == (["first"], 7, ["second"])


def test_mcap_alone_finds_checksums_definitions_and_qos(bag):
    with bag.path.open("rb") as file:
        messages = list(make_reader(file, validate_crcs=True).iter_messages())
    assert [message.log_time for _, _, message in messages] == [10, 20, 30]
    schema, channel, _ = messages[0]
    assert b"MSG: std_msgs/Header" in schema.data
    (profile,) = yaml.safe_load(channel.metadata["offered_qos_profiles"])
    assert profile["durability"] == "transient_local"


def test_our_reader_reads_it_back(bag):
    with BagReader(bag.folder) as reader:
        assert set(reader.topics) == {"/fluents", "/silent", "/lab"}
        ((topic, nanoseconds, raw),) = reader.messages(["/lab"])
        assert (nanoseconds, reader.decode(topic, raw).pressed) == (20, 7)
        assert reader.loss is None


def test_a_recording_is_never_overwritten(bag):
    before = bag.path.read_bytes()
    for taken in (bag.folder, bag.path):
        with pytest.raises(InputError, match="exists already"):
            BagWriter(taken)
    assert bag.path.read_bytes() == before


def test_an_empty_folder_may_be_used(tmp_path):
    BagWriter(tmp_path).close()
    with BagReader(tmp_path) as reader:
        assert (list(reader.messages()), reader.loss) == ([], None)


@pytest.mark.parametrize("ending", ["killed", "full"])
def test_all_that_was_flushed_survives(tmp_path, ending):
    command = [sys.executable, "-B", "-c", RECORD_UNTIL_STOPPED, str(tmp_path / "run"), ending]
    result = subprocess.run(command, capture_output=True, text=True)
    assert ("OSError" in result.stderr) == (ending == "full")
    flushed = int(result.stdout.split()[-1])
    with BagReader(tmp_path / "run") as reader:
        times = [nanoseconds for _, nanoseconds, _ in reader.messages()]
        assert times[:flushed] == list(range(1, flushed + 1))
        assert reader.loss.messages is None


def test_a_long_recording_is_split_into_files_that_read_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr("surgical_autonomy.data.bag_writer.FLUSHES_A_FILE", 3)
    with BagWriter(tmp_path / "run") as writer:
        writer.add_topic("/fluents", FLUENTS)
        for time in range(6):
            writer.write("/fluents", time, fluents(str(time)))
            writer.flush()
    assert sorted(path.stem for path in writer.folder.glob("*.mcap")) == ["run_0", "run_1", "run_2"]
    with BagReader(writer.folder) as ours, AnyReader([writer.folder]) as theirs:
        assert [time for _, time, _ in ours.messages()] == list(range(6))
        assert [time for _, time, _ in theirs.messages()] == list(range(6))
        assert (ours.loss, theirs.message_count) == (None, 6)
