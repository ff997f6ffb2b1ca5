{
  "cell": "board",
  "time_limit": 30.0,
  "control_period": 0.02,
  "timestep": null,
  "connectors": [
    "sfp",
    "sc"
  ],
  "ports": [],
  "friction": [
    0.4,
    0.4
  ],
  "home": null,
  "layout": {
    "board_position": 0.05,
    "board_yaw_deg": 10.0,
    "card_slide": 0.022,
    "adapter_slide": 0.055,
    "start_joints": 0.1
  },
  "errors": {
    "socket_position": 0.0,
    "socket_orientation_deg": 0.0,
    "grasp_position": 0.0,
    "grasp_orientation_deg": 0.0
  },
  "noise": {
    "force": 0.0,
    "torque": 0.0,
    "joint": 0.0,
    "force_bias": 0.0,
    "torque_bias": 0.0,
    "force_drift": 0.0,
    "torque_drift": 0.0
  },
  "scene": null,
  "names": {
    "joints": [
      "shoulder_pan_joint",
      "shoulder_lift_joint",
      "elbow_joint",
      "wrist_1_joint",
      "wrist_2_joint",
      "wrist_3_joint"
    ],
    "actuators": null,
    "plug_tip": "plug_tip",
    "socket_mouth": "socket_mouth",
    "socket_bottom": "socket_bottom",
    "force_sensor": null,
    "torque_sensor": null,
    "gripper_actuator": null
  },
  "scoring": "default",
  "cameras": null,
  "arm": null,
  "panel": {
    "tilt_deg": [
      45.0,
      45.0
    ],
    "position": 0.0,
    "yaw_deg": 0.0,
    "roll_deg": 0.0,
    "reach": 0.5,
    "sideways": 0.0,
    "heading_deg": 0.0,
    "height": 0.42,
    "occupied": 0.0,
    "start_distance": 0.06,
    "start_position": 0.0
  },
  "cable": {
    "pull": [
      3.0,
      3.0
    ],
    "stiffness": [
      0.002,
      0.002
    ]
  },
  "grip": [
    65.0,
    65.0
  ],
  "latency": [
    0.0,
    0.0
  ],
  "clearance_scale": 1.0,
  "appearance": {
    "lighting": false,
    "colours": false
  }
}
