"""The scene as rviz markers. Each kind of thing is one marker, since a marker a robot is slow."""

import math
from collections.abc import Iterator

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from swarmlead_ros import wire
from swarmlead_ros.scene import RANKED, STALE_SECONDS, Scene, cluster_scale, ring, shades
from swarmlead_ros.wire import Array

Colour = tuple[float, float, float, float]

_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_GREY: Colour = (0.55, 0.58, 0.62, 1.0)
_TRAIL: Colour = (0.56, 0.66, 0.79, 0.3)
_YELLOW: Colour = (1.0, 0.88, 0.3, 1.0)
_BLUE: Colour = (0.28, 0.47, 0.84, 1.0)
_GREEN: Colour = (0.25, 0.82, 0.7, 1.0)
_ORANGE: Colour = (1.0, 0.45, 0.25, 1.0)
_BACKGROUND = np.array([17, 22, 30]) / 255  # as in swarm.rviz
_LIFETIME = Duration(sec=5)  # so that a dead observer leaves no picture that looks live
_MOST_LABELS = 8
_ARROWHEAD = np.array([0.7, -0.5 + 0.4j, -0.5 - 0.4j])
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class MarkerPainter:
    """Draws frame after frame, and deletes the markers that the last frame had and this lacks."""

    def __init__(self) -> None:
        self._drawn: set[tuple[str, int]] = set()

    def draw(self, scene: Scene, size: float) -> MarkerArray:
        """`size` is a robot's length in metres."""
        drawn = _Frame(scene, size).markers() if len(scene.xy) else ()
        markers = [marker for marker in drawn if marker.points or marker.text]
        before, self._drawn = self._drawn, {(marker.ns, marker.id) for marker in markers}
        markers += [Marker(ns=ns, id=at, action=Marker.DELETE) for ns, at in before - self._drawn]
        header = wire.header(scene.state.stamp)
        for marker in markers:
            marker.header, marker.lifetime = header, _LIFETIME
        return MarkerArray(markers=markers)


