"""`swarmlead demo`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swarmlead.errors import InputError
from swarmlead_cli import options

_INTERRUPTED = 130
_NO_RCLPY = """the demo runs ROS 2 nodes, and this Python cannot load rclpy ({cause}). Either
  - on Linux x86_64, install swarmlead with its `ros` extra, or run `make demo` in a checkout;
  - source a ROS 2 install and build with colcon, or use the Docker image (docs/install.md);
  - or run the same rally without ROS: swarmlead simulate rally --out run.csv"""


class Backend(str, Enum):
    sim = "sim"
    gazebo = "gazebo"


def demo(
    headless: Annotated[
        bool, Option("--headless", help="Leave out the browser view, and run flat out.")
    ] = False,
    scenario: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="What to run.  [default: rally; lab in Gazebo]"),
    ] = None,
    backend: Annotated[
        Backend, Option(case_sensitive=False, help="What moves the robots.")
    ] = Backend.sim,
    policy: options.PolicyName = None,
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    speed: Annotated[
        float | None,
        Option(help="Times real time; 0 is flat out.  [default: 3; 0 if headless; 1 in Gazebo]"),
    ] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="The browser view's port.  [default: 5006, or a free one]"),
    ] = None,
    stay: Annotated[
        bool | None,
        Option(
            "--stay/--no-stay",
            help="Keep running after the outcome, until Ctrl-C.  [default: if a browser opened]",
            show_default=False,
        ),
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FOLDER", help="Record the run there, as an MCAP bag.")
    ] = None,
    picture: Annotated[
        Path, Option(metavar="FILE", help="Where to save the picture of the run.")
    ] = Path("swarmlead-demo.png"),
    as_json: options.Json = False,
) -> None:
    """Watch learned leaders bring a swarm to its goal, over ROS 2 on this machine only."""
    try:
        import rclpy.node  # noqa: F401
    except ImportError as error:
        raise InputError(_NO_RCLPY.format(cause=str(error).splitlines()[0])) from None
    from swarmlead_cli import demo_run

    given = {
        "scenario": scenario,
        "policy": policy,
        "agents": agents,
        "leaders": leaders,
        "steps": steps,
        "seed": seed,
        "speed": speed,
        "view": not headless,
        "port": demo_run.usual_port() if port is None else port,
        "record": record and str(record),
    }
    settings = {key: value for key, value in given.items() if value is not None}
    plan = demo_run.in_gazebo(settings) if backend is Backend.gazebo else demo_run.in_sim(settings)
    if not demo_run.show(plan, picture, stay, as_json):
        raise Exit(_INTERRUPTED)
