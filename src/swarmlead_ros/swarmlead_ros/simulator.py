"""The simulator node: robots that publish their poses and obey commands, on a simulated clock."""

import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from swarmlead_ros import wire
from swarmlead_ros.graph import (
    MAX_SPEED,
    SimulatedRobots,
    check_simulated,
    robot_names,
    step_length,
)
from swarmlead_ros.node import FRAMES_A_RECEIPT, SwarmNode, run
from swarmlead_ros.parameters import parameter
from swarmlead_ros.sim.lockstep import Lockstep
from swarmlead_ros.sim.robot_topics import RobotTopics
from swarmlead_ros.sim.worlds import FlockWorld, RallyWorld

_COMMANDS = "the commands"  # the party in lockstep that drives the robots
_COMMAND_SECONDS = 0.5  # of simulated time, after which a robot that hears nothing stands
_LISTENER_LAG = 4 * FRAMES_A_RECEIPT
_REPEAT_SECONDS = 0.25
_REVEAL_SECONDS = 0.1
_NOTICE_SECONDS = 10.0


@dataclass(frozen=True)
class Parameters(SimulatedRobots):
    paused: bool = parameter(False, "Hold the simulated time.", live=True)
    speed: float = parameter(
        1.0, "Times real time; 0 is as fast as lockstep allows.", (0, MAX_SPEED), live=True
    )
    lockstep: bool = parameter(False, "Wait for the commands that echo each step's stamp.")
    listeners: tuple[str, ...] = parameter((), "Nodes that lockstep lets miss no frame.")
    timeout: float = parameter(
        5.0, "Seconds after which lockstep goes on without a silent node.", (0.01, 3600)
    )
    start_timeout: float = parameter(120.0, "The same for the first step.", (0.01, 3600))


class Simulator(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("simulator", Parameters)
        settings = self.settings
        self._scenario = scenario = settings.load()
        check_simulated(scenario, settings.speed, settings.lockstep)
        self._driven = driven = scenario.model == "rally"
        self._world = (RallyWorld if driven else FlockWorld)(scenario, settings.seed)
        self._ids = np.arange(scenario.agents, dtype=np.uint32)
        self._valid = np.ones(scenario.agents, np.bool_)
        self._commands = np.zeros((scenario.agents, 2))
        self._commanded_at = np.full(scenario.agents, -1)
        self._step, self._step_length = 0, step_length(scenario)
        self._step_began, self._due = time.monotonic(), False
        lags = dict.fromkeys(settings.listeners, _LISTENER_LAG) | ({_COMMANDS: 0} if driven else {})
        self._lockstep = Lockstep(lags if settings.lockstep else {})
        self._connect()
        self._pace = self.every(self._seconds_a_step(), self._on_pace)
        self.every(_REPEAT_SECONDS, self._repeat)
        self.every(_REVEAL_SECONDS, self._reveal_leaders)
        self._publish()

    def _connect(self) -> None:
        names, leaders = robot_names(self._ids.tolist()), self._world.leaders.tolist()
        self._send_clock = self.publisher(wire.CLOCK)
        self.publisher(wire.TRUTH)({"leaders": robot_names(leaders), "ids": leaders})
        self._send_leaders = self.publisher(wire.SIM_LEADERS)
        self.subscribe(wire.RECEIPTS, self._on_receipt)
        world = self._world
        if not isinstance(world, RallyWorld):  # no bridge stands between a flock and its observer
            self.publisher(wire.NAMES)(dict(enumerate(names)))
            self._send_state = self.publisher(wire.STATE)
        elif self.settings.has_robot_topics(len(names)):
            robots = RobotTopics(self, names, self._obey)
            self._send_state = lambda state: robots.publish(state, world.velocities)
        else:
            self._send_state = self.publisher(wire.SIM_STATE)
            self.subscribe(wire.SIM_COMMANDS, self._on_commands)

    def settings_changed(self) -> None:
        check_simulated(self._scenario, self.settings.speed, self.settings.lockstep)
        self._pace.timer_period_ns = round(self._seconds_a_step() * wire.SECOND)
        self._pace.reset()

    def _seconds_a_step(self) -> float:
        return self._scenario.scale.seconds / (self.settings.speed or 1)

    def _publish(self) -> None:
        stamp = self._step * self._step_length
        self._send_state(wire.State(stamp, self._ids, self._world.poses(self._step), self._valid))
        self._send_clock(stamp)

    def _reveal_leaders(self) -> None:
        rows, stamp = self._world.leaders, self._step * self._step_length
        poses = self._world.poses(self._step)[rows]
        self._send_leaders(wire.State(stamp, self._ids[rows], poses, self._valid[rows]))

    def _on_commands(self, commands: wire.Commands) -> None:
        known = commands.ids < len(self._ids)
        self._obey(commands.ids[known], commands.stamp, commands.velocities[known])

    def _obey(self, robots: int | np.ndarray, stamp: int, velocities: ArrayLike) -> None:
        if self.settings.lockstep and stamp != self._step * self._step_length:
            self._lockstep.heard(_COMMANDS, self._step - 1)  # late, but alive: wait for it again
            return
        self._commands[robots], self._commanded_at[robots] = velocities, self._step
        if self._commanded_at.min() == self._step:
            self._lockstep.heard(_COMMANDS, self._step)
            self._advance()

    def _on_receipt(self, receipt: wire.Receipt) -> None:
        step = receipt.stamp // self._step_length
        if step <= self._step:  # a later one is from an earlier run
            self._lockstep.heard(receipt.listener, step)
            self._advance()

    def _on_pace(self) -> None:
        self._due = True
        self._advance()

    @property
    def _awaited(self) -> list[str]:
        return self._lockstep.awaited(self._step)

    @property
    def _held(self) -> bool:
        flown = not self._driven and self._step == self.settings.steps
        return self.settings.paused or flown

    @property
    def _hurried(self) -> bool:
        """Flat out needs somebody to set the pace, and robots that all stand need no haste."""
        if self.settings.speed or self._lockstep.left_behind(_COMMANDS):
            return False
        return bool(self._commands.any()) if self._driven else self._lockstep.holds_back

    def _advance(self) -> None:
        while (self._due or self._hurried) and not (self._held or self._awaited):
            age = (self._step - self._commanded_at) * self._scenario.scale.seconds
            self._commands[age >= _COMMAND_SECONDS] = 0
            self._world.advance(self._commands.copy())
            self._step, self._step_began, self._due = self._step + 1, time.monotonic(), False
            self._publish()

    def _repeat(self) -> None:
        """Send a step again for nodes that joined late or lost it, and give up on silent ones."""
        waited, awaited = time.monotonic() - self._step_began, self._awaited
        if waited >= _REPEAT_SECONDS and (awaited or self._held):
            self._publish()
        patience = self.settings.timeout if self._step else self.settings.start_timeout
        if awaited and waited >= _NOTICE_SECONDS:
            notice = f"Waiting for {', '.join(awaited)}, which may be compiling."
            self.get_logger().info(notice, throttle_duration_sec=_NOTICE_SECONDS)
        if awaited and waited >= patience:
            self.warn(f"Going on without {', '.join(awaited)}: no answer for {waited:.1f} s.")
            self._lockstep.give_up(self._step)


def main() -> None:
    run(Simulator)


if __name__ == "__main__":
    main()
