"""Turns a graph and its options into a launch description."""

import dataclasses
import difflib
import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription
from swarmlead.errors import InputError
from swarmlead.settings import build
from swarmlead_ros.graph import (
    LAUNCHER,
    NODE_ENVIRONMENT,
    REFUSED,
    REMAPPINGS,
    Graph,
    NodeSpec,
    Options,
    Program,
)

AnyOptions = TypeVar("AnyOptions", bound=Options)


def describe(options: type[AnyOptions], graph: Callable[[AnyOptions], Graph]) -> LaunchDescription:
    """Launch `graph`, with an argument for the namespace and for each field of `options`."""
    fields = dataclasses.fields(options)

    def start(context: LaunchContext) -> list[Action]:
        given = context.launch_configurations
        _warn_of_misspellings(given, [*(field.name for field in fields), "namespace"])
        values = {field.name: given[field.name] for field in fields if given[field.name]}
        return [_action(part, given["namespace"]) for part in graph(build(options, values))]

    arguments = [
        DeclareLaunchArgument(
            field.name,
            default_value=_as_text(field.default),
            description=field.metadata["description"],
        )
        for field in fields
    ]
    namespace = DeclareLaunchArgument(
        "namespace", default_value="", description="Keeps this swarm apart from others."
    )
    return LaunchDescription([*arguments, namespace, OpaqueFunction(function=start)])


def _warn_of_misspellings(given: Iterable[str], known: list[str]) -> None:
    """Only a warning, since a file that includes ours shares its own arguments with it."""
    for name in given:
        if name not in known and (near := difflib.get_close_matches(name, known, 1)):
            get_logger("swarmlead").warning(f"'{name}' is ignored; did you mean '{near[0]}'?")


def _as_text(default: Any) -> str:
    if isinstance(default, bool):
        return str(default).lower()
    return "" if default is None else str(default)


def _action(part: NodeSpec | Program, namespace: str) -> Action:
    def on_exit(event: ProcessExited, _: LaunchContext) -> None:
        if event.returncode == REFUSED:  # any other node may be restarted by hand
            raise InputError(f"{part.name} refused to start; its reason is above")

    if isinstance(part, Program):
        return ExecuteProcess(
            cmd=list(part.command), name=part.name, additional_env=part.environment, output="screen"
        )
    if part.package not in get_packages_with_prefixes():  # found out before any node starts
        raise InputError(f"{part.name} needs the ROS package {part.package}, which is missing")
    return Node(
        package=part.package,
        executable=part.executable,
        name=part.name,
        namespace=namespace or None,
        parameters=[part.parameters] if part.parameters else None,
        remappings=list(REMAPPINGS),
        arguments=list(part.arguments),
        additional_env=NODE_ENVIRONMENT | {LAUNCHER: str(os.getpid())} | part.environment,
        output="screen",
        on_exit=on_exit,
    )
