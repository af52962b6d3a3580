"""Pick stamps and poses out of serialised messages, without building the messages."""

import json
import struct
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.bags.mcap import Sink
from swarmlead.recordings.limits import MOST_SAMPLES, check_size

STATE, NAMES, STATE_VERSION = "swarm/state", "swarm/names", 1
TRANSFORMS = ("tf2_msgs/TFMessage", "tf/tfMessage")
FIX, BARE_POSE = "sensor_msgs/NavSatFix", "geometry_msgs/Pose"
_FIELD_TYPES = ("", "i1", "u1", "<i2", "<u2", "<i4", "<u4", "<f4", "<f8")
_COUNT, _STAMP, _POINT, _POSE = map(struct.Struct, ("<I", "<iI", "<3d", "<7d"))
_UNTURNED = (0.0, 0.0, 0.0, 1.0)


@dataclass(eq=False)
class Stream:
    """The poses of one thing in one frame."""

    topic: str
    kind: str
    frame: str
    child: str = ""  # a transform's child frame, or a model's name
    data: "array[float]" = field(default_factory=lambda: array("d"))

    @property
    def rows(self) -> np.ndarray:
        """Stamp, time of recording, x, y, z and the quaternion."""
        return np.frombuffer(self.data).reshape(-1, 9)


