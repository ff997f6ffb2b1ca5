# `contact`, with an estimate so poor that the port must be found by looking.
extends: contact
panel:
  start_distance: 0.11    # m; the target is in view, and the plug clear of its neighbours
errors:
  socket_position: 0.025  # m, more than from one port to the next
  socket_orientation_deg: 10.0
appearance:
  lighting: true
  colours: true
cameras:                  # three on the wrist, of 224 x 224 pixels, at 10 Hz
  exposure: [0.7, 1.2]    # a gain, drawn for each camera
  noise: [1.0, 5.0]       # grey levels, Gaussian, one sigma
  position_error: 0.0002  # m, of each true mount; this and the next are Gaussian, one sigma, per axis
  orientation_error_deg: 0.05
