# Units are SI.
description: a round steel peg with no latch, which seats against a light spring
outline: {circle: 0.008}                  # our choice, as is every figure here
clearance: 0.0001
depth: 0.020
latch: false
chamfer: 0.0003
plug_chamfer: 0.0002
mating_force: 3
damage_force: 80
side_force_limit: 40
bending_limit: 1.5
body: [0.010, 0.010]
mass: 0.025
colour: [0.55, 0.57, 0.6]
