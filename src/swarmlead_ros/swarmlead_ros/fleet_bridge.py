"""The fleet bridge: gathers every robot's pose, and is the only way from controllers to wheels."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_srvs.srv import Trigger

from swarmlead.errors import InputError
from swarmlead.files import check_writable
from swarmlead.lead.control import draw_start
from swarmlead_ros import wire
from swarmlead_ros.fleet.lockstep import Lockstep
from swarmlead_ros.fleet.reports import status_of, write_scores
from swarmlead_ros.fleet.robots import RobotFleet
from swarmlead_ros.fleet.roster import load_roster
from swarmlead_ros.fleet.simulated import SimulatedFleet
from swarmlead_ros.fleet.supervisor import Supervisor
from swarmlead_ros.fleet.trial import Trial
from swarmlead_ros.graph import SimulatedRobots
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.parameters import parameter

_STATUS_SECONDS = 0.2
_DIAGNOSTICS_SECONDS = 1.0
_QUIET_SECONDS = 30.0  # a simulation may take this long to start before anyone need be told


@dataclass(frozen=True)
class Parameters(SimulatedRobots):
    roster: str = parameter(
        "", "A shipped roster or a YAML file, which then gives the scenario. Empty: the simulator."
    )
    trial: bool = parameter(True, "Disarm on arrival and at the time limit.")
    arrival_percent: float = parameter(
        100.0, "The share of followers within the goal's radius that counts as arrival.", (1, 100)
    )
    scores: str = parameter(
        "", "The folder for trials' scores. Empty: ~/.ros/swarmlead with a roster, else none."
    )
    rate: float = parameter(40.0, "With a roster: states a second.", (10, 100))
    arm_when_ready: bool = parameter(
        False, "With a roster and use_sim_time: start the first trial unasked."
    )
    command_timeout: float = parameter(
        2.0, "Simulator: seconds to wait for a controller before its robots stand.", (0.01, 3600)
    )
    start_timeout: float = parameter(120.0, "Simulator: the same for the first step.", (0.01, 3600))


class Fleet(Protocol):
    """A back end. `arm` and `anchor` refuse with `InputError`."""

    trial: Trial
    names: list[str]

    @property
    def poses(self) -> wire.Array: ...

    def troubles(self) -> dict[int, str]: ...

    def arm(self) -> None: ...

    def anchor(self) -> str: ...

    def halt(self) -> None:
        """Tell every robot to stand, now."""

    def attend(self) -> None:
        """Do what is due by the wall clock; called several times a second."""


class FleetBridge(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("fleet_bridge", Parameters)
        self._scores = self._scores_folder()
        # The back end compiles the filter, so no request to arm can be waiting when that ends.
        self._fleet: Fleet = self._robots() if self.settings.roster else self._simulated_fleet()
        self._trial = self._fleet.trial
        self._reported = self._trial.outcome
        self._faults: dict[str, set[str]] = {}
        self._refusal: str | None = None
        self._born_at, self._diagnosed_at = time.monotonic(), 0.0
        self._send_goal, self._send_status = self.publisher(wire.GOAL), self.publisher(wire.STATUS)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.publisher(wire.NAMES)(dict(enumerate(self._fleet.names)))
        self._send_goal(self._trial.goal)
        self.subscribe(wire.GOAL_POSE, self._on_goal)
        self._serve(wire.STOP, self._stop)
        self._serve(wire.ARM, self._arm)
        self._serve(wire.ANCHOR, self._fleet.anchor)
        self.every(_STATUS_SECONDS, self._attend)

    def close(self) -> None:
        self._stop()

    def _simulated_fleet(self) -> SimulatedFleet:
        settings, scenario = self.settings, self.settings.load()
        if scenario.model != "rally":
            raise InputError(f"the bridge needs a rally, but the scenario is a {scenario.model}")
        start = draw_start(scenario, settings.seed)
        trial = Trial(scenario, start.leaders.tolist(), start.goal, self._arrival_percent())
        lockstep = Lockstep(trial, settings.command_timeout, settings.start_timeout)
        per_robot = settings.has_robot_topics(scenario.agents)
        return SimulatedFleet(self, lockstep, per_robot, self._report_outcome)

    def _robots(self) -> RobotFleet:
        real = not self.get_parameter("use_sim_time").value
        if self.settings.arm_when_ready and real:
            raise InputError("arm_when_ready needs use_sim_time: real robots wait for fleet/arm")
        roster = load_roster(self.settings.roster)
        supervisor = Supervisor(roster, self._arrival_percent(), real)
        return RobotFleet(self, roster, supervisor, self.settings.rate, self._report_outcome)

    def _arrival_percent(self) -> float | None:
        return self.settings.arrival_percent if self.settings.trial else None

    def _scores_folder(self) -> Path | None:
        if not (self.settings.scores or self.settings.roster):
            return None
        usual = Path(os.environ.get("ROS_HOME") or "~/.ros", "swarmlead")
        folder = Path(self.settings.scores or usual).expanduser()
        check_writable(folder / "trial.json")
        return folder

    def _serve(self, name: str, act: Callable[[], str]) -> None:
        def respond(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            response.success, response.message = self._attempt(name, act)
            return response

        self.create_service(Trigger, name, respond)

    def _attempt(self, request: str, act: Callable[[], str]) -> tuple[bool, str]:
        try:
            answer, self._refusal = act(), None
        except InputError as error:
            self._refusal = f"Refused {request}: {error}"
            self.warn(self._refusal)
            return False, str(error)
        return True, answer

    def _stop(self) -> str:
        self._trial.stop()
        self._fleet.halt()
        self._report_outcome()
        return "Stopped."

    def _arm(self) -> str:
        if not self._trial.armed:
            self._fleet.arm()
            self._report_outcome()
        return "Armed."

    def _on_goal(self, goal: wire.Array) -> None:
        self._attempt(wire.GOAL_POSE.name, lambda: self._move_goal(goal))

    def _move_goal(self, goal: wire.Array) -> str:
        self._trial.move_goal(goal)
        self._send_goal(goal)
        simulation = self.settings.arm_when_ready or not self.settings.roster
        if simulation and self._trial.outcome and not self._trial.held:  # carries on by itself
            self._arm()
        return "Moved the goal."

    def _attend(self) -> None:
        self._fleet.attend()
        if self.settings.arm_when_ready and not (self._trial.outcome or self._trial.held):
            self._arm_if_ready()
        self._report_status()

    def _arm_if_ready(self) -> None:
        if not self._fleet.troubles() or time.monotonic() - self._born_at > _QUIET_SECONDS:
            self._attempt(wire.ARM, self._arm)

    def _report_outcome(self) -> None:
        trial = self._trial
        if trial.outcome == self._reported:
            return
        self._reported = trial.outcome
        self._report_status()
        if trial.armed:
            self.get_logger().info("Armed.")
            return
        summary = "Trial {outcome} after {seconds:.1f} s, with {percent_reached:.0f}% at the goal."
        self.get_logger().info(summary.format(**trial.scores()))
        faults, self._faults = self._faults, {}
        if self._scores:
            try:
                path = write_scores(
                    self._scores, trial, self._fleet.names, self._fleet.poses, faults
                )
                self.get_logger().info(f"Wrote its scores to {path}.")
            except (InputError, OSError) as error:  # the fleet still needs its bridge
                self.get_logger().error(f"Could not write the scores {trial.scores()}: {error}")

    def _report_status(self) -> None:
        status = status_of(self._trial, self._fleet.names, self._fleet.troubles())
        self._send_status(status | {"refusal": self._refusal})
        if self._trial.armed:
            for name, cause in status["unhealthy"].items():
                self._faults.setdefault(name, set()).add(cause)
        if time.monotonic() - self._diagnosed_at >= _DIAGNOSTICS_SECONDS:
            self._diagnosed_at = time.monotonic()
            self._diagnose(status["unhealthy"])

    def _diagnose(self, unhealthy: dict[str, str]) -> None:
        names, prefix = self._fleet.names, self.get_fully_qualified_name().lstrip("/")
        fleet = DiagnosticStatus(
            level=DiagnosticStatus.WARN if unhealthy else DiagnosticStatus.OK,
            name=f"{prefix}: fleet",
            message="armed" if self._trial.armed else "stopped",
            values=[KeyValue(key=key, value=str(v)) for key, v in self._trial.scores().items()],
        )
        robots = [
            DiagnosticStatus(
                level=DiagnosticStatus.ERROR if name in unhealthy else DiagnosticStatus.OK,
                name=f"{prefix}: {name}",
                hardware_id=name,
                message=unhealthy.get(name, "ready"),
            )
            for name in (names if self.settings.roster else unhealthy)
        ]
        header = wire.header(self.get_clock().now().nanoseconds, "")
        self._diagnostics.publish(DiagnosticArray(header=header, status=[fleet, *robots]))


def main() -> None:
    run(FleetBridge)


if __name__ == "__main__":
    main()
