# Units are SI.
description: a USB Type-A plug
outline: {rectangle: [0.012, 0.0045]}     # estimate
clearance: [0.0005, 0.0006]               # estimate
depth: 0.0087                             # estimate
symmetry: 1                               # the tongue lets it mate only one way up
chamfer: 0.0004                           # estimate
plug_chamfer: 0.0001                      # estimate
mating_force: 20                          # estimate
retention_force: 10                       # estimate
damage_force: 70                          # estimate
side_force_limit: 30                      # estimate
bending_limit: 1.0                        # estimate
body: [0.016, 0.008]                      # estimate
mass: 0.010                               # estimate
colour: [0.16, 0.16, 0.17]
