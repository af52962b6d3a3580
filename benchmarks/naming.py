"""Speed and memory of `identify` and `LiveNamer`: `python -m benchmarks.naming [large]`.

`benchmarks.view` measures the observer node, which holds a `LiveNamer`.
"""

import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import measure
from benchmarks.clusters import flock_of
from benchmarks.naming_methods import lagged_correlation
from swarmlead import LiveNamer, identify, simulate_flock, write_tidy

Row = tuple[object, ...]
SIZES = (10, 300), (100, 1000), (100, 10_000), (1000, 1000)
LARGE = (1000, 10_000)
RATE, SECONDS = 10, 12


def whole_recording(agents: int, frames: int, folder: Path) -> Row:
    recording = simulate_flock(flock_of(agents, frames - 1)).recording()
    repeats = 3 if agents * frames <= 100_000 else 1
    write_tidy(folder / "run.csv", recording)
    python = measure.call(lambda: identify(recording), repeats)
    with threadpool_limits(1):
        simple = measure.call(lambda: lagged_correlation(recording), repeats)
    shell = measure.command("identify", folder / "run.csv", repeats=repeats)
    page = measure.command("identify", folder / "run.csv", "--report", folder / "run.html")
    figures = python.seconds, simple.seconds, shell.seconds, page.seconds, page.megabytes
    return f"{agents:,} x {frames:,}", *figures


def live(agents: int) -> Row:
    frames = list(simulate_flock(flock_of(agents, 1000 + RATE * SECONDS)).recording().frames())
    namer, waits, judged = LiveNamer(background=True), [], set()
    for frame in frames[:1000]:
        namer.update(*frame)
    estimate = measure.call(namer.refresh, 1)
    start, cpu = time.monotonic(), time.process_time()
    for count, frame in enumerate(frames[1000:]):
        time.sleep(max(start + count / RATE - time.monotonic(), 0))
        waits.append(measure.call(lambda frame=frame: namer.update(*frame), 1).seconds)
        judged.add(namer.judged_until)
    share = (time.process_time() - cpu) / (time.monotonic() - start)
    namer.close()
    return f"{agents:,}", estimate.cpu_seconds, len(judged) - 1, f"{share:.0%}", 1e3 * max(waits)


def main() -> None:
    identify(simulate_flock(steps=50).recording())  # compiles
    with tempfile.TemporaryDirectory() as folder:
        measure.table(
            "A flock, in seconds; the command includes start-up and reading a CSV file",
            ["agents x frames", "Python", "lagged correlation", "command", "`--report`", "peak MB"],
            (whole_recording(*s, Path(folder)) for s in (*SIZES, *[LARGE] * ("large" in sys.argv))),
        )
    measure.table(
        f"`LiveNamer(background=True)` with a full window, {SECONDS} s at {RATE} Hz",
        ["robots", "CPU s an estimate", "estimates", "share of a core", "longest update, ms"],
        map(live, (100, 1000)),
    )


if __name__ == "__main__":
    main()
