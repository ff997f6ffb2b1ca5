"""The one place where a suite and a seed become a scene."""

from rackinsert_ros.frames import TrialInfo
from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.board.scene import board_scene
from rackinsert_ros.world.home import check_home
from rackinsert_ros.world.own_scene import own_scene
from rackinsert_ros.world.rack.scene import rack_scene, stored_rack_scene
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import Suite


def build_scene(suite: Suite, seed: int) -> Scene:
    """Draw a trial and compile it. Raises `InputError` if a file of the user's cannot serve."""
    if suite.cell == "rack":
        return rack_scene(suite, seed)
    scene = _board_or_own_scene(suite, seed)
    home = scene.start - scene.start_offset
    source = "the suite's home" if suite.home else "the scene's home posture"
    check_home(scene.model, scene.parts.joints, home, source, suite.layout.start_joints)
    return scene


def stored_scene(suite: Suite, info: TrialInfo) -> Scene:
    """The scene of a trial that has run, even if its settings would be refused for a new one."""
    if suite.cell == "rack":
        return stored_rack_scene(suite, info.seed, info.task.socket_pose)
    return _board_or_own_scene(suite, info.seed)


def _board_or_own_scene(suite: Suite, seed: int) -> Scene:
    if suite.scene is not None:
        return own_scene(suite.scene, suite, draw_trial(suite, seed))
    return board_scene(suite, draw_trial(suite, seed))
