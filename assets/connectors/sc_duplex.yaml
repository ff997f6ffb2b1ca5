# Units are SI. AIC is Intrinsic's AI for Industry Challenge.
name: sc
description: the task board's duplex SC connector, in a loose adapter with no latch
outline: {rectangle: [0.009, 0.0073]}     # AIC's collision box
prongs: [-0.00635, 0.00635]               # AIC's
clearance: [0.00071, 0.0008]              # AIC's
depth: 0.01564                            # AIC's adapter
symmetry: 1
chamfer: 0
plug_chamfer: 0
latch: false
mating_force: 0
link_up_time: null
damage_force: 120                         # estimate: twice a simplex plug's, as are the next two
side_force_limit: 40
bending_limit: 1.2
body: [0.023, 0.009]                      # estimate
protrusion: 0.00236                       # estimate
mass: 0.040                               # AIC's
colour: [0.3, 0.62, 1.0]
