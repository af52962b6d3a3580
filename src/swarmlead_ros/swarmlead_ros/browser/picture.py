"""The scene as the columns of the page's map and chart."""

from typing import Any

import numpy as np

from swarmlead_ros.scene import Moment, Scene, cluster_scale
from swarmlead_ros.wire import Array

Layer = dict[str, Any]
Layers = dict[str, Layer]

# From Okabe and Ito's palette, which the colour-blind can tell apart.
LINE_COLOURS = ("#f0e442", "#56b4e9", "#e69f00", "#cc79a7", "#2fc79c")
_GAP = np.full((1, 2), np.nan)
_LABELLED_HULLS = 8
_MARGIN = 0.17


class Camera:
    """Keeps all in view. It holds still until it must move, and then glides."""

    def __init__(self) -> None:
        self._box = self._target = np.full((2, 2), np.nan)

    def follow(self, points: Array) -> Array:
        """The lower left and upper right corner of what to show."""
        low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
        if not np.isfinite(low).all():
            return np.array([(-1.0, -1.0), (1.0, 1.0)])
        span = (high - low).max() or 1.0
        slack = np.array([low - self._target[0], self._target[1] - high]) / span
        if not (slack.min() > 0.07 and slack.max() < 0.45):
            self._target = np.array([low - _MARGIN * span, high + _MARGIN * span])
        way = self._target - self._box
        self._box = self._box + way / 4 if span / 500 < abs(way).max() < span else self._target
        return self._box


class Painter:
    """Draws frame after frame. A layer that has not changed is the same object as before."""

    def __init__(self) -> None:
        self.line_colours: dict[str, str] = {}  # of the robots in the chart, by name
        self._wide, self._close = Camera(), Camera()
        self._charted: Moment | None = None
        self._chart: Layers = {}

    def draw(self, scene: Scene) -> Layers:
        if scene.history and scene.history[-1] is not self._charted:
            self._charted, self._chart = scene.history[-1], self._draw_chart(scene)
        return self._draw_map(scene) | self._chart

    def _draw_map(self, scene: Scene) -> Layers:
        goal, arena = scene.goal_area(), scene.walls()
        box = self._close.follow(scene.xy)
        hulls = scene.hulls(margin=(box[1] - box[0]).max() / 40)
        labelled = [hull for hull in hulls[:_LABELLED_HULLS] if hull.probability >= 0.01]
        bottoms = [hull.corners[hull.corners[:, 1].argmin()] for hull in labelled]
        words = [f"{'likeliest cluster ' * h.likeliest}{h.probability:.0%}" for h in labelled]
        trails = scene.trails()
        gaps = np.broadcast_to(_GAP, (len(trails), 1, 2))
        return {
            "overview_box": _columns(self._wide.follow(np.concatenate([scene.xy, goal, arena]))),
            "close_up_box": _columns(box),
            "arena": _columns(arena),
            "goal_area": _columns(goal),
            "goal": _columns([] if scene.goal is None else scene.goal),
            "hulls": _outlines([hull.corners for hull in hulls if not hull.likeliest]),
            "likeliest": _outlines([hull.corners for hull in hulls if hull.likeliest]),
            "hull_labels": _columns(bottoms) | {"text": words},
            "trails": _columns(np.concatenate([trails, gaps], axis=1)),
            "robots": _robots(scene),
        }

    def _draw_chart(self, scene: Scene) -> Layers:
        names = [rank.name for rank in scene.leaders.ranking[: len(LINE_COLOURS)]]
        kept = {name: colour for name, colour in self.line_colours.items() if name in names}
        free = (colour for colour in LINE_COLOURS if colour not in kept.values())
        self.line_colours = {name: kept.get(name) or next(free) for name in names}
        names.reverse()  # the likeliest is drawn last, on top
        seconds = np.array([moment.seconds for moment in scene.history])
        chances = [[moment.leaders.get(name, 0) for moment in scene.history] for name in names]
        cluster = np.array([moment.likeliest_cluster for moment in scene.history])
        return {
            "chances": {
                "x": [seconds] * len(names),
                "y": list(np.array(chances, np.float32)),
                "colour": [self.line_colours[name] for name in names],
            },
            "route": _columns([moment.centre for moment in scene.history]),
            "cluster_chance": {"x": seconds, "y": cluster},
        }


def _robots(scene: Scene) -> Layer:
    """`leader` and `cluster` run from 0 to 1 along the colours. A lost robot has NaN."""
    in_cluster = scene.cluster_probabilities()
    shades = {
        "leader": scene.leader_probabilities(),
        "cluster": in_cluster / cluster_scale(in_cluster),
    }
    return {
        **_columns(scene.xy),
        **{key: np.where(scene.state.valid, shade, np.nan) for key, shade in shades.items()},
        "id": scene.state.ids,
        "heading": scene.state.poses[:, 2].astype(np.float32),
    }


def _outlines(polygons: list[Array]) -> Layer:
    return _columns(np.concatenate([_GAP, *(p for corners in polygons for p in (corners, _GAP))]))


def _columns(points: Any) -> Layer:
    x, y = np.reshape(points, (-1, 2)).T.astype(float, order="C")
    return {"x": x, "y": y}
