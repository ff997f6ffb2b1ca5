# One fixed trial: every seed gives the same one.
cell: board
time_limit: 30.0      # s
control_period: 0.02  # s
