"""The work of `swarmlead demo`: choose the graph, show it running, and tell the outcome."""

import dataclasses
import logging
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from swarmlead.scenario import Scenario
from swarmlead_cli.output import progress_bar, report
from swarmlead_ros import spectator
from swarmlead_ros.demo import Outcome, start_demo
from swarmlead_ros.graph import Graph, Options, SimOptions, sim_graph, true_leaders

_WATCHING_SPEED = 3.0
_RANKED = 10
_log = logging.getLogger("swarmlead.demo")


class Plan(NamedTuple):
    options: Options
    scenario: Scenario
    graph: Graph
    leaders: list[str]


def in_sim(settings: dict[str, Any]) -> Plan:
    options = SimOptions(**{"speed": _WATCHING_SPEED * settings["view"]} | settings)
    scenario = options.load()
    options = dataclasses.replace(options, steps=scenario.steps)  # or a flock would fly on
    return Plan(options, scenario, sim_graph(options, [spectator.NAME]), true_leaders(options))


def in_gazebo(settings: dict[str, Any]) -> Plan:
    from swarmlead_gazebo.graph import GazeboOptions, gazebo_graph, leaders_of

    options = GazeboOptions(**settings)
    return Plan(options, options.load(), gazebo_graph(options), leaders_of(options))


def usual_port() -> int:
    """The view's default port, or 0, for any, if that is taken."""
    try:
        socket.create_server(("127.0.0.1", Options.port)).close()
    except OSError:
        return 0
    return Options.port


def show(plan: Plan, picture: Path, stay: bool | None, as_json: bool) -> bool:
    """Run the plan, and return whether it came to its end. Ctrl-C reports the run so far."""
    from swarmlead.plots.style import check_figure_path

    check_figure_path(picture)
    desktop = plan.options.view and _has_desktop()
    if stay is None:
        stay = desktop and sys.stdout.isatty() and not as_json
    _log.info(f"Starting {plan.scenario.agents:,} robots, {len(plan.leaders):,} of them leading.")
    with start_demo(plan.graph, plan.scenario) as demo:
        if plan.options.view and (address := demo.page_address()):
            _log.info(f"Watch at {address}")
            if desktop:
                _open_in_browser(address)
        with progress_bar("Progress") as progress:
            outcome = demo.play(lambda share: progress(int(100 * share), 100))
        finished = not demo.interrupted
        if outcome and stay and finished:
            _tell(plan, outcome, picture, as_json)
            sys.stdout.flush()
            _log.info("Still running: a click in the page moves the goal, and Ctrl-C ends it.")
            demo.stay()
            return True
    if outcome:
        _tell(plan, outcome, picture, as_json)
    return finished


def _has_desktop() -> bool:
    screen = sys.platform == "darwin" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    return bool(screen) and not os.getenv("SSH_CONNECTION")


def _open_in_browser(address: str) -> None:
    # A process of its own keeps the browser off our output, our Ctrl-C and ROS's libraries.
    subprocess.Popen(
        [sys.executable, "-S", "-m", "webbrowser", "-t", address],
        env={key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _headline(status: dict[str, Any]) -> str:
    if status["percent_reached"] is None:
        return f"The flock flew for {status['seconds']:.0f} simulated seconds."
    when = {"arrived": "after", "timeout": "at the time limit of"}.get(status["outcome"])
    return (
        f"{status['percent_reached']:.0f}% of the followers were at the goal "
        f"{when or 'when interrupted after'} {status['seconds']:.0f} simulated seconds."
    )


def _tell(plan: Plan, outcome: Outcome, picture: Path, as_json: bool) -> None:
    _draw(plan, outcome, picture)
    status, verdict = outcome.status, outcome.verdict
    chances = dict(verdict.ranking)
    named = ", ".join(f"{name} ({chances.get(name, 0):.0%})" for name in verdict.named)
    lines = [
        _headline(status),
        f"True leaders: {', '.join(plan.leaders) or 'none'}",
        f"Named by the observer, from positions alone: {named or 'none'}"
        + (f" ({verdict.reason})" if verdict.reason and not named else ""),
    ]
    if status["closest_approach"] is not None:
        unguarded = "" if plan.scenario.safety else " (this scenario's robots are points)"
        lines.append(f"Closest approach: {status['closest_approach']:.3f} m{unguarded}")
    lines.append(f"Picture: {picture}")
    if plan.options.record:
        lines.append(f"Recording: {plan.options.record}")
    ended = status["outcome"] not in ("running", "stopped")
    result = {
        "outcome": status["outcome"] if ended else "interrupted",
        **{key: status[key] for key in ("percent_reached", "closest_approach", "seconds")},
        "leaders": plan.leaders,
        "named": verdict.named,
        "ranking": [{"id": name, "probability": p} for name, p in verdict.ranking[:_RANKED]],
        "goal": status.get("goal"),
        "picture": str(picture),
    }
    report(as_json, result, "\n".join(lines))


def _draw(plan: Plan, outcome: Outcome, picture: Path) -> None:
    from swarmlead.plots.journey import plot_journey
    from swarmlead.plots.scene import Scene
    from swarmlead.plots.style import save_figure

    status, row_of = outcome.status, {name: row for row, name in enumerate(outcome.names)}
    end = Scene(
        outcome.paths[-1],
        _headline(status),
        leaders=[row_of[name] for name in plan.leaders],
        goal=(*status["goal"], status["goal_radius"]) if "goal" in status else None,
    )
    named = [row_of[name] for name in outcome.verdict.named if name in row_of]
    save_figure(plot_journey(outcome.paths, end, named, status.get("arena")), picture)
