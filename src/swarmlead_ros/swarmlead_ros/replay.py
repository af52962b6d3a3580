"""The replay node: publishes a recording as the swarm's state, with a clock."""

import dataclasses
import time
from dataclasses import dataclass

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.load import load_recording
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import Recording
from swarmlead.settings import Settings
from swarmlead_ros import wire
from swarmlead_ros.node import FRAMES_A_RECEIPT, SwarmNode, run
from swarmlead_ros.parameters import parameter
from swarmlead_ros.replay_frames import Frames
from swarmlead_ros.sim.lockstep import Lockstep

MAX_SPEED = 1e6
_LISTENER_LAG = 4 * FRAMES_A_RECEIPT
_DISCOVERY_SECONDS = 1.0
_LONGEST_PAUSE = 1.0  # seconds of the viewer's time between two frames
_REPEAT_SECONDS = 0.25
_SHORTEST_WAIT = 1e-4
_BURST = 32  # frames between two looks at the node's other work


@dataclass(frozen=True)
class Parameters(Settings, ReadOptions):
    files: tuple[str, ...] = parameter((), "A recording, or the files that together make one.")
    speed: float = parameter(
        1.0, "Times real time; 0 is as fast as the listeners read.", (0, MAX_SPEED), live=True
    )
    paused: bool = parameter(False, "Hold the frame.", live=True)
    loop: bool = parameter(False, "Start again at the end.", live=True)
    scale: float | None = parameter(
        None, "Metres in a unit of the recording. Unset: by its unit.", (1e-12, 1e12)
    )
    listeners: tuple[str, ...] = parameter((), "Nodes that must miss no frame.")
    timeout: float = parameter(
        120.0, "Seconds after which it goes on without a silent listener.", (0.01, 3600)
    )


class Replay(SwarmNode[Parameters]):
    """`played` counts the frames sent, over all loops. Once the last is read, `over` is true."""

    def __init__(self, recording: Recording | None = None, namespace: str | None = None) -> None:
        super().__init__("replay", Parameters, namespace)
        self.frames = Frames(recording or self._load(), self.settings.scale)
        self.played, self.over, self._ends_process = 0, False, recording is None
        self.held_back = False  # until somebody is there to watch
        self._lockstep = Lockstep(dict.fromkeys(self.settings.listeners, _LISTENER_LAG))
        self._state: wire.State | None = None
        self._sent_at = time.monotonic()
        self._due = self._sent_at + _DISCOVERY_SECONDS
        self._send_state, self._send_clock = self.publisher(wire.STATE), self.publisher(wire.CLOCK)
        self.subscribe(wire.RECEIPTS, self._on_receipt)
        self._pace = self.every(_DISCOVERY_SECONDS, self._advance)
        self.every(_REPEAT_SECONDS, self._repeat)

    def _load(self) -> Recording:
        options = {f.name: getattr(self.settings, f.name) for f in dataclasses.fields(ReadOptions)}
        recording = load_recording(self.settings.files, **options)
        self.get_logger().info(f"Read {recording.summary()}.")
        return recording

    def _check_alone(self) -> None:
        """Asked again and again, as discovery may be slow and a swarm may start later."""
        if self.count_publishers(self.resolve_topic_name(wire.STATE.name)) > 1:
            raise InputError(
                f"a swarm is running in the namespace {self.get_namespace()}: replay in another"
            )

    @property
    def _at_end(self) -> bool:
        return self.played > 0 and self.played % len(self.frames) == 0

    @property
    def _awaited(self) -> list[str]:
        """At the end of a pass, the listeners must have read all of it."""
        return self._lockstep.awaited(self.played - 1 + _LISTENER_LAG * self._at_end)

    @property
    def _held(self) -> bool:
        """A pause shows the first frame at least."""
        return bool(self.held_back or self._awaited or (self.played and self.settings.paused))

    def _advance(self) -> None:
        for _ in range(_BURST):
            if time.monotonic() < self._due or self._held:
                break
            if self._at_end and not self.settings.loop:
                self.over, self.finished = True, self.finished or self._ends_process
                break
            self._send_next()
        held = self._held or self.over
        wait = _REPEAT_SECONDS if held else max(self._due - time.monotonic(), _SHORTEST_WAIT)
        self._pace.timer_period_ns = round(wait * wire.SECOND)
        self._pace.reset()

    def _send_next(self) -> None:
        if not self.played:
            self._check_alone()
            self.publisher(wire.NAMES)(self.frames.names)
        frame, stamps = self.played % len(self.frames), self.frames.stamps
        self._state, self.played = self.frames.state(frame), self.played + 1
        self._publish()
        self._sent_at = now = time.monotonic()
        if self._at_end:
            self._due = now + _REPEAT_SECONDS  # for the last frame to arrive
        else:
            pause = (
                (stamps[frame + 1] - stamps[frame]) / wire.SECOND / (self.settings.speed or np.inf)
            )
            self._due = max(self._due, now - _REPEAT_SECONDS) + min(float(pause), _LONGEST_PAUSE)

    def _publish(self) -> None:
        if self._state:
            self._send_state(self._state)
            self._send_clock(self._state.stamp)

    def _on_receipt(self, receipt: wire.Receipt) -> None:
        newest = (self.played - 1) % len(self.frames)
        behind = newest - int(np.searchsorted(self.frames.stamps, receipt.stamp))
        if self.played and behind >= 0:  # else it is from the pass before
            waited = bool(self._awaited)
            self._lockstep.heard(receipt.listener, self.played - 1 - behind)
            if waited and not self._awaited:
                self._due = max(self._due, time.monotonic())
                self._advance()

    def _repeat(self) -> None:
        """Send the frame again for nodes that joined late, and give up on silent ones."""
        self._check_alone()
        waited, awaited = time.monotonic() - self._sent_at, self._awaited
        if awaited or self.settings.paused or self.over:
            self._publish()
        if awaited and waited >= self.settings.timeout:
            self.warn(f"Going on without {', '.join(awaited)}: no answer for {waited:.1f} s.")
            self._lockstep.give_up(self.played - 1 + _LISTENER_LAG * self._at_end)


def main() -> None:
    run(Replay)


if __name__ == "__main__":
    main()
