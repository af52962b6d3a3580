"""The graph's topics: their names, message types, QoS and codecs.

Names are relative, stamps are integer nanoseconds, and everything is SI in the frame `map`.
A decoder raises `InputError` for a message that it cannot use.
"""

import array
import functools
import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped
from numpy.typing import ArrayLike, NDArray
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header, String

from swarmlead.errors import InputError

FRAME = "map"
VERSION = 1
SECOND = 1_000_000_000
STOP, ARM, ANCHOR = "fleet/stop", "fleet/arm", "fleet/anchor"

NEWEST = QoSProfile(depth=1)
QUEUED = QoSProfile(depth=128)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A late joiner is sent each publisher's last message at once; a bad one must not oust the good.
LATCHED_READER = QoSProfile(depth=4, durability=DurabilityPolicy.TRANSIENT_LOCAL)

Array = NDArray[np.float64]
T = TypeVar("T")


@dataclass(frozen=True)
class Topic(Generic[T]):
    name: str
    message: Any
    qos: QoSProfile
    encode: Callable[[T], Any]
    decode: Callable[[Any], T]


class State(NamedTuple):
    """One tick. A row that is not valid holds the robot's last good pose, or NaN."""

    stamp: int
    ids: NDArray[np.uint32]
    poses: Array  # x, y, heading
    valid: NDArray[np.bool_]


class Commands(NamedTuple):
    """The answer to the state of the same stamp, for some or all of its robots."""

    stamp: int
    ids: NDArray[np.uint32]
    velocities: Array  # v, omega


class Receipt(NamedTuple):
    """Tells a simulator in lockstep how far a listener has read."""

    stamp: int
    listener: str


def to_time(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def from_time(time: Time) -> int:
    return time.sec * SECOND + time.nanosec


def header(stamp: int, frame: str = FRAME) -> Header:
    return Header(stamp=to_time(stamp), frame_id=frame)


def write_pose(pose: Pose, x: float, y: float, heading: float) -> None:
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)


def read_pose(pose: Pose) -> tuple[float, float, float]:
    q = pose.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return pose.position.x, pose.position.y, heading


