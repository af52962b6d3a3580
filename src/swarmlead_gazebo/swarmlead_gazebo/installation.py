"""Where Gazebo is, and what its programs need in their environment."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from swarmlead.errors import InputError

VARIABLE = "SWARMLEAD_GAZEBO"
_OF_CHECKOUT = Path(__file__).parents[3] / ".tools" / "gazebo"
_PREFIXES = ("lib/python3*/site-packages", "lib/python3/dist-packages")


@dataclass(frozen=True)
class Gazebo:
    prefix: Path

    @property
    def gz(self) -> Path:
        return self.prefix / "bin" / "gz"

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python3"

    @property
    def has_bindings(self) -> bool:
        return any(any(self.prefix.glob(f"{lib}/gz/transport1[34]")) for lib in _PREFIXES)

    @property
    def environment(self) -> dict[str, str]:
        """A conda environment is activated, and shielded from a sourced ROS's own Gazebo."""
        if not (self.prefix / "conda-meta").is_dir():
            return {}
        return {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "LD_LIBRARY_PATH": "",
            "GZ_CONFIG_PATH": str(self.prefix / "share" / "gz"),
            # Away from share/gz/protos, where two releases' descriptors clash in 400 warnings.
            "GZ_MSGS_INSTALL_PREFIX": str(self.prefix / "lib"),
            "OGRE2_RESOURCE_PATH": str(self.prefix / "lib" / "OGRE-Next"),
        }


def find_gazebo(with_python: bool) -> Gazebo:
    """The one that `SWARMLEAD_GAZEBO` names, or else the checkout's, or else the one on `PATH`."""
    named, on_path = os.environ.get(VARIABLE), shutil.which("gz")
    usual = [_OF_CHECKOUT, *([Path(on_path).resolve().parents[1]] if on_path else [])]
    prefixes = [Path(named).expanduser().absolute()] if named else usual
    found = [gazebo for gazebo in map(Gazebo, prefixes) if gazebo.gz.is_file()]
    for gazebo in found:
        if gazebo.has_bindings or not with_python:
            return gazebo
    if found:
        raise InputError(
            f"the Gazebo in {found[0].prefix} has no Python bindings for the relay; run `make "
            "gazebo` in the checkout, or use gazebo.launch.py with ros_gz_bridge"
        )
    cause = f"{VARIABLE} is {named}, which has no bin/gz" if named else "Gazebo is not installed"
    raise InputError(
        f"{cause}; run `make gazebo` in the checkout, or set {VARIABLE} to a conda environment "
        "with gz-sim8, gz-transport14-python and gz-msgs11-python"
    )
