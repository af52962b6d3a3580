"""The scene as rviz markers. Each kind of thing is one marker, since a marker a robot is slow."""

from collections.abc import Iterator

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from swarmlead_ros import wire
from swarmlead_ros.scene import STALE_SECONDS, Scene, cluster_scale, shades
from swarmlead_ros.wire import Array

Colour = tuple[float, float, float, float]

_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_GREY: Colour = (0.55, 0.58, 0.62, 1.0)
_TRAIL: Colour = (0.56, 0.66, 0.79, 0.35)
_YELLOW: Colour = (1.0, 0.88, 0.3, 1.0)
_GREEN: Colour = (0.25, 0.82, 0.7, 1.0)
_ORANGE: Colour = (1.0, 0.45, 0.25, 1.0)
_LIFETIME = Duration(sec=3)  # so that a dead observer leaves no picture that looks live
_MOST_LABELS = 20
_RANKED = 5
_ARROWHEAD = np.array([0.7, -0.5 + 0.4j, -0.5 - 0.4j])
_RING = np.exp(2j * np.pi * np.arange(48) / 48)


class MarkerPainter:
    """Draws frame after frame, and deletes the markers that the last frame had and this lacks."""

    def __init__(self) -> None:
        self._drawn: set[tuple[str, int]] = set()

    def draw(self, scene: Scene, size: float) -> MarkerArray:
        """`size` is a robot's length in metres, from which lines and text take theirs."""
        layers = (_robots, _clusters, _labels, _goal, _summary) if len(scene.xy) else ()
        markers = [m for layer in layers for m in layer(scene, size) if m.points or m.text]
        before, self._drawn = self._drawn, {(marker.ns, marker.id) for marker in markers}
        markers += [Marker(ns=ns, id=at, action=Marker.DELETE) for ns, at in before - self._drawn]
        header = wire.header(scene.state.stamp)
        for marker in markers:
            marker.header, marker.lifetime = header, _LIFETIME
        return MarkerArray(markers=markers)


def _robots(scene: Scene, size: float) -> Iterator[Marker]:
    if scene.leaders.ranking:
        colours = shades(scene.leader_probabilities(), 1.0)
    else:
        probabilities = scene.cluster_probabilities()
        colours = shades(probabilities, cluster_scale(probabilities))
    colours[~scene.state.valid | (scene.age > STALE_SECONDS)] = _GREY[:3]
    turned = size * np.exp(1j * scene.state.poses[:, 2:]) * _ARROWHEAD
    robots = _marker("robots", 0, Marker.TRIANGLE_LIST, _WHITE, 1.0, 1.0)
    robots.points = _points(scene.xy[:, None] + _plane(turned))
    robots.colors = [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in colours.tolist()]
    robots.pose.position.z = size / 4
    yield robots
    trails = scene.trails()
    segments = np.stack([trails[:, :-1], trails[:, 1:]], axis=2)
    yield _lines("trails", 0, segments[np.isfinite(segments).all(axis=(2, 3))], _TRAIL, size / 12)


def _clusters(scene: Scene, size: float) -> Iterator[Marker]:
    hulls = scene.hulls()
    others = [hull.corners for hull in hulls if not hull.likeliest]
    yield _outlines("hulls", others, _GREY, size / 10)
    for hull in hulls[:_MOST_LABELS]:
        below = np.array([hull.corners[:, 0].mean(), hull.corners[:, 1].min() - 1.5 * size])
        if hull.likeliest:
            outline = hull.corners if hull.members > 1 else hull.corners + _plane(size * _RING)
            yield _outlines("likeliest", [outline], _WHITE, size / 4)
            words = f"likeliest cluster {hull.probability:.0%}"
            yield _text("likeliest", 1, below, words, _WHITE, size)
        else:
            yield _text("hulls", hull.number, below, f"{hull.probability:.0%}", _GREY, size)