# The place of each type is its PointField code.
_FIELD_TYPES = ("", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<f4", "<f8")


@functools.cache
def _fields(row: np.dtype) -> list[PointField]:
    return [
        PointField(name=name, offset=offset, datatype=_FIELD_TYPES.index(kind.str), count=1)
        for name, (kind, offset, *_) in (row.fields or {}).items()
    ]


def encode_cloud(stamp: int, rows: NDArray[Any]) -> PointCloud2:
    """A structured array as a point cloud with the same fields."""
    cloud = PointCloud2(header=header(stamp), height=1, width=len(rows), fields=_fields(rows.dtype))
    cloud.point_step, cloud.row_step = rows.itemsize, rows.nbytes
    cloud.data = array.array("B", rows.tobytes())
    return cloud


def decode_cloud(cloud: PointCloud2, row: np.dtype) -> tuple[int, NDArray[Any]]:
    """The stamp and rows of a cloud that `encode_cloud` made from rows of this type."""
    if cloud.data and (cloud.fields != _fields(row) or cloud.point_step != row.itemsize):
        raise InputError(f"its fields are not {', '.join(row.names or ())}")
    if len(cloud.data) != cloud.width * cloud.height * row.itemsize:
        raise InputError("its size does not match its data")
    return from_time(cloud.header.stamp), np.frombuffer(cloud.data, row)


# rviz draws the float32 x, y and z; the float64 pose keeps a run equal to the batch kernel's.
STATE_ROW = np.dtype(
    [("id", "<u4")]
    + [(name, "<f4") for name in ("x", "y", "z")]
    + [(name, "<f8") for name in ("pose_x", "pose_y", "heading")]
    + [("valid", "u1")]
)
COMMAND_ROW = np.dtype([("id", "<u4"), ("v", "<f8"), ("omega", "<f8")])


def encode_state(state: State) -> PointCloud2:
    rows = np.zeros(len(state.ids), STATE_ROW)
    rows["id"], rows["valid"] = state.ids, state.valid
    rows["pose_x"], rows["pose_y"], rows["heading"] = state.poses.T
    rows["x"], rows["y"] = rows["pose_x"], rows["pose_y"]
    return encode_cloud(state.stamp, rows)


def decode_state(cloud: PointCloud2) -> State:
    """A row with a pose that is not finite comes back as not valid."""
    stamp, rows = decode_cloud(cloud, STATE_ROW)
    poses = np.array((rows["pose_x"], rows["pose_y"], rows["heading"])).T.copy()
    return State(stamp, rows["id"].copy(), poses, (rows["valid"] != 0) & np.isfinite(poses).all(1))


def encode_commands(commands: Commands) -> PointCloud2:
    rows = np.empty(len(commands.ids), COMMAND_ROW)
    rows["id"] = commands.ids
    rows["v"], rows["omega"] = commands.velocities.T
    return encode_cloud(commands.stamp, rows)


def decode_commands(cloud: PointCloud2) -> Commands:
    """A command that is not finite comes back as "stand still"."""
    stamp, rows = decode_cloud(cloud, COMMAND_ROW)
    velocities = np.array((rows["v"], rows["omega"])).T.copy()
    velocities[~np.isfinite(velocities).all(1)] = 0
    return Commands(stamp, rows["id"].copy(), velocities)


def encode_goal(goal: ArrayLike) -> PoseStamped:
    message = PoseStamped(header=header(0))
    x, y = np.asarray(goal, float)
    write_pose(message.pose, x, y, 0.0)
    return message


def decode_goal(message: PoseStamped) -> Array:
    goal = np.array([message.pose.position.x, message.pose.position.y])
    if message.header.frame_id not in ("", FRAME):
        raise InputError(f"its frame is '{message.header.frame_id}', but must be '{FRAME}'")
    if not np.isfinite(goal).all():
        raise InputError("its position is not finite")
    return goal


def encode_json(document: Mapping[str, Any]) -> String:
    return String(data=json.dumps({"version": VERSION, **document}))


def decode_json(message: String) -> dict[str, Any]:
    try:
        document = json.loads(message.data)
    except (ValueError, RecursionError):
        raise InputError("it is not JSON") from None
    if not isinstance(document, dict) or document.pop("version", VERSION) != VERSION:
        raise InputError(f"it is not a JSON object of version {VERSION}")
    return document


def encode_names(names: Mapping[int, str]) -> String:
    return encode_json({"names": {str(int(robot)): name for robot, name in names.items()}})


def decode_names(message: String) -> dict[int, str]:
    names = decode_json(message).get("names")
    if not isinstance(names, dict) or not all(map(_is_id, names)):
        raise InputError("it does not map ids to names")
    return {int(robot): str(name) for robot, name in names.items()}


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) <= 10 and int(text) < 2**32


def ids_of(names: Mapping[int, str], wanted: Iterable[str]) -> NDArray[np.uint32]:
    """The ids of those robots in `wanted` that have one."""
    chosen = set(wanted)
    return np.array([robot for robot, name in names.items() if name in chosen], np.uint32)


def json_topic(name: str, qos: QoSProfile = LATCHED) -> Topic[dict[str, Any]]:
    return Topic(name, String, qos, encode_json, decode_json)


STATE = Topic("swarm/state", PointCloud2, QUEUED, encode_state, decode_state)
COMMANDS = Topic("swarm/commands", PointCloud2, QUEUED, encode_commands, decode_commands)
NAMES: Topic[dict[int, str]] = Topic("swarm/names", String, LATCHED, encode_names, decode_names)
GOAL_POSE: Topic[Array] = Topic("goal_pose", PoseStamped, NEWEST, encode_goal, decode_goal)
GOAL: Topic[Array] = Topic("swarm/goal", PoseStamped, LATCHED, encode_goal, decode_goal)
STATUS = json_topic("swarm/status")

SIM_STATE = Topic("sim/state", PointCloud2, NEWEST, encode_state, decode_state)
SIM_COMMANDS = Topic("sim/commands", PointCloud2, NEWEST, encode_commands, decode_commands)
SIM_LEADERS = Topic("sim/leaders", PointCloud2, NEWEST, encode_state, decode_state)
TRUTH = json_topic("sim/truth")
RECEIPTS: Topic[Receipt] = Topic(
    "sim/receipts",
    Header,
    QUEUED,
    lambda receipt: header(*receipt),
    lambda message: Receipt(from_time(message.stamp), message.frame_id),
)
CLOCK: Topic[int] = Topic(
    "clock",
    Clock,
    NEWEST,
    lambda stamp: Clock(clock=to_time(stamp)),
    lambda message: from_time(message.clock),
)
