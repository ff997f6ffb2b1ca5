# The defaults of the `visual` controller. Units are SI. docs/cameras.md gives its method.
position_error: 0.025        # of the task's estimate, per axis, at most
orientation_error_deg: 10.0  # likewise
min_support: 0.2             # if the images show a smaller share of the ports' edges, it gives up
tactile:                     # parameters of `tactile`, which takes over
  position_error: 0.0075     # for the grasp's error, which is not measured, and a poor calibration
  depth_error: 0.003
