from setuptools import find_packages, setup

NAME = "swarmlead_gazebo"
NODES = ("relay", "truth")

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"{node} = {NAME}.{node}:main" for node in NODES]},
    extras_require={"test": ["pytest"]},
)
