"""`swarmlead demo --headless` on twenty seeds; five minutes."""

import json
import tempfile

from benchmarks import measure


def run_demo(seed: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ("--headless", "--json", "--seed", seed, "--picture", f"{folder}/run.png")
        cost = measure.command("demo", *arguments)
    result = json.loads(cost.output)
    leaders, named = set(result["leaders"]), set(result["named"])
    scores = [result["percent_reached"], result["seconds"]]
    return [seed, *scores, len(named & leaders), len(named - leaders), cost.seconds]


def main() -> None:
    header = ["seed", "percent reached", "simulated s", "leaders named", "followers named", "s"]
    measure.table("The demo, seed by seed", header, map(run_demo, range(20)))


if __name__ == "__main__":
    main()
