"""The options by which `track` and `identify` take hints; `parse_hints` reads them."""

from typing import Annotated

from typer import Option

Leads = Annotated[
    list[str] | None,
    Option("--leads", metavar="ID[@TIME]", help="A hint that this agent leads. Repeatable."),
]
Follows = Annotated[
    list[str] | None,
    Option("--follows", metavar="ID[@TIME]", help="A hint that it does not lead. Repeatable."),
]
Reliability = Annotated[float, Option(help="How often such hints are right, from 0.5 to 0.999.")]
