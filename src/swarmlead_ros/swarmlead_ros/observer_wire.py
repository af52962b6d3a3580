"""The topics of the observer and the browser view, with their codecs."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from numpy.typing import NDArray
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from swarmlead.errors import InputError
from swarmlead.observe.hints import RELIABILITY
from swarmlead.settings import build
from swarmlead_ros import wire

CLUSTER_ROW = np.dtype(
    [("id", "<u4")]
    + [(name, "<f4") for name in ("x", "y", "z", "probability")]
    + [("cluster", "<i4"), ("likeliest", "u1")]
)


class ClusterCloud(NamedTuple):
    """The cluster observer's belief, a `CLUSTER_ROW` a robot. A lone robot has cluster -1."""

    stamp: int
    rows: NDArray[Any]


@dataclass(frozen=True)
class Mark:
    """An operator's hint on one robot. `leads=None` takes it back."""

    name: Any  # text, but `build` would trim the spaces that a recording's names may have
    leads: bool | None
    reliability: float = RELIABILITY

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", str(self.name))


@dataclass(frozen=True)
class Fleet:
    """The part of the bridge's status that is shown."""

    armed: bool
    outcome: str | None
    percent_reached: float
    closest_approach: float | None
    goal_radius: float
    arena: tuple[float, float] | None
    unhealthy: dict[str, str]
    refusal: str | None = None


class Rank(NamedTuple):
    name: str
    probability: float


class Leaders(NamedTuple):
    """The namer's verdict on the frames up to `stamp`. If nobody is ranked, `reason` says why."""

    stamp: int
    ranking: tuple[Rank, ...] = ()
    named: tuple[str, ...] = ()
    reason: str = ""


def _encode_leaders(leaders: Leaders) -> String:
    ranking = [{"id": name, "probability": chance} for name, chance in leaders.ranking]
    verdict = {"ranking": ranking, "leaders": leaders.named, "reason": leaders.reason}
    return wire.encode_json({"stamp": leaders.stamp, **verdict})


def _decode_leaders(message: String) -> Leaders:
    verdict = wire.decode_json(message)
    try:
        ranking = tuple(Rank(str(r["id"]), float(r["probability"])) for r in verdict["ranking"])
        named, reason = tuple(map(str, verdict["leaders"])), str(verdict.get("reason", ""))
        if all(0 <= rank.probability <= 1 for rank in ranking):
            return Leaders(int(verdict["stamp"]), ranking, named, reason)
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise InputError("it lacks a stamp, a ranking of ids with probabilities, or the leaders")


def _decode_clusters(cloud: PointCloud2) -> ClusterCloud:
    clusters = ClusterCloud(*wire.decode_cloud(cloud, CLUSTER_ROW))
    if not np.isfinite(clusters.rows["probability"]).all():
        raise InputError("a probability is not finite")
    return clusters


def _decode_fleet(message: String) -> Fleet:
    status, shown = wire.decode_json(message), Fleet.__annotations__
    return build(Fleet, {key: value for key, value in status.items() if key in shown})


def _decode_point(message: PointStamped) -> wire.Array:
    if message.header.frame_id not in ("", wire.FRAME):
        raise InputError(f"its frame is '{message.header.frame_id}', but must be '{wire.FRAME}'")
    return np.array([message.point.x, message.point.y])


CLUSTERS: wire.Topic[ClusterCloud] = wire.Topic(
    "observer/clusters",
    PointCloud2,
    wire.NEWEST,
    lambda cloud: wire.encode_cloud(*cloud),
    _decode_clusters,
)
LIKELIEST = wire.json_topic("observer/likeliest")
LEADERS = wire.Topic("observer/leaders", String, wire.LATCHED, _encode_leaders, _decode_leaders)
HINTS: wire.Topic[tuple[Mark, ...]] = wire.Topic(
    "observer/hints",
    String,
    wire.LATCHED,
    lambda marks: wire.encode_json({"hints": [dataclasses.asdict(mark) for mark in marks]}),
    lambda message: build(tuple[Mark, ...], wire.decode_json(message).get("hints"), "hints"),
)
HINT: wire.Topic[Mark] = wire.Topic(
    "observer/hint",
    String,
    wire.QUEUED,
    lambda mark: wire.encode_json(dataclasses.asdict(mark)),
    lambda message: build(Mark, wire.decode_json(message)),
)
CLICKED_POINT: wire.Topic[wire.Array] = wire.Topic(
    "clicked_point",
    PointStamped,
    wire.QUEUED,
    lambda xy: PointStamped(header=wire.header(0), point=Point(x=float(xy[0]), y=float(xy[1]))),
    _decode_point,
)
FLEET: wire.Topic[Fleet] = wire.Topic(
    wire.STATUS.name,
    String,
    wire.LATCHED,
    lambda fleet: wire.encode_json(dataclasses.asdict(fleet)),
    _decode_fleet,
)
MARKERS = "observer/markers"
ADDRESS = wire.json_topic("view/address")
