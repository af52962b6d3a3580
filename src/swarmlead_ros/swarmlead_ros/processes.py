"""Runs a graph as child processes, with no ROS install and no way out of this machine."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from swarmlead.errors import InputError
from swarmlead_ros.graph import NODE_ENVIRONMENT, REFUSED, REMAPPINGS, Graph, NodeSpec, Program

# Leads the children's process group, and ends the group when its input closes, as it does
# however this process dies.
_KEEPER = 'trap "" INT TERM HUP; read _; kill -TERM 0; sleep 5; rm -rf "$0"; kill -KILL 0'
_SECONDS_TO_END = 10.0
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_LOCALHOST_ONLY",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "CYCLONEDDS_URI",
    "GZ_RELAY",
)


def keep_discovery_local() -> None:
    """Confine this process and its children to this machine, whatever the shell had set up."""
    for variable in _WAYS_OUT:
        os.environ.pop(variable, None)
    if "cyclonedds" not in os.environ.get("RMW_IMPLEMENTATION", ""):
        os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"  # others may ignore the range
    if os.environ.get("ROS_DISTRO") == "humble":  # which has no discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", SKIP_DEFAULT_XML_FILE="1", GZ_IP="127.0.0.1"
    )


def private_namespace(prefix: str) -> str:
    """A namespace that no robot and no other run has."""
    return f"/{prefix}_{secrets.token_hex(4)}"


def command_of(node: NodeSpec, namespace: str) -> list[str]:
    """The command line that runs one of our nodes."""
    command = [sys.executable, "-m", f"{node.package}.{node.executable}", *node.arguments]
    command.append("--ros-args")
    for old, new in (("__ns", namespace), ("__node", node.name), *REMAPPINGS):
        command += ["-r", f"{old}:={new}"]
    for key, value in node.parameters.items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return command


class Processes:
    """A running graph, as a context manager. No child outlives it, nor this process."""

    def __init__(self, graph: Graph, namespace: str) -> None:
        self.namespace = namespace
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.graph = {part.name: part for part in graph}
        self._read_to: Counter[str] = Counter()

    def __enter__(self) -> "Processes":
        keep_discovery_local()
        self._logs = Path(tempfile.mkdtemp(prefix="swarmlead-"))
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, str(self._logs)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=os.setpgrp,
        )
        try:
            for part in list(self.graph.values()):
                self.start(part)
        except BaseException:
            self.__exit__()
            raise
        return self

    def start(self, part: NodeSpec | Program) -> None:
        """Start one more part, or start one again that has ended."""
        environment = os.environ | NODE_ENVIRONMENT | {"ROS_LOG_DIR": str(self._logs)}
        command = part.command if isinstance(part, Program) else command_of(part, self.namespace)
        self.graph[part.name] = part
        with (self._logs / f"{part.name}.out").open("ab") as log:
            self.children[part.name] = subprocess.Popen(
                command,
                env=environment | part.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                preexec_fn=lambda: os.setpgid(0, self._keeper.pid),
            )

    def output(self, name: str) -> str:
        """What a part has printed so far."""
        return (self._logs / f"{name}.out").read_text(errors="replace")

    def news(self) -> list[str]:
        """The whole lines that the parts have printed since the last call."""
        lines: list[str] = []
        for name in self.graph:
            with (self._logs / f"{name}.out").open("rb") as log:
                log.seek(self._read_to[name])
                whole, newline, _ = log.read().rpartition(b"\n")
            self._read_to[name] += len(whole + newline)
            lines += whole.decode(errors="replace").splitlines()
        return lines

    def check(self) -> None:
        """Raise, with its last words, if a part has ended."""
        for name, child in self.children.items():
            if child.poll() is not None:
                self._check_refusal(name)
                ending = f"{name} ended with status {child.returncode}"
                raise ChildProcessError("\n".join([ending, *self.output(name).splitlines()[-15:]]))

    def finish(self) -> None:
        """End every part, and raise if one could not finish its work, such as a recording."""
        self._ask_to_end()
        for name in self.children:
            self._check_refusal(name)

    def _check_refusal(self, name: str) -> None:
        reasons = re.findall("^error: (.*)", self.output(name), re.MULTILINE)
        if reasons and self.children[name].returncode == REFUSED:
            raise InputError(f"{name}: {reasons[-1]}")

    def _ask_to_end(self) -> None:
        os.killpg(self._keeper.pid, signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_END
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))

    def __exit__(self, *_: object) -> None:
        try:
            self._ask_to_end()
        finally:
            os.killpg(self._keeper.pid, signal.SIGKILL)
            for child in self.children.values():
                child.wait()
            self._keeper.communicate()
            shutil.rmtree(self._logs, ignore_errors=True)
