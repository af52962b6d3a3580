from pathlib import Path

from setuptools import find_packages, setup

NAME = "swarmlead_bringup"
PATTERNS = ("launch/*.py", "config/*.*", "config/*/*.*")
SHARED = [path for pattern in PATTERNS for path in sorted(Path().glob(pattern))]

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{path.parent}", [str(path)]) for path in SHARED),
    ],
    extras_require={"test": ["pytest"]},
)
