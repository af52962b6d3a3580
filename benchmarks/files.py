"""Speed and memory of reading, converting and replaying: `python -m benchmarks.files [--full]`."""

import importlib.util
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks import measure
from swarmlead.recordings.bags.writer import BagWriter, Channel
from swarmlead.recordings.load import load_recording

Row = tuple[object, ...]
_TIMED = """
import time
{imports}
wall, cpu = time.perf_counter(), time.process_time()
{work}
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
_OURS = "import swarmlead.recordings.formats; from swarmlead import load_recording"
_ROSBAGS = """
with AnyReader([Path({!r})]) as bag:
    poses = [bag.deserialize(data, c.msgtype).pose.pose.position.x for c, _, data in bag.messages()]
"""


def timed(imports: str, work: str, repeats: int = 1) -> measure.Cost:
    """The work alone is timed, in a process of its own, so that its peak memory is known."""
    runs = [measure.script(_TIMED.format(imports=imports, work=work)) for _ in range(repeats)]
    return min(measure.Cost(*map(float, run.output.split()), run.megabytes) for run in runs)


def write_table(path: Path, rows: int, kind: str) -> None:
    """A walk of 100 individuals at 10 Hz, in one of the forms that `main` lists."""
    random, frames = np.random.default_rng(0), rows // 100
    xy = random.normal(size=(frames, 100, 2)).cumsum(axis=0).round(4)
    frame, who = np.divmod(np.arange(rows), 100)
    times = frame / 10
    if kind == "short-lived ids":
        who = who + 100 * (frame // 10)
    if kind == "own clocks":
        times = (times + random.uniform(0, 0.1, 100)[who]).round(4)
    table = pa.table({"t": times, "id": who, "x": xy[..., 0].ravel(), "y": xy[..., 1].ravel()})
    if kind == "shuffled":
        table = table.take(random.permutation(rows))
    if kind == "sorted by id":
        table = table.take(np.argsort(who, kind="stable"))
    if kind == "dates":
        moments = pa.array(1_700_000_000_000 + 100 * frame, pa.timestamp("ms"))
        table = table.set_column(0, "timestamp", moments)
    if kind == "wide":
        pairs = {f"{a}{one}": xy[:, one, axis] for one in range(100) for axis, a in enumerate("xy")}
        table = pa.table({"t": times[::100], **pairs})
    if kind == "Parquet":
        pyarrow.parquet.write_table(table, path)
        return
    pyarrow.csv.write_csv(table, path)
    if kind == "decimal commas":
        path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", b";,")))


def reading(folder: Path, rows: int, kind: str, repeats: int) -> Row:
    write_table(path := folder / "table", rows, kind)
    options = ", sep=';', decimal=','" * (kind == "decimal commas")
    reader = "read_parquet" if kind == "Parquet" else "read_csv"
    theirs = timed("import pandas", f"pandas.{reader}({str(path)!r}{options})", repeats)
    ours = timed(_OURS, f"load_recording({str(path)!r})", repeats)
    ratios = ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds
    return kind, f"{rows:,}", ours.seconds, ours.megabytes, theirs.seconds, *ratios


def write_odometry(folder: Path, messages: int) -> None:
    from rosbags.typesys import Stores, get_typestore

    store, kind = get_typestore(Stores.ROS2_JAZZY), "nav_msgs/msg/Odometry"
    blank = store.deserialize_cdr(
        b"\0\1\0\0" + bytes(8) + b"\1\0\0\0\0\0\0\0" * 2 + bytes(680), kind
    )
    bag = BagWriter(folder, [Channel(f"/robot{one}/odom", kind) for one in range(10)])
    for number in range(messages):
        blank.header.stamp.sec, robot = divmod(number, 10)
        blank.pose.pose.position.x = float(number)
        bag.add(f"/robot{robot}/odom", number * 10**8, bytes(store.serialize_cdr(blank, kind)))
    bag.close()


def bag_reading(folder: Path, messages: int) -> Row:
    write_odometry(bag := folder / f"bag_{messages}", messages)
    imports = "from pathlib import Path; from rosbags.highlevel import AnyReader"
    theirs = timed(imports, _ROSBAGS.format(str(bag)))
    ours = timed(_OURS, f"load_recording({str(bag)!r})")
    return (
        f"{messages:,}",
        ours.seconds,
        ours.megabytes,
        theirs.seconds,
        ours.seconds / theirs.seconds,
    )


def commands(folder: Path, rows: int) -> Iterator[Row]:
    write_table(path := folder / "run.csv", rows, "tidy")
    cost = measure.command("convert", path, "--out", folder / "tidy.csv")
    yield "`convert`", f"{rows:,}", cost.seconds, cost.megabytes
    if importlib.util.find_spec("rclpy"):
        bag = folder / f"replayed_{rows}"
        flat_out = ["--speed", 0, "--no-observer", "--record", bag, "--json"]
        cost = measure.command("replay", path, *flat_out)
        if not len(load_recording(bag).who) == rows == 100 * json.loads(cost.output)["played"]:
            raise RuntimeError("the recorder lost frames")
        yield "`replay` into the recorder, flat out", f"{rows:,}", cost.seconds, cost.megabytes


def main() -> None:
    full = "--full" in sys.argv
    kinds = (
        "sorted by id",
        "shuffled",
        "short-lived ids",
        "own clocks",
        "dates",
        "decimal commas",
        "wide",
        "Parquet",
    )
    tables = [(rows, "tidy") for rows in (10_000, 1_000_000, 10_000_000)]
    tables += [(10_000_000 if full else 1_000_000, kind) for kind in kinds]
    sizes = (10_000, 100_000, 1_000_000)[: 2 + full]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure.table(
            "`load_recording` against pandas reading the same file and nothing more",
            ["table", "samples", "seconds", "peak MB", "pandas, s", "ratio", "ratio of CPU time"],
            (reading(folder, rows, kind, 1 + full) for rows, kind in tables),
        )
        measure.table(
            "An MCAP bag of `Odometry` against the rosbags library",
            ["messages", "seconds", "peak MB", "rosbags, s", "ratio"],
            (bag_reading(folder, messages) for messages in (1000, 20_000, 200_000)[: 2 + full]),
        )
        measure.table(
            "Commands on 100 individuals, start-up included",
            ["command", "samples", "seconds", "peak MB"],
            sorted(
                (row for rows in sizes for row in commands(folder, rows)), key=lambda r: str(r[0])
            ),
        )


if __name__ == "__main__":
    main()
