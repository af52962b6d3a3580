"""A roster's room, goal and robots as a Gazebo world."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from swarmlead_gazebo.robot import robot_model
from swarmlead_gazebo.sdf import at, collision, element, shape, system, visual
from swarmlead_ros.fleet.roster import Roster, half_arena

WORLD = "swarmlead"
STEP_SECONDS = 0.01  # the clock is published at every step, and each node on it pays for that
_WALL_HEIGHT, _WALL_THICKNESS = 0.25, 0.1
_FLOOR, _WALL, _GOAL = (0.8, 0.8, 0.78), (0.5, 0.5, 0.52), (0.42, 0.72, 0.58)


def world_sdf(roster: Roster, speed: float = 1.0, pictures: Path | None = None) -> str:
    """The world, capped at `speed` times real time. A camera saves to the folder `pictures`."""
    scenario = roster.load_scenario()
    half_x, half_y = half_arena(scenario).tolist()
    goal = shape("cylinder", radius=scenario.goal_radius * scenario.scale.metres, length=0.002)
    room = element(
        "link",
        "room",
        collision("floor", shape("plane", normal=(0, 0, 1)), at()),
        visual("floor", shape("box", size=(2 * half_x, 2 * half_y, 0.02)), at(z=-0.01), _FLOOR),
        visual("goal", goal, at(roster.goal.x, roster.goal.y), _GOAL),
        *_walls(half_x, half_y),
    )
    physics = element("physics", "physics", max_step_size=STEP_SECONDS, real_time_factor=speed)
    physics.set("type", "dart")
    sun = element("light", "sun_", cast_shadows=True, direction=(0.3, 0.4, -0.9), diffuse=(1, 1, 1))
    sun.set("type", "directional")
    world = element(
        "world",
        WORLD,
        physics,
        system("physics"),
        system("user-commands"),
        system("scene-broadcaster"),
        element("scene", ambient=(0.6, 0.6, 0.6), background=(1, 1, 1), grid=False),
        sun,
        element("model", "room_", room, static=True),
        *(_camera(half_x, half_y, pictures) if pictures else ()),
        *map(robot_model, roster.robots),
    )
    document = Element("sdf", version="1.9")
    document.append(world)
    indent(document)
    return tostring(document, encoding="unicode") + "\n"


def _walls(half_x: float, half_y: float) -> list[Element]:
    """Their inner faces are the arena's edges."""
    thick, high = _WALL_THICKNESS, _WALL_HEIGHT
    x, y = half_x + thick / 2, half_y + thick / 2
    along_x, along_y = (2 * x + thick, thick, high), (thick, 2 * y + thick, high)
    walls = {
        "east": (along_y, at(x, 0, high / 2)),
        "west": (along_y, at(-x, 0, high / 2)),
        "north": (along_x, at(0, y, high / 2)),
        "south": (along_x, at(0, -y, high / 2)),
    }
    return [
        part
        for name, (size, pose) in walls.items()
        for part in (
            collision(name, shape("box", size=size), pose),
            visual(f"{name}_face", shape("box", size=size), pose, _WALL),
        )
    ]


def _camera(half_x: float, half_y: float, folder: Path) -> list[Element]:
    """It looks down on the whole room from the south, and saves a picture every five seconds."""
    tilt, distance = math.radians(50), 2.6 * max(half_x, 1.3 * half_y)
    save = element("save", path=folder)
    save.set("enabled", "true")
    image, clip = element("image", width=1280, height=800), element("clip", far=3 * distance)
    lens = element("camera", None, image, clip, save, horizontal_fov=1.0)
    sensor = element("sensor", "room", lens, update_rate=0.2, topic="/room/image")
    sensor.set("type", "camera")
    y, z = -distance * math.cos(tilt) - 0.17 * half_y, distance * math.sin(tilt)
    pose = (0, y, z, 0, tilt, math.pi / 2)
    camera = element("model", "camera_", element("link", "link", sensor), static=True, pose=pose)
    listener = system("triggered-publisher")  # Gazebo renders only for a subscriber
    SubElement(listener, "input", type="gz.msgs.CameraInfo", topic="/room/camera_info")
    SubElement(listener, "output", type="gz.msgs.Empty", topic="/room/pictured")
    return [system("sensors", render_engine="ogre2"), listener, camera]
