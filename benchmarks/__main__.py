"""Runs the timing benchmarks, or those named, each in a process of its own."""

import subprocess
import sys

TIMINGS = ("rally", "clusters", "naming", "files", "graph", "fleet", "view")

failed = [
    name
    for name in sys.argv[1:] or TIMINGS
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
