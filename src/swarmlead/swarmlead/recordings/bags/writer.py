"""Write a ROS 2 bag in MCAP that is complete, index and all, after every flush."""

import functools
import os
import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from swarmlead.files import write_text
from swarmlead.recordings.bags import mcap

_CHUNK_BYTES = 1 << 20
_METADATA_VERSION = 8  # which Humble and Jazzy both read
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


class Channel(NamedTuple):
    topic: str
    kind: str  # such as std_msgs/msg/String
    latched: bool = False


def _record(opcode: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return mcap.RECORD.pack(opcode, len(body)) + body


def _sized(data: str | bytes) -> bytes:
    data = data.encode() if isinstance(data, str) else data
    return struct.pack("<I", len(data)) + data


@functools.cache
def _qos(latched: bool) -> str:
    """A reliable publisher's offer, in rmw's numbers."""
    offer = {"history": 1, "depth": 10, "reliability": 1, "durability": 1 if latched else 2}
    times = {key: dict(_FOREVER) for key in ("deadline", "lifespan", "liveliness_lease_duration")}
    return yaml.safe_dump(
        [offer | times | {"liveliness": 1, "avoid_ros_namespace_conventions": False}]
    )


class _Chunk:
    """The chunk that is still growing, at the end of the data."""

    def __init__(self, place: int) -> None:
        self.place, self.size, self.crc = place, 0, 0
        self.first, self.last = 2**63 - 1, 0
        self.index: dict[int, bytearray] = defaultdict(bytearray)
        self.unwritten = bytearray()

    def add(self, channel: int, time: int, data: bytes) -> None:
        self.index[channel] += struct.pack("<QQ", time, self.size)
        record = _record(mcap.MESSAGE, mcap.MESSAGE_START.pack(channel, 0, time, time), data)
        self.unwritten += record
        self.size, self.crc = self.size + len(record), zlib.crc32(record, self.crc)
        self.first, self.last = min(self.first, time), max(self.last, time)

    def start(self) -> bytes:
        facts = mcap.CHUNK_START.pack(self.first, self.last, self.size, self.crc)
        facts += _sized("") + struct.pack("<Q", self.size)
        return mcap.RECORD.pack(mcap.CHUNK, len(facts) + self.size) + facts

    def indexes(self) -> tuple[bytes, bytes]:
        """The message indexes that follow the chunk, and its entry in the summary."""
        length, following, places = len(self.start()) + self.size, b"", b""
        for channel, entries in self.index.items():
            places += struct.pack("<HQ", channel, self.place + length + len(following))
            following += _record(
                mcap.MESSAGE_INDEX, struct.pack("<H", channel), _sized(bytes(entries))
            )
        return following, _record(
            mcap.CHUNK_INDEX,
            struct.pack("<4Q", self.first, self.last, self.place, length),
            _sized(places),
            struct.pack("<Q", len(following)),
            _sized(""),
            struct.pack("<2Q", self.size, self.size),
        )


class BagWriter:
    """Never overwrites. A crash loses only what was added since the last `flush`."""

    def __init__(self, folder: Path, channels: Sequence[Channel]) -> None:
        from rosbags.typesys import Stores, get_typestore

        store = get_typestore(Stores.ROS2_JAZZY)
        self.folder, self._channels = folder, channels
        self._hashes = {channel.kind: store.hash_rihs01(channel.kind) for channel in channels}
        self._schemas = b"".join(
            _record(
                mcap.SCHEMA,
                struct.pack("<H", number),
                *map(_sized, (kind, "ros2msg", store.generate_msgdef(kind, ros_version=2)[0])),
            )
            for number, kind in enumerate(self._hashes, 1)
        )
        self._topics = b"".join(
            _record(
                mcap.CHANNEL,
                struct.pack("<HH", number, list(self._hashes).index(channel.kind) + 1),
                *map(_sized, (channel.topic, "cdr")),
                _sized(_sized("offered_qos_profiles") + _sized(_qos(channel.latched))),
            )
            for number, channel in enumerate(channels, 1)
        )
        header = _record(mcap.HEADER, _sized("ros2"), _sized("swarmlead"))
        self._opening = mcap.MAGIC + header + self._schemas + self._topics
        self._numbers = {channel.topic: number for number, channel in enumerate(channels, 1)}
        self._counts: Counter[int] = Counter()
        self._chunk, self._earlier_chunks = _Chunk(len(self._opening)), list[bytes]()
        self._first, self._last = 2**63 - 1, 0
        self._path = folder / f"{folder.resolve().name}_0.mcap"
        self._file: int | None = (
            None  # opened with the first message, so no run leaves an empty bag
        )

    def add(self, topic: str, time: int, data: bytes) -> None:
        self._chunk.add(self._numbers[topic], time, data)
        self._counts[self._numbers[topic]] += 1
        self._first, self._last = min(self._first, time), max(self._last, time)
        if self._chunk.size >= _CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write in an order that leaves readable records at every moment."""
        chunk, is_new = self._chunk, self._file is None
        if not chunk.unwritten:
            return
        if self._file is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            self._write(self._opening, 0)
        start, (following, entry) = chunk.start(), chunk.indexes()
        end = chunk.place + len(start) + chunk.size
        if len(chunk.unwritten) == chunk.size:
            os.ftruncate(self._file, chunk.place)
            self._write(start + chunk.unwritten, chunk.place)
        else:
            os.ftruncate(self._file, end - len(chunk.unwritten))
            self._write(chunk.unwritten, end - len(chunk.unwritten))
            self._write(start, chunk.place)
        chunk.unwritten.clear()
        self._write(following + self._ending(end + len(following), entry), end)
        if chunk.size >= _CHUNK_BYTES:
            self._earlier_chunks.append(entry)
            self._chunk = _Chunk(end + len(following))
        if is_new:
            self.save()

    def save(self) -> None:
        """Flush through to the disk, and bring metadata.yaml up to date."""
        self.flush()
        if self._file is not None:
            os.fsync(self._file)
            write_text(self.folder / "metadata.yaml", yaml.safe_dump(self._metadata()))

    def close(self) -> None:
        try:
            self.save()
        finally:
            if self._file is not None:
                os.close(self._file)
                self._file = None

    def _write(self, data: bytes | bytearray, place: int) -> None:
        assert self._file is not None
        while data:
            written = os.pwrite(self._file, data, place)
            data, place = data[written:], place + written

    def _ending(self, place: int, last_chunk: bytes) -> bytes:
        chunks = [*self._earlier_chunks, last_chunk]
        totals = self._counts.total(), len(self._hashes), len(self._channels), 0, 0, len(chunks)
        counts = b"".join(struct.pack("<HQ", n, self._counts[n]) for n in self._numbers.values())
        statistics = struct.pack("<QHIIIIQQ", *totals, self._first, self._last) + _sized(counts)
        groups = {
            mcap.SCHEMA: self._schemas,
            mcap.CHANNEL: self._topics,
            mcap.STATISTICS: _record(mcap.STATISTICS, statistics),
            mcap.CHUNK_INDEX: b"".join(chunks),
        }
        data_end = _record(mcap.DATA_END, bytes(4))
        summary_start = place = place + len(data_end)
        offsets = b""
        for opcode, group in groups.items():
            offsets += _record(mcap.SUMMARY_OFFSET, struct.pack("<BQQ", opcode, place, len(group)))
            place += len(group)
        footer = _record(mcap.FOOTER, struct.pack("<QQI", summary_start, place, 0))
        return b"".join([data_end, *groups.values(), offsets, footer, mcap.MAGIC])

    def _metadata(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:  # made twice, or YAML would write an alias
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": channel.topic,
                    "type": channel.kind,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _qos(channel.latched),
                    "type_description_hash": self._hashes[channel.kind],
                },
                "message_count": self._counts[number],
            }
            for number, channel in enumerate(self._channels, 1)
        ]
        information = extent() | {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name} | extent()],
            "custom_data": {},
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }
        return {"rosbag2_bagfile_information": information}
