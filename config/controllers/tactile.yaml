# The defaults of the `tactile` controller. Units are SI. docs/controllers.md gives its strategy.
position_error: 0.003    # between plug and port, per axis, at most
approach_speed: 0.15
touch_speed: 0.02
search_speed: 0.014
search_pitch: 0.0007     # between turns of the spiral
insert_speed: 0.04
press_force: 6.0         # on the rim, while searching
drag_force: 6.0          # sideways, at most
search_stiffness: 6000.0
turn_stiffness: 3.0
wiggle_torque: 0.08      # while the plug sticks
wiggle_frequency: 2.0
entry_depth: 0.0016      # past the rim, from which the plug counts as in the opening
