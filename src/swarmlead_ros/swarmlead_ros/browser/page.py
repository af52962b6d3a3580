"""The page's Bokeh models. `page.js` fills their data sources from each picture."""

import math
from pathlib import Path
from typing import Any

from bokeh import events
from bokeh.core import properties
from bokeh.document import Document
from bokeh.model import DataModel
from bokeh.models import (
    BasicTicker,
    ColumnDataSource,
    CustomJS,
    DataRange1d,
    FixedTicker,
    LinearColorMapper,
    NumeralTickFormatter,
    PanTool,
    Range1d,
    WheelZoomTool,
)
from bokeh.palettes import interp_palette
from bokeh.plotting import figure
from bokeh.transform import transform

from swarmlead.observe.hints import RELIABILITY
from swarmlead_ros.scene import RAMP

_INK, _MUTED, _GRID, _NIGHT = "#e8edf4", "#9aa7b8", "#222b38", "#11161e"
_GOAL, _TRUTH, _TROUBLE = "#3fd1b2", "#f29ad0", "#ff8a5c"
_FONT = "system-ui, sans-serif"
_HULL_LABEL_DROP = 11  # pixels
_FILES = Path(__file__).parent
_FORWARD = "dispatchEvent(new CustomEvent(`${plot}:${cb_obj.event_name}`, {detail: cb_obj}))"


class Link(DataModel):
    """All that passes between the node and a page."""

    picture = properties.Any()
    drawn = properties.Int(-1)  # the number of the last picture on screen; 0 once the page is up
    order = properties.String("")


class _Sources(dict[str, ColumnDataSource]):
    def __call__(self, name: str, *columns: str) -> dict[str, Any]:
        """The `source` argument of a glyph. Its data live in the browser alone."""
        if name not in self:
            data: dict[str, Any] = {column: [] for column in ("x", "y", *columns)}
            self[name] = ColumnDataSource(data, name=name, syncable=False)
        return {"source": self[name]}


def build_page(document: Document) -> Link:
    link, sources = Link(name="link"), _Sources()
    plots = {
        "close_up": _close_up(sources),
        "overview": _overview(sources),
        "chart": _chart(sources),
    }
    plots["chart"].tags = [link]  # Bokeh keeps in step only what a root refers to
    for plot in plots.values():
        document.add_root(plot)
    document.title = "swarmlead"
    document.config.update(reconnect_session=False, notify_connection_status=False)
    document.template = _read("page.html")
    document.template_variables.update(
        style=_read("page.css"), ramp=", ".join(RAMP), reliability=RELIABILITY
    )
    arguments = {"link": link, "sources": dict(sources), "hull_drop": _HULL_LABEL_DROP, **plots}
    document.js_on_event(events.DocumentReady, CustomJS(args=arguments, code=_read("page.js")))
    return link


def _plane(name: str, sources: _Sources) -> figure:
    """The floor, with its walls and goal. It shows the source `NAME_box` until the user zooms."""
    plane = _figure(name, match_aspect=True, min_border_left=36, min_border_bottom=22)
    zoom = WheelZoomTool(zoom_on_axis=False)
    plane.add_tools(PanTool(), zoom)
    plane.toolbar.active_scroll = zoom
    for event in (events.Tap, events.MouseMove, events.MouseLeave):
        plane.js_on_event(event, CustomJS(args={"plot": name}, code=_FORWARD))
    plane.axis.formatter = NumeralTickFormatter(format="0.[000]")
    box = plane.scatter(alpha=0, **sources(f"{name}_box"))
    box.data_source.data = {"x": [-1, 1], "y": [-1, 1]}
    plane.x_range, plane.y_range = (
        DataRange1d(renderers=[box], range_padding=0, syncable=False) for _ in "xy"
    )
    plane.patch(fill_color=None, line_color=_MUTED, line_width=3, **sources("arena"))
    plane.patch(color=_GOAL, fill_alpha=0.07, line_width=1.5, **sources("goal_area"))
    plane.scatter(marker="star", size=20, color=_GOAL, **sources("goal"))
    return plane


def _overview(sources: _Sources) -> figure:
    plane = _plane("overview", sources)
    plane.line(color=_MUTED, alpha=0.6, line_width=2, **sources("route"))
    plane.scatter(size=5, line_color=None, fill_color=_shades(), **sources("robots"))
    plane.scatter(size=8, line_color=None, fill_color=RAMP[-1], **sources("named"))
    return plane


def _close_up(sources: _Sources) -> figure:
    plane = _plane("close_up", sources)
    plane.patch(color=_MUTED, fill_alpha=0.06, line_alpha=0.5, **sources("hulls"))
    plane.patch(color=_INK, fill_alpha=0.03, line_width=2, **sources("likeliest"))
    plane.line(color=RAMP[1], alpha=0.2, **sources("trails"))
    arrow = ("nose_x", "nose_y", "length", "left", "right")
    plane.wedge(*arrow, fill_color=_shades(), line_color=None, **sources("robots", *arrow, "shade"))
    outline: dict[str, Any] = {"fill_color": None, "line_width": 2}
    plane.scatter(size=32, line_color=RAMP[-1], **outline, **sources("named"))
    plane.scatter(size=25, line_color=_INK, **outline, **sources("picked"))
    diamond = {"marker": "square", "angle": math.pi / 4, "size": 36}
    plane.scatter(line_color=_TRUTH, **diamond, **outline, **sources("truth"))
    plane.scatter(marker="x", size=26, line_color=_TROUBLE, **outline, **sources("troubled"))
    words: dict[str, Any] = {
        "text_font": {"value": _FONT},
        "text_font_size": "13px",
        "text_color": _INK,
        "anchor": "center",
        "background_fill_color": _NIGHT,
        "background_fill_alpha": 0.8,
        "padding": (4, 1),
    }
    plane.text(y_offset=_HULL_LABEL_DROP, **words, **sources("hull_labels", "text"))
    plane.text(y_offset="offset", **words, **sources("labels", "text", "offset"))
    return plane


def _shades() -> Any:
    colours = LinearColorMapper(interp_palette(RAMP, 64), low=0, high=1, nan_color="#6b7280")
    return transform("shade", colours)


def _chart(sources: _Sources) -> figure:
    seconds = Range1d(0, 1, syncable=False)
    chart = _figure("chart", x_range=seconds, y_range=Range1d(-0.04, 1.04), min_border_right=14)
    chart.yaxis.ticker = FixedTicker(ticks=[0, 0.5, 1])
    chart.yaxis.formatter = NumeralTickFormatter(format="0%")
    chart.xaxis.ticker = BasicTicker(desired_num_ticks=5)
    chart.line(color=_INK, line_dash="dashed", line_width=1.5, **sources("cluster_chance"))
    chart.multi_line("x", "y", color="colour", line_width=2, **sources("chances", "colour"))
    return chart


def _figure(name: str, **options: Any) -> figure:
    plot = figure(
        name=name,
        tools=[],
        toolbar_location=None,
        sizing_mode="stretch_both",
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        lod_threshold=None,
        syncable=False,
        **options,
    )
    plot.grid.grid_line_color = _GRID
    axes = plot.axis
    axes.axis_line_color = axes.major_tick_line_color = axes.minor_tick_line_color = None
    axes.major_tick_out, axes.major_label_text_color = 0, _MUTED
    axes.major_label_text_font, axes.major_label_text_font_size = _FONT, "12px"
    return plot


def _read(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")
