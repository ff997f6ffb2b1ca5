"""Importing this registers `RackInsert-v0` and `RackInsert-v1`. See docs/gymnasium.md."""

from rackinsert_ros.control.policy.actions import ACTION_NAMES
from rackinsert_ros.control.policy.demonstrations import demonstration, stored_ticks
from rackinsert_ros.control.policy.onnx_file import OnnxPolicy
from rackinsert_ros.control.policy.state import STATE_NAMES
from rackinsert_ros.errors import import_extra
from rackinsert_ros.gym.options import as_controller
from rackinsert_ros.gym.privileged import PRIVILEGED_NAMES
from rackinsert_ros.runs.exports.lerobot.environment import dataset_keywords

__all__ = [
    "ACTION_NAMES",
    "PRIVILEGED_NAMES",
    "STATE_NAMES",
    "OnnxPolicy",
    "as_controller",
    "dataset_keywords",
    "demonstration",
    "stored_ticks",
]

_gymnasium = import_extra("gymnasium", "gym")
_gymnasium.register("RackInsert-v0", entry_point="rackinsert_ros.gym.environment:RackInsertEnv")
_gymnasium.register("RackInsert-v1", entry_point="rackinsert_ros.gym.environment_v1:RackInsertV1")
# v1 does not replace v0. Under one name, Gymnasium would warn each user of v0 that it is out of
# date, and `make("RackInsert")` would no longer give it.
_gymnasium.spec("RackInsert-v1").name = "RackInsert-v1"
