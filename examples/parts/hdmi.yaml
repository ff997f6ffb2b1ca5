# A connector of your own. Units are SI, and every figure here is an estimate.
outline:
  polygon: [[0.00695, 0.002225], [-0.00695, 0.002225], [-0.00695, -0.0007],
            [-0.005, -0.002225], [0.005, -0.002225], [0.00695, -0.0007]]
depth: 0.0075
clearance: 0.0002
mating_force: 20
damage_force: 70
