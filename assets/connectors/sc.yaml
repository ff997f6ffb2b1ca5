# Units are SI. AIC is Intrinsic's AI for Industry Challenge.
description: a simplex SC fibre connector, keyed by two cut corners
outline:                                  # 9.0 x 7.3 mm is AIC's; the cuts are an estimate
  polygon: [[0.0045, -0.00365], [0.0045, 0.00285], [0.0037, 0.00365],
            [-0.0037, 0.00365], [-0.0045, 0.00285], [-0.0045, -0.00365]]
clearance: 0.0002                         # estimate
depth: 0.01564                            # AIC's adapter
chamfer: 0.0003                           # estimate
plug_chamfer: 0.0002                      # estimate
mating_force: 15                          # estimate
retention_force: 40                       # estimate
damage_force: 60                          # estimate
side_force_limit: 20                      # estimate
bending_limit: 0.6                        # estimate
body: [0.009, 0.008]                      # estimate
mass: 0.008                               # estimate
colour: [0.1, 0.6, 0.3]
