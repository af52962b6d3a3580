"""How every benchmark takes its measurements and prints them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

# On Linux a child's peak memory starts from its parent's, so a small process stands between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as out:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=out)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float = float("nan")  # the peak; known for a whole process only
    output: str = ""


def call(work: Callable[[], object], repeats: int = 3) -> Cost:
    """The quickest of several calls in this process, so the first may compile."""
    costs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu))
    return min(costs)


def process(*command: object, repeats: int = 1, cwd: str | os.PathLike[str] | None = None) -> Cost:
    """The quickest of several runs of a program, start-up included."""
    costs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as meter:
            metered = [sys.executable, "-S", "-c", _METER, meter.name, *map(str, command)]
            done = subprocess.run(metered, capture_output=True, text=True, cwd=cwd)
            if done.returncode:
                raise RuntimeError(f"{command} failed:\n{done.stderr}")
            seconds, cpu_seconds, peak = map(float, meter.read().split())
        costs.append(Cost(seconds, cpu_seconds, peak / _RSS_PER_MEGABYTE, done.stdout))
    return min(costs)


def command(*arguments: object, repeats: int = 1) -> Cost:
    """The cost of `swarmlead ARGUMENTS`."""
    return process(sys.executable, "-m", "swarmlead_cli", *arguments, repeats=repeats)


def script(code: str, repeats: int = 1) -> Cost:
    """The cost of a Python program."""
    return process(sys.executable, "-c", code, repeats=repeats)


def cpu_seconds(pids: Iterable[int]) -> float:
    """What running processes have used so far. Linux only."""
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def megabytes(pids: Iterable[int], key: str = "VmHWM") -> float:
    """The memory of running processes, by default at its peak. Linux only."""
    statuses = [Path(f"/proc/{pid}/status").read_text().split() for pid in pids]
    return sum(int(status[status.index(f"{key}:") + 1]) for status in statuses) / 1024


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
