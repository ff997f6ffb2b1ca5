# Units are SI. AIC is Intrinsic's AI for Industry Challenge.
name: sfp
description: the task board's SFP module, in a loose cage with sharp edges and no latch
outline: {rectangle: [0.01375, 0.00845]}  # AIC's collision box
clearance: [0.00075, 0.001]               # AIC's
depth: 0.0458                             # AIC's cage
symmetry: 1
chamfer: 0
plug_chamfer: 0
latch: false
mating_force: 0
link_up_time: null
damage_force: 80                          # estimate
side_force_limit: 30                      # estimate
bending_limit: 1.0                        # estimate
body: [0.0137, 0.011]                     # estimate
protrusion: 0.0015                        # AIC's
mass: 0.020                               # AIC's
colour: [0.3, 0.62, 1.0]
