"""Which of a bag's topics are the robots, and what each robot is called."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from swarmlead.recordings.bags.messages import FIX, TRANSFORMS, Stream
from swarmlead.recordings.bags.transforms import Trees, carry, is_static, moved, stamps_of

_USUAL_WORDS = re.compile(
    r"(?i)(?<![a-z])(odom|odometry|poses?|stamped|states?|ground|truth|groundtruth|gt|base|"
    r"filtered|local|global|position|amcl|ekf|vrpn|client|node|mocap|vicon|optitrack|qualisys|"
    r"model|gazebo|mavros|controller|diff|drive|wheel|gps|gnss|fix|navsat|raw)(?![a-z])"
)
_WISH = re.compile(r"(?i)goal|initialpose|setpoint|desired|reference|waypoint|/cmd|/command")
_TRUTH = re.compile(r"(?i)truth|vicon|vrpn|mocap|optitrack|qualisys|model_states")
_SAME_SPOT = 0.05  # metres; nearer than two robots can stand


class Track(NamedTuple):
    name: str  # '' if the bag gives none
    topic: str
    frame: str
    times: np.ndarray
    logged: np.ndarray
    points: np.ndarray


class Choice(NamedTuple):
    """One way to read the bag's robots."""

    label: str
    tracks: list[Track]
    geographic: bool = False

    @property
    def frames(self) -> list[str]:
        return sorted({track.frame for track in self.tracks})

    @property
    def each_from_own_start(self) -> bool:
        """Whether these are odometries that begin at one spot, so that distances mean nothing."""
        firsts = {t.name: t.points[0, :2] for t in reversed(self.tracks) if "odom" in t.frame}
        return len(firsts) > 1 and bool(np.ptp(list(firsts.values()), axis=0).max() < _SAME_SPOT)

    @property
    def merit(self) -> tuple[float, ...]:
        return (
            not self.each_from_own_start,
            len({track.name for track in self.tracks}),
            bool(_TRUTH.search(self.label)),
            len(self.frames) == 1 and "odom" not in self.frames[0],
            self.geographic and len(self.tracks) > 1,
            not self.geographic,
            self.label != "TF",
            sum(len(track.times) for track in self.tracks),
        )


def choices(streams: Sequence[Stream], wanted: Callable[[str], bool] | None) -> list[Choice]:
    """Every way to read the topics that are `wanted`, or else all but goals. The best first."""
    trees = Trees(stream for stream in streams if stream.kind in TRANSFORMS)
    allowed = wanted or (lambda topic: not _WISH.search(topic))
    poses = [s for s in streams if s.kind not in TRANSFORMS and allowed(s.topic)]
    found = [_from_transforms(trees, wanted), _from_models([s for s in poses if s.child])]
    for geographic in (False, True):
        by_topic = defaultdict(list)
        for stream in poses:
            if (stream.kind == FIX) == geographic and not stream.child:
                by_topic[stream.topic].append(stream)
        for label, names in _families(sorted(by_topic)):
            members = [
                (name, stream) for topic, name in names.items() for stream in by_topic[topic]
            ]
            found.append(Choice(label, _in_one_frame(members, trees), geographic))
    return sorted((c for c in found if c.tracks), key=lambda choice: choice.merit, reverse=True)


def _name_in(segment: str) -> str:
    """'robot1' for 'robot1' and 'robot1_odom', but '' for 'odom'."""
    rest = _USUAL_WORDS.sub("", segment)
    return segment if rest == segment else rest.strip("_") * any(map(str.isdigit, rest))


def _families(topics: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Topics that differ in a name only, as a pattern and each topic's robot."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for topic in topics:
        segments = topic.split("/")
        names = {name: segment for segment in segments if (name := _name_in(segment))}
        for name, segment in names.items():
            starred = segment.replace(name, "*") if name in segment else "*"
            families["/".join(starred if s == segment else s for s in segments)][topic] = name
        if not names:
            families[topic][topic] = ""
    for pattern, members in families.items():
        # A robot of another make may have its pose under another name in the same place.
        home, star, _ = pattern.partition("/*/")
        labels, whole = [pattern], dict(members)
        for other, its_members in families.items() if star else ():
            strangers = {t: name for t, name in its_members.items() if name not in whole.values()}
            if (
                other.startswith(f"{home}/*/")
                and strangers
                and not _name_in(other.rpartition("/")[2])
            ):
                labels.append(other)
                whole |= strangers
        yield " and ".join(labels) if len(whole) > 1 else next(iter(whole)), whole


def _in_one_frame(members: Sequence[tuple[str, Stream]], trees: Trees) -> list[Track]:
    """Poses stay as written if they share a frame, and else follow TF as far as it goes."""
    homes = [(trees.namespace_for(stream.topic), stream.frame) for _, stream in members]
    tracks = []
    for (name, stream), home in zip(members, homes, strict=True):
        chain = trees.chain(*home) if len(set(homes)) > 1 else []
        rows = stream.rows
        frame, times = chain[-1].frame if chain else stream.frame, stamps_of(rows)
        tracks.append(
            Track(name, stream.topic, frame, times, rows[:, 1], carry(rows[:, 2:5], times, chain))
        )
    return tracks


def _from_transforms(trees: Trees, wanted: Callable[[str], bool] | None) -> Choice:
    tracks = []
    for name, chain in trees.bodies():
        pace = next(edge for edge in chain if not is_static(edge))
        if wanted is None or wanted(pace.topic):
            times, place = stamps_of(pace.rows), chain.index(pace)
            points = carry(np.zeros((len(times), 3)), times, chain[:place])
            points = carry(moved(points, pace.rows[:, 2:]), times, chain[place + 1 :])
            tracks.append(Track(name, pace.topic, chain[-1].frame, times, pace.rows[:, 1], points))
    return Choice("TF", tracks)


def _from_models(streams: Sequence[Stream]) -> Choice:
    """Gazebo lists the floor and the walls too, but they do not move at all."""
    moving = [stream for stream in streams if np.ptp(stream.rows[:, 2:4], axis=0).any()]
    tracks = [
        Track(s.child, s.topic, "", s.rows[:, 0], s.rows[:, 1], s.rows[:, 2:5]) for s in moving
    ]
    return Choice(streams[0].topic if streams else "", tracks)
