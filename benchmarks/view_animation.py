"""Films the page in real time during a run of the demo's graph, for the README.

`python -m benchmarks.view_animation docs/images/demo.gif`
"""

import base64
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from swarmlead_ros.graph import SimOptions, sim_graph

sys.path.append(str(Path(__file__).parents[1] / "test"))
from ros_graph import running
from view_browser import Tab, address, chromium

WINDOW = {"width": 1240, "height": 600}
PICTURES, COLOURS = 60, 48


def film() -> list[tuple[float, bytes]]:
    """The screen's pictures, with their times."""
    frames = []
    with running(sim_graph(SimOptions(view=True, port=0))) as probe, chromium(WINDOW) as browser:
        tab = Tab(browser, address(probe))
        page, camera = tab.page, browser.new_cdp_session(tab.page)

        def keep(frame: dict[str, Any]) -> None:
            frames.append((frame["metadata"]["timestamp"], base64.b64decode(frame["data"])))
            camera.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        tab.until("document.querySelector('#ranking .named:not([hidden])')")
        camera.on("Page.screencastFrame", keep)
        camera.send("Page.startScreencast", {"format": "png"})
        page.wait_for_timeout(2000)
        page.check("#reveal")
        page.wait_for_timeout(2000)
        page.click("#speeds [value='30']")
        tab.wait_for_text("#state", "Arrived")
        page.wait_for_timeout(700)
        camera.send("Page.stopScreencast")
    return frames


def save(frames: list[tuple[float, bytes]], path: str) -> None:
    times = np.array([time for time, _ in frames])
    chosen = np.unique(np.searchsorted(times, np.linspace(times[0], times[-1], PICTURES)))
    pictures = [Image.open(io.BytesIO(frames[at][1])).convert("RGB") for at in chosen]
    sample = Image.fromarray(np.vstack([pictures[0], pictures[len(pictures) // 3], pictures[-1]]))
    palette = sample.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    milliseconds = [*(1000 * np.diff(times[chosen])).round().astype(int).tolist(), 2000]
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)
    print(f"{len(pictures)} pictures, {Path(path).stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    save(film(), sys.argv[1])
