"""A bag's TF trees: which frames are robots, and where a point is in the root frame."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from swarmlead.recordings.bags.messages import Stream

_BODY = re.compile(r"(?:(.*?)[/_:]+)?(base_link|base_footprint|base|chassis|body)(?:[_/]?(\d+))?")
_NO_BODY = re.compile(r"(^|[/_])(odom|map|world|earth|utm|goal|target)([/_\d]|$)")


def namespace_of(topic: str) -> str:
    return topic.rpartition("/")[0]


def is_static(stream: Stream) -> bool:
    return stream.topic.endswith("tf_static")


class Trees:
    """Each namespace with a tf topic has a tree, which goes on in the global one."""

    def __init__(self, streams: Iterable[Stream]) -> None:
        by_length = sorted(streams, key=lambda stream: len(stream.data))
        self._edges = {(namespace_of(s.topic), s.child): s for s in by_length}  # the usual parent
        self.namespaces = {namespace for namespace, _ in self._edges}

    def namespace_for(self, topic: str) -> str:
        return max((n for n in self.namespaces if topic.startswith(f"{n}/")), key=len, default="")

    def chain(self, namespace: str, frame: str) -> list[Stream]:
        """The transforms from a frame up to its root."""
        edges: list[Stream] = []
        while edge := self._edges.get((namespace, frame)) or self._edges.get(("", frame)):
            if edge in edges:
                break
            edges.append(edge)
            frame = edge.frame
        return edges

    def bodies(self) -> Iterator[tuple[str, list[Stream]]]:
        """Each robot's name ('' if it has none) and its frame's chain."""
        chains = {key: self.chain(*key) for key in self._edges}
        moving = {key: c for key, c in chains.items() if not all(map(is_static, c))}
        bases = {key: found for key in moving if (found := _BODY.fullmatch(key[1]))}
        taken: set[Stream] = set()  # the transforms that lead to a robot
        for key in sorted(bases, key=lambda key: len(moving[key])):
            if not any(edge in taken and _BODY.fullmatch(edge.child) for edge in moving[key]):
                prefix, _, number = bases[key].groups()
                name = key[1] if prefix and number else prefix or number or key[0].strip("/")
                taken.update(moving[key])
                yield name.removesuffix("_tf"), moving[key]
        for (namespace, frame), chain in moving.items():  # such as a mocap system's bodies
            free = all(is_static(edge) or _NO_BODY.search(edge.child) for edge in chain[1:])
            on_robot = any(
                _BODY.fullmatch(name) for edge in chain for name in (edge.frame, edge.child)
            )
            if free and not (
                on_robot or is_static(chain[0]) or chain[0] in taken or _NO_BODY.search(frame)
            ):
                yield f"{namespace}/{frame}".strip("/"), chain


def carry(points: np.ndarray, times: np.ndarray, chain: Iterable[Stream]) -> np.ndarray:
    """Points in the chain's first frame, as its root frame has them at these times."""
    for edge in chain:
        rows = edge.rows[-1:] if is_static(edge) else edge.rows
        stamps = stamps_of(rows)
        order = np.argsort(stamps, kind="stable")
        stamps, poses = stamps[order], rows[order, 2:]
        flips = np.cumprod(np.where((poses[1:, 3:] * poses[:-1, 3:]).sum(axis=1) < 0, -1, 1))
        poses[1:, 3:] *= flips[:, None]  # q and -q are the same turn, but their mean is none
        now = np.column_stack([np.interp(times, stamps, column) for column in poses.T])
        points = moved(points, now)
    return points


def moved(points: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Each point turned and shifted by its own row of translation and quaternion."""
    turn = poses[:, 3:] / np.maximum(np.linalg.norm(poses[:, 3:], axis=1, keepdims=True), 1e-12)
    twice = 2 * np.cross(turn[:, :3], points)
    return poses[:, :3] + points + turn[:, 3:] * twice + np.cross(turn[:, :3], twice)


def stamps_of(rows: np.ndarray) -> np.ndarray:
    """The headers' stamps or, if the publisher did not fill them in, the times of recording."""
    stuck = rows[0, 0] == rows[-1, 0] and (len(rows) > 2 and rows[0, 1] != rows[-1, 1])
    return rows[:, 1] if stuck else rows[:, 0]