class _Frame:
    def __init__(self, scene: Scene, size: float) -> None:
        self._scene, self._size = scene, size
        points = np.concatenate([scene.xy, scene.goal_area(), scene.walls()])
        low, high = points.min(axis=0), points.max(axis=0)
        # Text and its place change in steps, so that they hold still while the swarm mills.
        self._letter = 2 ** math.ceil(math.log2(max((high - low).max() / 40, size)))
        self._corner = np.ceil(high / (4 * self._letter)) * 4 * self._letter

    def markers(self) -> Iterator[Marker]:
        for layer in (self._robots, self._clusters, self._notes, self._goal, self._summary):
            yield from layer()

    def _robots(self) -> Iterator[Marker]:
        scene, size = self._scene, self._size
        # Publish Point needs something under the pointer, and a moving robot is easy to miss.
        low, high = scene.xy.min(axis=0) - 3 * size, scene.xy.max(axis=0) + 3 * size
        floor = (low + (high - low) * _SQUARE)[[0, 1, 2, 0, 2, 3]]
        yield _triangles("floor", floor, np.array([_BACKGROUND] * 2), -size / 4)
        if scene.leaders.ranking:
            colours = shades(scene.leader_probabilities(), 1.0)
        else:
            probabilities = scene.cluster_probabilities()
            colours = shades(probabilities, cluster_scale(probabilities))
        colours[~scene.state.valid | (scene.age() > STALE_SECONDS)] = _GREY[:3]
        turned = size * np.exp(1j * scene.state.poses[:, 2:]) * _ARROWHEAD
        arrows = scene.xy[:, None] + np.dstack([turned.real, turned.imag])
        yield _triangles("robots", arrows, colours, size / 4)
        trails = scene.trails()
        ends = np.stack([trails[:, :-1], trails[:, 1:]], axis=2)
        yield _lines("trails", 0, ends[np.isfinite(ends).all(axis=(2, 3))], _TRAIL, size / 10)

    def _clusters(self) -> Iterator[Marker]:
        hulls, letter = self._scene.hulls(self._size), self._letter
        yield _outlines("hulls", [h.corners for h in hulls if not h.likeliest], _GREY, letter / 16)
        yield _outlines("likeliest", [h.corners for h in hulls if h.likeliest], _WHITE, letter / 6)
        for hull in hulls[:_MOST_LABELS]:
            below = np.array([hull.corners[:, 0].mean(), hull.corners[:, 1].min() - letter])
            if hull.likeliest:
                words = f"likeliest cluster {hull.probability:.0%}"
                yield self._text("likeliest", 1, below, words, _WHITE)
            else:
                yield self._text("hulls", hull.number, below, f"{hull.probability:.0%}", _GREY)

    def _notes(self) -> Iterator[Marker]:
        """Rings round the robots that are named, hinted at or unwell, with words above them."""
        scene, letter = self._scene, self._letter
        chances = dict(scene.leaders.ranking)
        named = {name: f"{chances.get(name, 0):.0%}" for name in scene.leaders.named}
        hinted = {h.name: "hint: leads" if h.leads else "hint: does not lead" for h in scene.hints}
        kinds = (
            ("leaders", named, _YELLOW, 1.0),
            ("hints", hinted, _WHITE, 1.3),
            ("health", scene.troubles(), _ORANGE, 1.6),
        )
        taken: list[Array] = []
        for ns, notes, colour, radius in kinds:
            rows = scene.rows_of(notes) if notes else []
            circle = ring(self._size * radius, 12)
            yield _outlines(ns, [scene.xy[row] + circle for row in rows], colour, self._size / 5)
            for number, row in enumerate(rows[:_MOST_LABELS], 1):
                name = scene.name_of(int(scene.state.ids[row]))
                place = scene.xy[row] + (0, 2 * self._size + letter)
                while any((abs(place - other) < (12 * letter, letter)).all() for other in taken):
                    place[1] += letter / 4
                taken.append(place)
                yield self._text(ns, number, place, f"{name} {notes[name]}", colour)

    def _goal(self) -> Iterator[Marker]:
        scene, letter = self._scene, self._letter
        yield _outlines("arena", [scene.walls()], _GREY, letter / 6)
        if scene.goal is not None:
            area = scene.goal_area()
            yield _outlines("goal", [area, scene.goal + ring(letter / 3, 12)], _GREEN, letter / 6)
            words = f"goal: {scene.fleet.percent_reached:.0f}% reached" if scene.fleet else "goal"
            below = np.array([scene.goal[0], area[:, 1].min() - letter])
            yield self._text("goal", 1, below, words, _GREEN)

    def _summary(self) -> Iterator[Marker]:
        scene = self._scene
        lines = [f"{rank.name} {rank.probability:.0%}" for rank in scene.leaders.ranking[:RANKED]]
        lines = ["Who leads?", *(lines or ["cannot tell yet", "(colours are by cluster)"])]
        if scene.fleet and not scene.fleet.armed:
            lines.insert(0, "FLEET STOPPED")
        if scene.age() > STALE_SECONDS:
            lines.insert(0, f"NO NEW DATA FOR {scene.age():.0f} s")
        centre = self._corner + self._letter * np.array([10, -4])
        yield self._text("ranking", 0, centre, "\n".join(lines), _WHITE)
        yield from self._history(centre - self._letter * np.array([6, 11]))

    def _history(self, corner: Array) -> Iterator[Marker]:
        """The probabilities over time, from 0 to 1, of the top robots and the likeliest cluster."""
        scene, letter = self._scene, self._letter
        moments = list(scene.history)[:: -(len(scene.history) // 60 + 1)][::-1]
        box, along = letter * np.array([12, 6]), np.linspace(0, 1, len(moments))
        yield _outlines("history", [corner + box * _SQUARE], _GREY, letter / 16)
        curves = [([moment.likeliest_cluster for moment in moments], _WHITE)]
        for name, _ in scene.leaders.ranking[:RANKED]:
            colour = _YELLOW if name in scene.leaders.named else _BLUE
            curves.append(([moment.leaders.get(name, 0.0) for moment in moments], colour))
        for number, (chances, colour) in enumerate(curves, 1):
            points = corner + box * np.column_stack([along, chances])
            yield _lines("history", number, np.repeat(points, 2, axis=0)[1:-1], colour, letter / 8)

    def _text(self, ns: str, number: int, place: Array, words: str, colour: Colour) -> Marker:
        # rviz takes scale.x as the width of a space, and draws one glyph for each byte.
        marker = _marker(ns, number, Marker.TEXT_VIEW_FACING, colour, self._letter / 3)
        marker.scale.z = float(self._letter)
        marker.text = words.encode("ascii", "replace").decode()
        marker.pose.position.x, marker.pose.position.y = place.tolist()
        marker.pose.position.z = self._size
        return marker


def _marker(ns: str, number: int, kind: int, colour: Colour, width: float) -> Marker:
    marker = Marker(ns=ns, id=number, type=kind)
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = colour
    marker.scale.x, marker.scale.y, marker.scale.z = width, 1.0, 1.0
    return marker


def _triangles(ns: str, corners: Array, colours: Array, height: float) -> Marker:
    marker = _marker(ns, 0, Marker.TRIANGLE_LIST, _WHITE, 1.0)
    marker.points, marker.pose.position.z = _points(corners), height
    marker.colors = [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in colours.tolist()]
    return marker


def _lines(ns: str, number: int, ends: Array, colour: Colour, width: float) -> Marker:
    marker = _marker(ns, number, Marker.LINE_LIST, colour, width)
    marker.points = _points(ends)
    return marker


def _outlines(ns: str, polygons: list[Array], colour: Colour, width: float) -> Marker:
    sides = [np.repeat(corners, 2, axis=0) for corners in polygons]
    ends = [part for side in sides for part in (side[1:], side[:1])]
    return _lines(ns, 0, np.concatenate([np.empty((0, 2)), *ends]), colour, width)


def _points(xy: Array) -> list[Point]:
    return [Point(x=x, y=y) for x, y in xy.reshape(-1, 2).tolist()]
