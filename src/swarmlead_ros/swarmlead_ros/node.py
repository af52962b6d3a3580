"""What every node shares: checked parameters, typed topics, and a clean start and end."""

import dataclasses
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import PublisherEventCallbacks  # its own module differs by distribution
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from swarmlead.errors import InputError
from swarmlead.settings import Settings, build
from swarmlead_ros import wire
from swarmlead_ros.graph import LAUNCHER, REFUSED

FRAMES_A_RECEIPT = 16
_SIGNAL_CHECK_SECONDS = 0.1
P = TypeVar("P")
T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class NoParameters(Settings):
    pass


class SwarmNode(Node, Generic[P]):
    """A node whose parameters are the fields of a dataclass, held in `settings`."""

    def __init__(self, name: str, parameters: type[P], namespace: str | None = None) -> None:
        super().__init__(name, namespace=namespace)
        self.finished = False  # set it to end the process
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        values = {field.name: self._declare(field) for field in dataclasses.fields(parameters)}  # type: ignore[arg-type]
        self.settings: P = build(parameters, values)
        self.add_on_set_parameters_callback(self._change_settings)

    def settings_changed(self) -> None:
        """Called after a live parameter has changed `settings`; may refuse with `InputError`."""

    def close(self) -> None:
        """Called once at the end, on Ctrl-C and after an error too, while topics still work."""

    def publisher(self, topic: wire.Topic[T]) -> Callable[[T], None]:
        """Return a function that encodes a value and publishes it."""
        # The default event handlers slow every wait, and a mismatched subscriber warns by itself.
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self.create_publisher(
            topic.message, topic.name, topic.qos, event_callbacks=quiet
        )
        return lambda value: publisher.publish(topic.encode(value))

    def subscribe(
        self, topic: wire.Topic[T], callback: Callable[[T], object], qos: QoSProfile | None = None
    ) -> None:
        """Call back with each decoded message. An `InputError` is logged, and drops it."""

        def receive(message: Any) -> None:
            try:
                callback(topic.decode(message))
            except InputError as error:
                self.warn(f"Ignored a message on {topic.name}: {error}")

        usual = wire.LATCHED_READER if topic.qos is wire.LATCHED else topic.qos
        self.create_subscription(topic.message, topic.name, receive, qos or usual)

    def watch_swarm(self, callback: Callable[[wire.State], object], every_frame: bool) -> None:
        """Call back once for each stamp of the swarm's state.

        A slow node skips to the newest frame. With `every_frame` it skips none, and sends the
        receipts by which a simulator that lists it among its `listeners` waits for it.
        """
        send_receipt = self.publisher(wire.RECEIPTS) if every_frame else None
        last_stamp, frames = None, 0

        def receive(state: wire.State) -> None:
            nonlocal last_stamp, frames
            repeated, last_stamp = state.stamp == last_stamp, state.stamp
            if send_receipt and (repeated or frames % FRAMES_A_RECEIPT == 0):
                send_receipt(wire.Receipt(state.stamp, self.get_name()))
            if not repeated:
                frames += 1
                callback(state)

        self.subscribe(wire.STATE, receive, wire.QUEUED if every_frame else wire.NEWEST)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """A timer on steady time, which neither a paused simulator nor a clock jump affects."""
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def warn(self, text: str) -> None:
        """Log a warning, at most one a second."""
        self.get_logger().warning(
            text, throttle_duration_sec=1.0, throttle_time_source_type=self._steady_clock
        )

    def _declare(self, field: "dataclasses.Field[Any]") -> Any:
        limits = field.metadata.get("range")
        descriptor = ParameterDescriptor(
            description=field.metadata["description"],
            additional_constraints="From {:,.10g} to {:,.10g}.".format(*limits) if limits else "",
            read_only=not field.metadata.get("live"),
            dynamic_typing=True,  # so that `speed:=2` is as good as `speed:=2.0`
        )
        default = list(field.default) if isinstance(field.default, tuple) else field.default
        return _plain(self.declare_parameter(field.name, default, descriptor).value)

    def _change_settings(self, changes: list[Parameter]) -> SetParametersResult:
        before = self.settings
        ours = {new.name: _plain(new.value) for new in changes if new.name in vars(before)}
        try:
            self.settings = build(type(before), vars(before) | ours)
            self.settings_changed()
        except InputError as error:
            self.settings = before
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


class _LibraryLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        rclpy.logging.get_logger("swarmlead").info(record.getMessage())


def run(make_node: Callable[[], SwarmNode[Any]]) -> None:
    """A node's `main`: spin until Ctrl-C or SIGTERM. Bad input ends it with the reason."""
    node: SwarmNode[Any] | None = None

    def interrupt(*_: object) -> None:
        if node is None:
            sys.exit(0)
        node.finished = True

    # rclpy's own handlers would shut the topics down before `close` can send a last stop.
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    logging.getLogger("swarmlead").addHandler(_LibraryLog())
    logging.getLogger("swarmlead").setLevel(logging.INFO)
    try:
        node = make_node()
        gc.freeze()  # or each full collection would pause the node to walk all of Numba
        try:
            spin(node)
        finally:
            node.close()
            node.destroy_node()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(REFUSED)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a launcher repeats the terminal's Ctrl-C
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        rclpy.try_shutdown()


def spin(node: SwarmNode[Any]) -> None:
    """Run the node's callbacks until it has finished."""
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    launcher = int(os.environ.get(LAUNCHER) or os.getpid())

    def end_with_launcher() -> None:  # ros2 launch leaves its nodes behind on SIGTERM or a failure
        try:
            os.kill(launcher, 0)
        except OSError:
            node.finished = True

    node.every(_SIGNAL_CHECK_SECONDS, end_with_launcher)  # also lets Python handle its signals
    while not node.finished:
        executor.spin_once()
