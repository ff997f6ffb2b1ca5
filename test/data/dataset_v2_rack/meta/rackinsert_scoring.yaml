{
  "lateral_tolerance": 0.005,
  "depth_tolerance": 0.002,
  "duration": {
    "points": 12.0,
    "best": 5.0,
    "worst": 60.0
  },
  "jerk": {
    "points": 6.0,
    "best": 0.0,
    "worst": 50.0
  },
  "path": {
    "points": 6.0,
    "best": 0.0,
    "worst": 1.0
  },
  "retry_penalty": 2.0,
  "retry_distance": 0.005,
  "measure_jerk": true,
  "partial_depth": 0.001,
  "overshoot_tolerance": 0.002,
  "angle_tolerance_deg": 5.0,
  "wrong_port_penalty": 12.0,
  "force_penalty": {
    "points": 12.0,
    "sustained": 20.0,
    "duration": 1.0,
    "peak": 60.0
  },
  "contact_penalty": 10.0,
  "faults_score_zero": true,
  "graded": {
    "inserted": 54.0,
    "partial": 30.0,
    "proximity": 10.0,
    "time": 20.0,
    "half_time": 7.0,
    "axial_force": 10.0,
    "side_load": 15.0
  }
}
