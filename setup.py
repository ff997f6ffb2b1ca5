"""Metadata for pip and colcon alike."""

import os
from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "rackinsert_ros"
ARMV8_TOOLS = ("assemble", "emulate", "disassemble", "blink")
WHEEL_PLATFORM = "sys_platform == 'linux' and platform_machine == 'x86_64'"
DEVICE_LIBRARIES = {
    "ur": "ur-rtde>=1.6",
    "franka": "franky-control>=2.0",
    "robotiq": "pyrobotiqgripper>=3.3",
    "dynamixel": "dynamixel-sdk>=4.1",
    "optitrack": "natnet>=0.3",
    "realsense": "pyrealsense2>=2.56",
}


def shared(*folders: str) -> list[tuple[str, list[str]]]:
    files = (path for folder in folders for path in sorted(Path(folder).rglob("*.*")))
    return [
        (f"share/{PACKAGE}/{path.parent.as_posix()}", [path.as_posix()])
        for path in files
        if "__pycache__" not in path.parts
    ]


def scripts(folder: str) -> list[str]:
    return [path.as_posix() for path in sorted(Path("scripts", folder).iterdir())]


setup(
    name=PACKAGE,
    version="0.3.0",
    description="A ROS 2 and MuJoCo benchmark for robotic cable insertion",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[f"{PACKAGE}*", "armv8_tools*"]),
    package_data={PACKAGE: ["py.typed", "**/*.j2", "**/*.xml"], "armv8_tools": ["programs/*.s"]},
    data_files=[
        # colcon finds one package here, so that one also installs the marker of armv8_tools.
        (
            "share/ament_index/resource_index/packages",
            [f"resource/{PACKAGE}", "resource/armv8_tools"],
        ),
        ("lib/armv8_tools", scripts("armv8_tools")),
        (f"lib/{PACKAGE}", scripts(PACKAGE)),
        # colcon hides console scripts in lib/, and ties them to its own Python. These are on the
        # workspace's PATH, and run the active venv's. pip puts the console scripts there itself.
        *([("bin", scripts("bin"))] if os.environ.get("COLCON") else []),
        (f"share/{PACKAGE}", ["package.xml"]),
        ("share/armv8_tools", ["armv8_tools/package.xml"]),
        *shared("assets", "config", "launch"),
    ],
    install_requires=[
        "cloudpickle>=3.0",
        "filelock>=3.13",
        "jinja2>=3.1",
        "mujoco>=4.2,<4.3",
        "numba>=0.68",
        "numpy>=1.26",
        "pillow>=10.1",
        "pydantic>=2.7",
        "pyopengl>=3.1",
        "rich>=13",
        "rosbags>=0.11",
        "ruamel.yaml>=0.19.1",
        "scipy>=1.11",
        "shapely>=2.0",
    ],
    extras_require={
        "ros": [
            f"ros-jazzy-rclpy[fastrtps]==7.1.6; {WHEEL_PLATFORM}",
            f"ros-jazzy-common-interfaces==5.3.6; {WHEEL_PLATFORM}",
            # Without it, rosbags takes longer over a bag's metadata than over its messages.
            f"ruamel.yaml.clib>=0.2.15; {WHEEL_PLATFORM}",
        ],
        "aic": ["greenlet>=3.0", "transforms3d>=0.4.2"],  # the second is for AIC's CheatCode
        # pycollada is for a URDF's DAE files.
        "mesh": ["fast-simplification>=0.1.9", "pycollada>=0.8", "shapely>=2.1", "trimesh>=4.6"],
        "video": ["imageio-ffmpeg>=0.5"],
        # Later releases of OpenCV would put NumPy 2 over the 1.26 of an installed Jazzy.
        "vision": ["opencv-python-headless>=4.10.0.84,<4.12"],
        # It writes datasets without LeRobot. Later releases of pyarrow refuse Jazzy's NumPy 1.26.
        "lerobot": ["imageio-ffmpeg>=0.5", "pyarrow>=15,<26"],
        "teleop": ["pygame-ce>=2.5.2"],
        "gym": ["gymnasium>=1.1"],
        "onnx": ["onnxruntime>=1.18"],
        "train": [
            "gymnasium>=1.1",
            "onnx>=1.17",
            "onnxruntime>=1.18",
            "stable-baselines3>=2.7",
            "torch>=2.7",
        ],
        # runs/workers/cluster.py patches a private method of Ray, which any release may rename.
        "ray": ["ray>=2.61,<2.62"],
        # pclick pins a pyzmq that has no wheel for 3.14, and a protobuf that fails there.
        "click": ["pclick==0.5.15; python_version < '3.14'"],
        **{device: [library] for device, library in DEVICE_LIBRARIES.items()},
        # The tests' peers are installed only where they have wheels. Elsewhere their tests skip.
        "test-devices": [
            f"{DEVICE_LIBRARIES['ur']}; {WHEEL_PLATFORM} and python_version < '3.13'",
            *(
                f"{DEVICE_LIBRARIES[device]}; {WHEEL_PLATFORM}"
                for device in ("franka", "dynamixel", "optitrack", "realsense")
            ),
        ],
        # These would put NumPy 2 over the 1.26 that an installed Jazzy is built against.
        "test-numpy2": [
            f"{library}; {WHEEL_PLATFORM}"
            for library in (DEVICE_LIBRARIES["robotiq"], "franky-sim>=1.0.4")
        ],
        "test": [
            "hypothesis",
            "ipykernel",
            "onnx; python_version < '3.13'",  # later ones need a newer protobuf than pclick allows
            "psutil",
            "pytest",
            "pytest-xdist",
            "pytransform3d",
            "pyvcd",
            "unicorn",
            f"ur-analytic-ik; {WHEEL_PLATFORM} and python_version < '3.12'",
        ],
        "lint": ["griffelib", "import-linter", "mypy", "ruff"],
    },
    entry_points={
        "console_scripts": [
            f"rackinsert = {PACKAGE}.cli.main:main",
            *(f"armv8-{tool} = armv8_tools.cli.{tool}:main" for tool in ARMV8_TOOLS),
        ],
    },
)
