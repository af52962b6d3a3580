"""What the observer node and the browser view cost in a running graph. Linux only.

`python -m benchmarks.view [observer] [page] [memory]`; the default is the first two.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from visualization_msgs.msg import MarkerArray

from benchmarks import measure
from benchmarks.measure import table
from swarmlead_ros import observer_wire
from swarmlead_ros.graph import NodeSpec, SimOptions, sim_graph

sys.path.append(str(Path(__file__).parents[1] / "test"))
from ros_graph import running
from view_browser import CHROMIUM, Tab, address, chromium

SECONDS = 5
Row = tuple[object, ...]


def cpu_seconds(probe: Any, node: str) -> float:
    return measure.cpu_seconds([probe.processes.children[node].pid])


def megabytes(probe: Any, node: str, key: str = "VmHWM") -> float:
    return measure.megabytes([probe.processes.children[node].pid], key)


def core_shares(probe: Any, nodes: list[str], seconds: float) -> list[str]:
    """Let the graph run, and say how much of a core each node took."""
    before, end = [cpu_seconds(probe, node) for node in nodes], time.monotonic() + seconds
    probe.wait(lambda: time.monotonic() >= end)
    used = np.array([cpu_seconds(probe, node) for node in nodes]) - before
    return [f"{share:.0%}" for share in used / seconds]


def flock_of(robots: int, folder: Path) -> str:
    """The usual flock, in a box that grows to keep its density."""
    side, path = 400 * (robots / 100) ** 0.5, folder / "flock.yaml"
    box = f"{{width: {2 * side}, height: {side}}}"
    path.write_text(f"model: flock\nagents: {robots}\nleaders: 1\nflock: {box}\n")
    return str(path)


def observer_rows(folder: Path) -> Iterator[Row]:
    outputs = ("clusters", "likeliest", "leaders", "hints", "markers")
    aside = [word for name in outputs for word in ("-r", f"observer/{name}:=plain/{name}")]
    plain = NodeSpec(
        "observer",
        {"eps": 0.4, "naming": False},
        name="plain",
        arguments=("--ros-args", *aside, "--"),
    )
    for robots in (100, 1000, 10_000):
        with running([*sim_graph(SimOptions(scenario=flock_of(robots, folder))), plain]) as probe:
            yield (f"{robots:,}", *observer_costs(probe, min(1000, 1_000_000 // robots)))


def observer_costs(probe: Any, earlier_frames: int) -> Row:
    clouds, leaders = probe.collect(observer_wire.CLUSTERS), probe.collect(observer_wire.LEADERS)
    probe.wait(lambda: leaders and leaders[-1].ranking)
    probe.set("simulator", speed=earlier_frames / 50)  # fills the namer's window in five seconds
    probe.wait(lambda: len(clouds) >= earlier_frames)
    probe.set("simulator", speed=1.0)
    core_shares(probe, [], 1)
    clouds.clear()
    shares = core_shares(probe, ["plain", "observer"], SECONDS)
    frames, drawn = len(clouds) / SECONDS, []
    probe.create_subscription(MarkerArray, observer_wire.MARKERS, drawn.append, 1, raw=True)
    probe.wait(lambda: drawn)
    shares += core_shares(probe, ["observer"], SECONDS)
    return frames, *shares, (len(drawn) - 1) / SECONDS, megabytes(probe, "observer")


def memory_rows(folder: Path) -> Iterator[Row]:
    with running(sim_graph(SimOptions(scenario=flock_of(1000, folder), speed=0.0))) as probe:
        leaders = probe.collect(observer_wire.LEADERS)
        probe.create_subscription(MarkerArray, observer_wire.MARKERS, lambda _: None, 1, raw=True)
        for frames in range(5000, 30_001, 5000):
            probe.wait(lambda n=frames: leaders and leaders[-1].stamp >= n * 10**8)
            yield f"{frames:,}", *(megabytes(probe, "observer", key) for key in ("VmRSS", "VmHWM"))


def page_rows(folder: Path) -> Iterator[Row]:
    scenario = folder / "rally.yaml"
    scenario.write_text("agents: 1000\nleaders: 40\nstart: {spread: 150}\n")
    graph = sim_graph(SimOptions(scenario=str(scenario), view=True, port=0, trial=False))
    with running(graph) as probe, chromium() as browser:
        url, steps = address(probe), []
        leaders = probe.collect(observer_wire.LEADERS)
        probe.watch_swarm(lambda _: steps.append(time.monotonic()), every_frame=False)
        probe.wait(lambda: leaders and leaders[-1].ranking)

        def watch(browser_is: str, tab: Tab | None = None) -> Row:
            core_shares(probe, [], 1)
            if tab:
                tab.page.evaluate("window.drawn = 0")
            steps.clear()
            share = core_shares(probe, ["view"], SECONDS)
            pictures = tab.page.evaluate("drawn") / SECONDS if tab else "-"
            rate = (len(steps) - 1) / (steps[-1] - steps[0])
            return (
                browser_is,
                pictures,
                rate,
                1000 * np.diff(steps).max(),
                *share,
                megabytes(probe, "view"),
            )

        yield watch("not yet open")
        tab = Tab(browser, url)
        tab.page.evaluate(_COUNT_PICTURES)
        yield watch("open", tab)
        tab.page.evaluate(
            "() => { window.requestAnimationFrame = (draw) => setTimeout(draw, 1000) }"
        )
        yield watch("slow: a second to draw", tab)
        debugger = browser.new_cdp_session(tab.page)
        debugger.send("Debugger.enable")
        debugger.send("Debugger.pause")
        yield watch("frozen")
        tab.page.close()
        yield watch("closed")


# Counts the animation frames that show a newer step than the frame before.
_COUNT_PICTURES = """() => {
  let shown;
  Bokeh.documents[0].get_model_by_name("link").properties.drawn.change.connect(() => {
    window.drawn += shown !== summary.textContent;
    shown = summary.textContent;
  });
}"""


def main() -> None:
    parts = sys.argv[1:] or ["observer", "page"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "observer" in parts:
            shares = ("clusters alone", "both observers", "both and rviz")
            header = ("robots", "frames/s", *shares, "markers/s", "peak MB")
            table("The observer node at 10 Hz, in shares of a core", header, observer_rows(folder))
        if "page" in parts and CHROMIUM:
            header = (
                "browser",
                "pictures/s",
                "steps/s",
                "longest step, ms",
                "view's core",
                "peak MB",
            )
            table("The page of a rally of 1,000 robots at 10 Hz", header, page_rows(folder))
        if "memory" in parts:
            header = ("frames", "MB", "peak MB")
            table("The observer's memory with 1,000 robots", header, memory_rows(folder))


if __name__ == "__main__":
    main()