def _labels(scene: Scene, size: float) -> Iterator[Marker]:
    chances = {rank.name: rank.probability for rank in scene.leaders.ranking}
    named = {name: f"{chances.get(name, 0):.0%}" for name in scene.leaders.named}
    hinted = {h.name: "hint: leads" if h.leads else "hint: does not lead" for h in scene.hints}
    kinds = (
        ("leaders", named, _YELLOW, 1.0),
        ("hints", hinted, _WHITE, 2.0),
        ("health", scene.troubles(), _ORANGE, 3.0),
    )
    for ns, notes, colour, line in kinds:
        rows = scene.rows_of(notes) if notes else []
        ring = _plane(size * (0.8 + line / 5) * _RING[::4])
        yield _outlines(ns, [scene.xy[row] + ring for row in rows], colour, size / 8)
        for number, row in enumerate(rows[:_MOST_LABELS], 1):
            name = scene.name_of(int(scene.state.ids[row]))
            above = scene.xy[row] + (0, size * (0.6 + 1.4 * line))
            yield _text(ns, number, above, f"{name} {notes[name]}", colour, size)


def _goal(scene: Scene, size: float) -> Iterator[Marker]:
    if scene.goal is not None:
        radii = (size / 2, scene.status.get("goal_radius") or size)
        yield _outlines("goal", [scene.goal + _plane(r * _RING) for r in radii], _GREEN, size / 4)
        reached = scene.status.get("percent_reached")
        words = "goal" if reached is None else f"goal: {reached:.0f}% reached"
        yield _text("goal", 1, scene.goal + np.array([0, radii[1] + size]), words, _GREEN, size)
    if arena := scene.status.get("arena"):
        corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * arena / 2
        yield _outlines("arena", [corners], _GREY, size / 4)


def _summary(scene: Scene, size: float) -> Iterator[Marker]:
    lines = [f"{rank.name} {rank.probability:.0%}" for rank in scene.leaders.ranking[:_RANKED]]
    lines = ["Who leads?", *(lines or ["cannot tell yet"])]
    if scene.status.get("armed") is False:
        lines.insert(0, "FLEET STOPPED")
    if scene.age > STALE_SECONDS:
        lines.insert(0, f"NO DATA FOR {scene.age:.0f} s")
    beside = np.array([scene.xy[:, 0].max() + 10 * size, scene.xy[:, 1].mean()])
    yield _text("ranking", 0, beside, "\n".join(lines), _WHITE, size)


def _marker(ns: str, number: int, kind: int, colour: Colour, x: float, rest: float) -> Marker:
    marker = Marker(ns=ns, id=number, type=kind)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = colour
    marker.scale.x, marker.scale.y, marker.scale.z = x, rest, rest
    return marker


def _lines(ns: str, number: int, ends: Array, colour: Colour, width: float) -> Marker:
    marker = _marker(ns, number, Marker.LINE_LIST, colour, width, 1.0)
    marker.points = _points(ends)
    return marker


def _outlines(ns: str, polygons: list[Array], colour: Colour, width: float) -> Marker:
    sides = [np.repeat(corners, 2, axis=0) for corners in polygons]
    ends = [part for side in sides for part in (side[1:], side[:1])]
    return _lines(ns, 0, np.concatenate([np.empty((0, 2)), *ends]), colour, width)


def _text(ns: str, number: int, place: Array, words: str, colour: Colour, size: float) -> Marker:
    # rviz takes scale.x as the width of a space, and draws one glyph for each byte.
    marker = _marker(ns, number, Marker.TEXT_VIEW_FACING, colour, size / 2, 1.3 * size)
    marker.text = words.encode("ascii", "replace").decode()
    marker.pose.position.x, marker.pose.position.y = place.tolist()
    marker.pose.position.z = size
    return marker


def _points(xy: Array) -> list[Point]:
    return [Point(x=x, y=y) for x, y in xy.reshape(-1, 2).tolist()]


def _plane(numbers: np.ndarray) -> Array:
    return np.stack([numbers.real, numbers.imag], axis=-1)
