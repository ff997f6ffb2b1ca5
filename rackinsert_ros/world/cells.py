"""The one place where a suite and a seed become a scene."""

from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.board.scene import board_scene
from rackinsert_ros.world.own_scene import own_scene
from rackinsert_ros.world.rack.scene import rack_scene
from rackinsert_ros.world.scene import Scene
from rackinsert_ros.world.suite import Suite


def build_scene(suite: Suite, seed: int) -> Scene:
    """Draw a trial and compile it. Raises `InputError` if a file of the user's cannot serve."""
    if suite.cell == "rack":
        return rack_scene(suite, seed)
    if suite.scene is not None:
        return own_scene(suite.scene, suite, draw_trial(suite, seed))
    return board_scene(suite, draw_trial(suite, seed))
