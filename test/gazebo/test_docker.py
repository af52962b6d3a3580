"""The Docker files against the rest of the project. Building them needs an engine."""

import dataclasses
import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]


def test_each_service_gives_its_launch_file_arguments_that_it_takes():
    pytest.importorskip("rclpy")
    from swarmlead.settings import build
    from swarmlead_gazebo.graph import LaunchOptions
    from swarmlead_ros.fleet.graph import TurtlebotOptions
    from swarmlead_ros.graph import SimOptions

    options = {"sim": SimOptions, "gazebo": LaunchOptions, "fleet": TurtlebotOptions}
    assert SERVICES.keys() == options.keys()
    for name, service in SERVICES.items():
        file, *arguments = service["command"][3:]
        assert options[name].__name__ in (ROOT / "launch" / file).read_text()
        defaults = dict(re.sub(r"\$\{\w+:-(.*)}", r"\1", word).split(":=") for word in arguments)
        assert defaults.keys() <= {field.name for field in dataclasses.fields(options[name])}
        assert build(options[name], defaults).rviz


def test_only_the_fleet_has_a_network_and_nothing_starts_unasked():
    modes = {name: service["network_mode"] for name, service in SERVICES.items()}
    assert modes == {"sim": "none", "gazebo": "none", "fleet": "host"}
    assert all(service["profiles"] and "restart" not in service for service in SERVICES.values())


def test_what_the_image_copies_exists_and_is_in_its_context():
    copied = re.findall(r"^COPY (?:--\S+ )?(\S+)", (ROOT / "docker/Dockerfile").read_text(), re.M)
    let_in = re.findall(r"^!(\S+)", (ROOT / ".dockerignore").read_text(), re.M)
    assert sorted(copied) == sorted(let_in)
    assert all((ROOT / path).exists() for path in copied)
