"""Options that several commands share."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="Threads to use.  [default: every core]")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
ScenarioName = Annotated[
    str, Option("--scenario", metavar="NAME|FILE", help="A shipped scenario or a YAML file.")
]
PolicyName = Annotated[
    str | None,
    Option(
        "--policy",
        metavar="FILE|baseline",
        help="The leaders' policy.  [default: the scenario's champion]",
    ),
]
Agents = Annotated[int | None, Option(help="Swarm size.  [default: the scenario's]")]
Leaders = Annotated[int | None, Option(help="How many lead.  [default: the scenario's]")]
Steps = Annotated[int | None, Option(help="Length of a run.  [default: the scenario's]")]
Spread = Annotated[
    float | None,
    Option(help="Standard deviation of the start positions.  [default: the scenario's]"),
]


def words(text: str) -> list[str]:
    """The items of an option that lists several between commas or spaces."""
    return text.replace(",", " ").split()
