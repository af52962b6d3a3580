from pathlib import Path

from setuptools import find_packages, setup

NAME = "swarmlead_ros"
MODULES = sorted(Path(__file__).parent.glob(f"{NAME}/*.py"))
NODES = [module.stem for module in MODULES if b"\ndef main(" in module.read_bytes()]

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["*.*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = {NAME}.{node}:main" for node in NODES]},
    extras_require={"test": ["pytest"]},
)