class Messages:
    """Gathers a bag's poses. ROS 1 packs fields tightly; ROS 2's CDR aligns them."""

    def __init__(self, ros1: bool, with_bare_poses: bool) -> None:
        self.topics: dict[str, str] = {}
        self.states: dict[str, list[tuple[float, np.ndarray]]] = {}
        self.names: dict[str, dict[str, str]] = {}
        self._streams: dict[tuple[str, bytes, bytes], Stream] = {}
        self._ros1, self._count = ros1, 0
        self._decoders: dict[str, Callable[[str, float, bytes], None]] = {
            "nav_msgs/Odometry": self._odometry,
            "geometry_msgs/TransformStamped": self._odometry,  # laid out alike
            "geometry_msgs/PoseStamped": self._pose,
            "geometry_msgs/PoseWithCovarianceStamped": self._pose,
            "turtlesim/Pose": self._turtle,
            "turtlesim_msgs/Pose": self._turtle,
            "gazebo_msgs/ModelStates": self._models,
            FIX: self._fix,
            **dict.fromkeys(TRANSFORMS, self._transforms),
            **({BARE_POSE: self._bare_pose} if with_bare_poses else {}),
        }

    @property
    def streams(self) -> list[Stream]:
        return list(self._streams.values())

    def connect(self, topic: str, kind: str) -> Sink | None:
        topic, kind = "/" + topic.lstrip("/"), kind.replace("/msg/", "/")
        self.topics[topic] = kind
        decode = self._decoders.get(kind)
        if topic.endswith(f"/{STATE}") and kind == "sensor_msgs/PointCloud2":
            decode = self._state
        elif topic.endswith(f"/{NAMES}") and kind == "std_msgs/String":
            decode = self._names
        if decode is None:
            return None
        if self._ros1:
            return lambda logged, data: decode(topic, logged / 1e9, data)

        def take(logged: int, data: bytes) -> None:
            if data[1] != 1:
                raise InputError(f"the messages of {topic} are not in little-endian CDR")
            decode(topic, logged / 1e9, data[4:])

        return take

    def _align(self, at: int, size: int) -> int:
        return at if self._ros1 else at + -at % size

    def _text(self, data: bytes, at: int) -> tuple[bytes, int]:
        at = 4 + (at if self._ros1 else at + -at % 4)
        end = at + _COUNT.unpack_from(data, at - 4)[0]
        return data[at:end], end

    def _header(self, data: bytes, at: int = 0) -> tuple[float, bytes, int]:
        at += 4 * self._ros1  # its sequence number
        seconds, nanoseconds = _STAMP.unpack_from(data, at)
        return (seconds * 1_000_000_000 + nanoseconds) / 1e9, *self._text(data, at + 8)

    def _add(self, key: tuple[str, bytes, bytes], row: tuple[float, ...]) -> None:
        stream = self._streams.get(key)
        if stream is None:
            topic, *frames = key
            names = [name.strip(b"\0/").decode(errors="backslashreplace") for name in frames]
            stream = self._streams[key] = Stream(topic, self.topics[topic], names[0], names[1])
        stream.data.extend(row)
        self._count += 1
        if self._count > MOST_SAMPLES:
            check_size(self._count, "poses")

    def _pose(self, topic: str, logged: float, data: bytes) -> None:
        stamp, frame, at = self._header(data)
        pose = _POSE.unpack_from(data, self._align(at, 8))
        self._add((topic, frame, b""), (stamp, logged, *pose))

    def _odometry(self, topic: str, logged: float, data: bytes) -> None:
        stamp, frame, at = self._header(data)
        pose = _POSE.unpack_from(data, self._align(self._text(data, at)[1], 8))
        self._add((topic, frame, b""), (stamp, logged, *pose))

    def _transforms(self, topic: str, logged: float, data: bytes) -> None:
        at = 4
        for _ in range(_COUNT.unpack_from(data)[0]):
            stamp, frame, at = self._header(data, at)
            child, at = self._text(data, at)
            at = self._align(at, 8) + _POSE.size
            self._add(
                (topic, frame, child), (stamp, logged, *_POSE.unpack_from(data, at - _POSE.size))
            )

    def _bare_pose(self, topic: str, logged: float, data: bytes) -> None:
        self._add((topic, b"", b""), (logged, logged, *_POSE.unpack_from(data)))

    def _turtle(self, topic: str, logged: float, data: bytes) -> None:
        x, y = struct.unpack_from("<2f", data)
        self._add((topic, b"", b""), (logged, logged, x, y, 0.0, *_UNTURNED))

    def _fix(self, topic: str, logged: float, data: bytes) -> None:
        stamp, _, at = self._header(data)
        lat, lon, height = _POINT.unpack_from(data, self._align(self._align(at + 1, 2) + 2, 8))
        lon = np.nan if data[at] > 127 else lon  # a negative status: no fix
        self._add((topic, b"", b""), (stamp, logged, lon, lat, height, *_UNTURNED))

    def _models(self, topic: str, logged: float, data: bytes) -> None:
        at, names = 4, []
        for _ in range(_COUNT.unpack_from(data)[0]):
            name, at = self._text(data, at)
            names.append(name)
        at = self._align(self._align(at, 4) + 4, 8)
        for place, name in enumerate(names):
            pose = _POSE.unpack_from(data, at + place * _POSE.size)
            self._add((topic, b"", name), (logged, logged, *pose))

    def _state(self, topic: str, logged: float, data: bytes) -> None:
        stamp, _, at = self._header(data)
        at = self._align(at, 4) + 12  # past the height, the width and the number of fields
        fields = {}
        for _ in range(_COUNT.unpack_from(data, at - 4)[0]):
            name, at = self._text(data, at)
            at = self._align(at, 4)
            offset, code = struct.unpack_from("<IB", data, at)
            fields[name.rstrip(b"\0").decode()] = _FIELD_TYPES[code], offset
            at = self._align(at + 5, 4) + 4
        at = self._align(at + 1, 4)
        step, _, size = struct.unpack_from("<3I", data, at)
        wanted = ["id", "pose_x", "pose_y", "valid"]
        if not fields.keys() >= set(wanted):
            raise InputError(f"{topic} lacks the fields of a swarm's state")
        formats, offsets = zip(*(fields[name] for name in wanted), strict=True)
        row = np.dtype({"names": wanted, "formats": formats, "offsets": offsets, "itemsize": step})
        rows = np.frombuffer(data, row, size // step, at + 12)
        self._count += len(rows)
        check_size(self._count, "poses")
        self.states.setdefault(topic, []).append((stamp, rows))

    def _names(self, topic: str, logged: float, data: bytes) -> None:
        document = json.loads(self._text(data, 0)[0].rstrip(b"\0"))
        if document.get("version", STATE_VERSION) != STATE_VERSION:
            raise InputError("it was recorded by a later version of swarmlead")
        self.names.setdefault(topic.removesuffix(NAMES) + STATE, {}).update(document["names"])
