import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from data.sample_bags import Messages, nanoseconds
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType

from surgical_autonomy.data.bag_reader import BagReader
from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.task.errors import InputError

FORMATS = {
    "mcap": lambda m, p: m.save(p),
    "mcap zstd": lambda m, p: m.save_mcap(p, compression=CompressionType.ZSTD),
    "mcap lz4": lambda m, p: m.save_mcap(p, compression=CompressionType.LZ4),
    "mcap unchunked": lambda m, p: m.save_mcap(p, use_chunking=False),
    "mcap no summary": lambda m, p: m.save_mcap(p, repeat_channels=False, repeat_schemas=False),
    "mcap by file": lambda m, p: m.save(p, compression="file"),
    "mcap by message": lambda m, p: m.save(p, compression="message"),
    "sqlite": lambda m, p: m.save(p, "sqlite3"),
    "sqlite by file": lambda m, p: m.save(p, "sqlite3", "file"),
    "sqlite by message": lambda m, p: m.save(p, "sqlite3", "message"),
    "ros1": lambda m, p: m.save(p),
    "ros1 bz2": lambda m, p: m.save(p, compression="bz2"),
    "ros1 lz4": lambda m, p: m.save(p, compression="lz4"),
}


def sample(ros1=False):
    messages = Messages(ros1).arm("/PSM1", np.arange(80) / 100)
    messages.text("/note", 0.405, "longer than a page " * 600)
    return messages


def storage_file(path):
    return next(p for p in path.iterdir() if p.suffix != ".yaml") if path.is_dir() else path


def read(path):
    with BagReader(path) as bag:
        return list(bag.messages()), bag.loss


@pytest.fixture(scope="module", params=FORMATS)
def saved(request, tmp_path_factory):
    messages = sample(ros1=request.param.startswith("ros1"))
    path = FORMATS[request.param](messages, tmp_path_factory.mktemp("bags") / "run")
    return path, messages.serialized()


def test_every_format_reads_back_and_decodes(saved):
    path, written = saved
    assert read(path) == (written, None)
    with BagReader(storage_file(path)) as bag:
        assert bag.topics["/note"].msgtype == "std_msgs/msg/String"
        ((topic, _, raw),) = bag.messages(["/note"])
        assert bag.decode(topic, raw).data.startswith("longer")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(cut=st.integers(0, 10**6), from_end=st.booleans())
def test_a_bag_cut_anywhere_gives_whole_records_or_an_error(saved, cut, from_end):
    path, written = saved
    content = storage_file(path).read_bytes()
    size = cut % len(content)
    copy = path.parent / "cut"
    copy.write_bytes(content[: len(content) - 1 - size if from_end else size])
    try:
        messages, loss = read(copy)
    except InputError as error:
        assert "at its very start" in str(error)
        return
    remaining = iter(written)
    assert all(message in remaining for message in messages)
    assert messages == written or loss is not None


@pytest.mark.parametrize("name", ["mcap", "mcap unchunked", "ros1", "sqlite"])
def test_no_whole_record_is_lost(tmp_path, name):
    messages = Messages(name == "ros1").poses("/PSM1", np.arange(300) / 100)
    file = storage_file(FORMATS[name](messages, tmp_path / "run"))
    written, content = messages.serialized(), file.read_bytes()
    left = content[: content.index(written[200][2]) + 30]
    file.write_bytes(left)
    whole = [message for message in written if message[2] in left]
    found, loss = read(tmp_path / "run")
    assert found == whole
    assert loss.bytes > 0
    assert loss.messages == (300 - len(whole) if name in ("mcap", "sqlite") else None)


def test_a_damaged_chunk_is_skipped_and_counted(tmp_path):
    path = sample().save_mcap(tmp_path / "run.mcap", compression=CompressionType.NONE)
    written, content = sample().serialized(), bytearray(path.read_bytes())
    content[content.index(written[40][2]) + 30] ^= 1
    path.write_bytes(content)
    found, loss = read(path)
    assert set(found) < set(written) and found[-1] == written[-1]
    assert loss.messages == len(written) - len(found)


def test_a_ros1_chunk_that_was_never_closed_is_read(tmp_path):
    messages = Messages(ros1=True).poses("/PSM1", np.arange(3) / 100)
    content = bytearray(messages.save(tmp_path / "run.bag").read_bytes())
    last = messages.serialized()[-1][2]
    del content[content.index(last) + len(last) :]
    for field in (b"index_pos=", b"size="):  # The length of the chunk's data follows its size.
        start = content.index(field) + len(field)
        content[start : start + 8] = bytes(8)
    (tmp_path / "run.bag.active").write_bytes(content)
    assert read(tmp_path / "run.bag.active")[0] == messages.serialized()


def test_splits_are_read_in_order_without_metadata(tmp_path):
    for index in range(11):
        Messages().poses("/PSM1", [index]).save_mcap(tmp_path / f"run_{index}.mcap")
    (tmp_path / "run_11.mcap").touch()
    found, loss = read(tmp_path)
    assert [time for _, time, _ in found] == [nanoseconds(i) + 2_000_000 for i in range(11)]
    assert loss.files == (str(tmp_path / "run_11.mcap"),)


def test_a_missing_split_is_reported(tmp_path):
    sample().save_mcap(tmp_path / "run_0.mcap")
    (tmp_path / "metadata.yaml").write_text(
        "rosbag2_bagfile_information:\n"
        "  {message_count: 200, relative_file_paths: [run_0.mcap, run_1.mcap]}"
    )
    assert read(tmp_path)[1].messages == 200 - len(sample())


def test_an_old_database_and_its_journal_are_read_and_left_alone(tmp_path):
    file = storage_file(sample().save(tmp_path / "run", "sqlite3"))
    extra = sample().serialized()[0][2]
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript("DROP TABLE message_definitions; PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (NULL, 1, 5, ?)", [extra])
        crashed = shutil.copytree(tmp_path / "run", tmp_path / "crashed #1?")
    before = {path: path.read_bytes() for path in crashed.iterdir()}
    with BagReader(crashed) as bag:
        topic, time, raw = list(bag.messages())[-1]
        assert (time, bag.decode(topic, raw).pose.position.x) == (5, 0)
    assert {path: path.read_bytes() for path in crashed.iterdir()} == before


def test_the_stored_definition_wins_over_todays(tmp_path):
    with BagWriter(tmp_path) as writer:
        writer.add_topic("/score", "surgical_autonomy/msg/Score", "uint8 older\n")
        writer.add_topic("/odd", "lab/msg/Odd", "not a definition (")
    with BagReader(tmp_path) as bag:
        assert bag.decode("/score", b"\0\1\0\0\3").older == 3
        with pytest.raises(InputError, match="cannot decode /odd"):
            bag.decode("/odd", b"\0\1\0\0\3")


def test_what_is_no_bag_is_named(tmp_path):
    (tmp_path / "notes.bag").write_text("minutes of the meeting")
    for name, cause in (("notes.bag", "not an MCAP"), ("gone", "no such"), ("", "not a bag")):
        with pytest.raises(InputError, match=cause):
            BagReader(tmp_path / name)
