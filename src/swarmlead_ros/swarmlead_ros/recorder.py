"""The recorder node: writes the swarm's state, and what is said of it, to an MCAP bag."""

import functools
import itertools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.serialization import serialize_message

from swarmlead.errors import InputError
from swarmlead.files import check_writable
from swarmlead.recordings.bags.writer import BagWriter, Channel
from swarmlead.settings import Settings
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.parameters import parameter

_FLUSH_SECONDS = 0.1
_SAVE_SECONDS = 5.0
_QUIET_SECONDS, _DRAIN_SECONDS = 0.3, 2.0
# No commands: a bag that is played on a lab's network must not drive its robots.
_REPORTS: tuple[wire.Topic[Any], ...] = (
    wire.NAMES,
    wire.GOAL,
    wire.STATUS,
    wire.TRUTH,
    observer_wire.LEADERS,
    observer_wire.LIKELIEST,
    observer_wire.HINTS,
)


@dataclass(frozen=True)
class Parameters(Settings):
    folder: str = parameter("", "Where to write the bag. Unset: a new folder, named by the time.")


def _channel(topic: wire.Topic[Any]) -> Channel:
    kind = f"{topic.message.__module__.partition('.')[0]}/msg/{topic.message.__name__}"
    return Channel(f"/{topic.name}", kind, topic.qos.durability == DurabilityPolicy.TRANSIENT_LOCAL)


def bag_folder(wish: str) -> Path:
    """The folder itself if it is new or empty, and else a new one inside it."""
    folder = Path(wish).expanduser()
    if folder.is_file():
        raise InputError(f"cannot record in {folder}: it is a file, not a folder")
    if (folder / "metadata.yaml").exists() or any(folder.glob("*.mcap")):
        raise InputError(
            f"{folder} holds a bag already, and none is overwritten: name a new folder"
        )
    if not wish or (folder.is_dir() and any(folder.iterdir())):
        folder = _unused(folder / time.strftime("swarm_%Y_%m_%d-%H_%M_%S"))
    check_writable(folder / "metadata.yaml")
    return folder


def _unused(folder: Path) -> Path:
    others = (folder.with_name(f"{folder.name}_{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], others) if not path.exists())


class Recorder(SwarmNode[Parameters]):
    """Each message is filed under the newest state's stamp, so a bag plays at the swarm's pace."""

    def __init__(self) -> None:
        super().__init__("recorder", Parameters)
        self._folder = bag_folder(self.settings.folder)
        self._open(self._folder)
        self._reports: dict[str, bytes] = {}
        for topic in _REPORTS:
            keep = functools.partial(self._on_report, f"/{topic.name}")
            self.create_subscription(topic.message, topic.name, keep, topic.qos, raw=True)
        self.watch_swarm(self._on_state, every_frame=True)
        self.every(_FLUSH_SECONDS, lambda: self._bag.flush())
        self.every(_SAVE_SECONDS, lambda: self._bag.save())

    def close(self) -> None:
        """Take in the messages that are still queued, or the end of a run would be lost."""
        self._heard_at = began = time.monotonic()
        try:
            while self.finished and self.executor:
                self.executor.spin_once(timeout_sec=_QUIET_SECONDS)
                if time.monotonic() > min(self._heard_at + _QUIET_SECONDS, began + _DRAIN_SECONDS):
                    break
        finally:
            self._bag.close()

    def _open(self, folder: Path) -> None:
        self._bag = BagWriter(folder, [_channel(topic) for topic in (wire.STATE, *_REPORTS)])
        self._stamp: int | None = None
        self.get_logger().info(f"Recording in {folder}")

    def _on_report(self, topic: str, data: bytes) -> None:
        if self._stamp is not None and self._reports.get(topic) != data:
            self._bag.add(topic, self._stamp, data)
        self._reports[topic], self._heard_at = data, time.monotonic()

    def _on_state(self, state: wire.State) -> None:
        self._heard_at = time.monotonic()
        if self._stamp is not None and state.stamp < self._stamp:
            if self._stamp - state.stamp < wire.SECOND and state.stamp:
                return  # a late frame
            self._bag.close()
            self._open(_unused(self._folder.resolve()))
            self.warn(f"Time went back, so the recording goes on in {self._bag.folder}")
        stamp = max(state.stamp, 0)
        if self._stamp is None:
            for topic, data in self._reports.items():
                self._bag.add(topic, stamp, data)
        if stamp != self._stamp:
            self._stamp = stamp
            self._bag.add(f"/{wire.STATE.name}", stamp, serialize_message(wire.encode_state(state)))


def main() -> None:
    run(Recorder)


if __name__ == "__main__":
    main()
