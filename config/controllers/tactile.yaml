# The defaults of the `tactile` controller. Units are SI. docs/baselines.md gives its strategy.
position_error: 0.003        # between plug and port, per axis, at most
# depth_error: 0.003         # if that is less along the port; further in, the plug counts as entered
approach_speed: 0.15
touch_speed: 0.02
search_speed: 0.014
search_pitch: 0.0007         # between turns of the spiral
insert_speed: 0.035
press_force: 6.0             # on the rim, while searching
drag_force: 8.0              # sideways, at most
sink_force: 9.0              # once the plug dips
jam_force: 14.0              # at most, before the latch
search_stiffness: 6000.0     # sideways
search_turn_stiffness: 30.0  # against tilting
turn_stiffness: 5.0          # otherwise
turn_yield: 1.0              # 1 lets the walls turn the target, and 0 holds it
retry_roll: 0.03             # rad, to one side and then the other
torque_gain: 1.2             # with which the arm adds to the torque of the walls
trim_rate: 4.0               # 1/s, at which that help grows while the plug sticks
wiggle_torque: 0.06          # while the plug sticks
wiggle_frequency: 0.9
dip_depth: 0.00015           # from which it stops dragging, and lets the plug sink
entry_depth: 0.0016          # past the rim, from which the plug counts as in the opening
