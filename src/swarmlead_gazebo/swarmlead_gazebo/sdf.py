"""SDF elements. They are built as a tree, so no name or path can turn into markup."""

from xml.etree.ElementTree import Element

Colour = tuple[float, float, float]


def element(tag: str, name: str | None = None, /, *children: Element, **values: object) -> Element:
    """`<tag name=...>` around `children`, and a child with plain text for each of `values`."""
    made = Element(tag, {"name": name} if name else {})
    for key, value in values.items():
        child = Element(key)
        child.text = _text(value)
        made.append(child)
    made.extend(children)
    return made


def system(library: str, /, **settings: object) -> Element:
    """One of Gazebo's own systems, such as "diff-drive"."""
    kind = library.title().replace("-", "")
    plugin = element("plugin", f"gz::sim::systems::{kind}", **settings)
    plugin.set("filename", f"gz-sim-{library}-system")
    return plugin


def shape(kind: str, /, **sizes: object) -> Element:
    return element("geometry", None, element(kind, **sizes))


def at(x: float = 0, y: float = 0, z: float = 0, roll: float = 0) -> tuple[float, ...]:
    return x, y, z, roll, 0, 0


def visual(name: str, geometry: Element, pose: tuple[float, ...], colour: Colour) -> Element:
    material = element("material", ambient=(*colour, 1), diffuse=(*colour, 1))
    return element("visual", name, geometry, material, pose=pose)


def collision(name: str, geometry: Element, pose: tuple[float, ...], grip: float = 1) -> Element:
    friction = element("friction", None, element("ode", mu=grip, mu2=grip))
    return element("collision", name, geometry, element("surface", None, friction), pose=pose)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_text, value))
    if isinstance(value, float):
        return f"{value:.9g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
