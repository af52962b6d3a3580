"""`swarmlead doctor`."""

import textwrap
from typing import Annotated, Any

from typer import Argument, Exit, Option

from swarmlead.errors import InputError
from swarmlead_cli import options
from swarmlead_cli.output import report


def doctor(
    roster: Annotated[str, Argument(metavar="ROSTER", help="The fleet's YAML file.")],
    namespace: Annotated[str, Option(help="The namespace given to the launch file.")] = "",
    seconds: Annotated[float, Option(min=0.5, max=60, help="The longest to listen.")] = 6.0,
    as_json: options.Json = False,
) -> None:
    """Check a live fleet without moving it. The exit status is 1 if it is not ready to run."""
    from swarmlead_ros.fleet.roster import load_roster

    fleet = load_roster(roster)
    try:
        import rclpy.node  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"the roster is readable, but listening to robots needs ROS 2 ({error}); "
            "source your ROS install, or install swarmlead with its `ros` extra"
        ) from None
    from swarmlead_ros.fleet.doctor.findings import examine, vital_signs
    from swarmlead_ros.fleet.doctor.survey import survey

    heard = survey(fleet, namespace, seconds)
    findings = [finding._asdict() for finding in examine(fleet, heard)]
    ready = not any(finding["level"] == "error" for finding in findings)
    robots = vital_signs(fleet, heard)
    lines = [*_table(robots), "", *map(_paragraph, findings), "Ready." if ready else "Not ready."]
    report(as_json, {"ready": ready, "robots": robots, "findings": findings}, "\n".join(lines))
    if not ready:
        raise Exit(1)


def _table(robots: list[dict[str, Any]]) -> list[str]:
    rows = [("robot", "pose", "rate", "cmd_vel")] + [
        (each["name"], each["pose"], f"{each['rate']:.0f} Hz", each["cmd_vel"] or "-")
        for each in robots
    ]
    width = max(len(row[0]) for row in rows)
    return [f"{name:<{width}}  {pose:<8}  {rate:>6}  {kind}" for name, pose, rate, kind in rows]


def _paragraph(finding: dict[str, Any]) -> str:
    parts = (finding["level"], ", ".join(finding["robots"]), finding["problem"])
    advice = textwrap.fill(finding["advice"], 100, initial_indent="  ", subsequent_indent="  ")
    return f"{': '.join(filter(None, parts))}\n{advice}\n"
