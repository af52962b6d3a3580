"""The graph through 100,000 steps of crashes, clock jumps and broken messages; half an hour."""

import argparse
import sys
from pathlib import Path

from benchmarks import measure

sys.path.append(str(Path(__file__).parents[1] / "test"))
from graph_stress import stress


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="rally")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--crashes", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    result = stress(**vars(parser.parse_args()))
    rows = [
        ("steps driven", result.steps),
        ("nodes killed and restarted", result.kills),
        ("broken or late messages", result.broken_messages),
        ("commands not finite or over the limits", result.bad_commands),
        *((f"growth of {name} over the last half, MB", mb) for name, mb in result.growth.items()),
        ("distance from the kernel in a fresh run afterwards, m", result.distance_from_kernel),
    ]
    measure.table("The graph under stress", ["measure", "result"], rows)


if __name__ == "__main__":
    main()
