"""Get the raw messages out of a bag: ROS 1, or ROS 2 in MCAP or SQLite."""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.bags.mcap import Connect, Sink, read_mcap

ROS1_MAGIC = b"#ROSBAG V"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def is_ros1(path: Path) -> bool:
    return path.is_file() and _start(path).startswith(ROS1_MAGIC)


def read_messages(path: Path, connect: Connect) -> list[str]:
    """Hand each message of a file or folder to its topic's sink. Return notes on the bag."""
    if is_ros1(path):
        _read_ros1(path, connect)
        return []
    files, notes = [path], []
    if path.is_dir():
        files = [file for file in path.iterdir() if file.suffix in (".mcap", ".db3", ".zstd")]
        files = [
            file for file in files if file.suffix != ".zstd" or not file.with_suffix("").exists()
        ]
        files.sort(key=lambda file: (len(file.name), file.name))
        notes += [f"{name} is missing" for name in _absent_parts(path)]

    def connect_unpacked(topic: str, kind: str) -> Sink | None:
        return _unpacking(sink) if (sink := connect(topic, kind)) else None

    for file in files:
        unwritten = len(files) > 1 and not file.stat().st_size
        if unwritten or not _read_ros2(file, connect_unpacked):
            notes.append(f"{file.name} is cut off, and was read as far as it goes")
    return notes


def _absent_parts(folder: Path) -> list[str]:
    index = folder / "metadata.yaml"
    text = index.read_text(errors="replace") if index.is_file() else ""
    names = set(re.findall(r"(?m)^\s*- (?:[\w.-]+/)?([\w.-]+\.(?:mcap|db3)(?:\.zstd)?)$", text))
    return sorted(name for name in names if not (folder / name).exists())


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _unpacking(sink: Sink) -> Sink:
    """rosbag2 can compress each message by itself."""

    def take(logged: int, data: bytes) -> None:
        if data[:4] == _ZSTD_MAGIC:
            data = pa.input_stream(pa.py_buffer(data), compression="zstd").read(1 << 26)
        sink(logged, data)

    return take


def _read_ros2(path: Path, connect: Connect) -> bool:
    start = _start(path)
    if start.startswith(b"SQLite"):
        _read_sqlite(path, connect)
        return True
    if not start.startswith(_ZSTD_MAGIC):
        return read_mcap(path, connect)
    with tempfile.TemporaryDirectory() as folder, path.open("rb") as packed:
        with (plain := Path(folder, path.stem)).open("wb") as file:
            shutil.copyfileobj(pa.input_stream(packed, compression="zstd"), file)
        return _read_ros2(plain, connect)


def _read_sqlite(path: Path, connect: Connect) -> None:
    # After a crash the newest messages are in the log beside the file. Else nothing is touched.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        tables = {
            name
            for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        if not {"topics", "messages"} <= tables:
            raise InputError("it is an SQLite database, but not a ROS 2 bag")
        topics = database.execute("SELECT id, name, type FROM topics").fetchall()
        sinks = {int(number): sink for number, *topic in topics if (sink := connect(*topic))}
        query = "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({})"
        for number, logged, data in database.execute(query.format(",".join(map(str, sinks)))):
            sinks[number](logged, data)


def _read_ros1(path: Path, connect: Connect) -> None:
    from rosbags.rosbag1 import Reader, ReaderError

    try:
        with Reader(path) as bag:
            sinks = {c.id: sink for c in bag.connections if (sink := connect(c.topic, c.msgtype))}
            wanted = [connection for connection in bag.connections if connection.id in sinks]
            for connection, logged, data in bag.messages(wanted) if wanted else ():
                sinks[connection.id](logged, data)
    except ReaderError as error:
        raise InputError(
            f"it is damaged or cut off ({error}); `rosbag reindex` may repair it"
        ) from None
