{
  "cell": "rack",
  "time_limit": 30.0,
  "control_period": 0.02,
  "timestep": null,
  "connectors": [
    {
      "name": "sfp",
      "description": "an SFP transceiver module, into its cage",
      "outline": {
        "rectangle": [
          0.01375,
          0.00845
        ],
        "circle": null,
        "polygon": null
      },
      "depth": 0.0458,
      "clearance": [
        0.00025,
        0.0005
      ],
      "mating_force": 18.0,
      "damage_force": 80.0,
      "latch": true,
      "chamfer": 0.0003,
      "plug_chamfer": 0.0002,
      "mass": 0.02,
      "colour": [
        0.15,
        0.35,
        0.8
      ],
      "symmetry": 1,
      "retention_force": 60.0,
      "side_force_limit": 30.0,
      "bending_limit": 1.0,
      "body": [
        0.0137,
        0.011
      ]
    },
    {
      "name": "sc",
      "description": "a simplex SC fibre connector, keyed by two cut corners",
      "outline": {
        "rectangle": null,
        "circle": null,
        "polygon": [
          [
            0.0045,
            -0.00365
          ],
          [
            0.0045,
            0.00285
          ],
          [
            0.0037,
            0.00365
          ],
          [
            -0.0037,
            0.00365
          ],
          [
            -0.0045,
            0.00285
          ],
          [
            -0.0045,
            -0.00365
          ]
        ]
      },
      "depth": 0.01564,
      "clearance": [
        0.0002,
        0.0002
      ],
      "mating_force": 15.0,
      "damage_force": 60.0,
      "latch": true,
      "chamfer": 0.0003,
      "plug_chamfer": 0.0002,
      "mass": 0.008,
      "colour": [
        0.1,
        0.6,
        0.3
      ],
      "symmetry": null,
      "retention_force": 40.0,
      "side_force_limit": 20.0,
      "bending_limit": 0.6,
      "body": [
        0.009,
        0.008
      ]
    },
    {
      "name": "rj45",
      "description": "an RJ45 network plug, keyed by its latch",
      "outline": {
        "rectangle": null,
        "circle": null,
        "polygon": [
          [
            0.00584,
            -0.004
          ],
          [
            0.00584,
            0.0026
          ],
          [
            0.003,
            0.004
          ],
          [
            -0.003,
            0.004
          ],
          [
            -0.00584,
            0.0026
          ],
          [
            -0.00584,
            -0.004
          ]
        ]
      },
      "depth": 0.014,
      "clearance": [
        0.00025,
        0.00025
      ],
      "mating_force": 20.0,
      "damage_force": 70.0,
      "latch": true,
      "chamfer": 0.0003,
      "plug_chamfer": 0.0002,
      "mass": 0.008,
      "colour": [
        0.85,
        0.7,
        0.1
      ],
      "symmetry": null,
      "retention_force": 50.0,
      "side_force_limit": 30.0,
      "bending_limit": 1.0,
      "body": [
        0.013,
        0.0095
      ]
    },
    {
      "name": "usb_a",
      "description": "a USB Type-A plug",
      "outline": {
        "rectangle": [
          0.012,
          0.0045
        ],
        "circle": null,
        "polygon": null
      },
      "depth": 0.0087,
      "clearance": [
        0.0005,
        0.0006
      ],
      "mating_force": 20.0,
      "damage_force": 70.0,
      "latch": true,
      "chamfer": 0.0004,
      "plug_chamfer": 0.0001,
      "mass": 0.01,
      "colour": [
        0.16,
        0.16,
        0.17
      ],
      "symmetry": 1,
      "retention_force": 10.0,
      "side_force_limit": 30.0,
      "bending_limit": 1.0,
      "body": [
        0.016,
        0.008
      ]
    },
    {
      "name": "usb_c",
      "description": "a USB Type-C plug, which goes in either way up",
      "outline": {
        "rectangle": null,
        "circle": null,
        "polygon": [
          [
            0.004125,
            -0.0005
          ],
          [
            0.004125,
            0.0005
          ],
          [
            0.003425,
            0.0012
          ],
          [
            -0.003425,
            0.0012
          ],
          [
            -0.004125,
            0.0005
          ],
          [
            -0.004125,
            -0.0005
          ],
          [
            -0.003425,
            -0.0012
          ],
          [
            0.003425,
            -0.0012
          ]
        ]
      },
      "depth": 0.0062,
      "clearance": [
        0.00015,
        0.0002
      ],
      "mating_force": 12.0,
      "damage_force": 50.0,
      "latch": true,
      "chamfer": 0.0002,
      "plug_chamfer": 0.0002,
      "mass": 0.006,
      "colour": [
        0.88,
        0.88,
        0.86
      ],
      "symmetry": null,
      "retention_force": 12.0,
      "side_force_limit": 20.0,
      "bending_limit": 0.75,
      "body": [
        0.012,
        0.0065
      ]
    },
    {
      "name": "peg",
      "description": "a round steel peg with no latch, which seats against a light spring",
      "outline": {
        "rectangle": null,
        "circle": 0.008,
        "polygon": null
      },
      "depth": 0.02,
      "clearance": [
        0.0001,
        0.0001
      ],
      "mating_force": 3.0,
      "damage_force": 80.0,
      "latch": false,
      "chamfer": 0.0003,
      "plug_chamfer": 0.0002,
      "mass": 0.025,
      "colour": [
        0.55,
        0.57,
        0.6
      ],
      "symmetry": null,
      "retention_force": null,
      "side_force_limit": 40.0,
      "bending_limit": 1.5,
      "body": [
        0.01,
        0.01
      ]
    }
  ],
  "ports": [],
  "friction": [
    0.2,
    0.6
  ],
  "home": null,
  "layout": {
    "board_position": 0.0,
    "board_yaw_deg": 0.0,
    "card_slide": 0.0,
    "adapter_slide": 0.0,
    "start_joints": 0.0
  },
  "errors": {
    "socket_position": 0.002,
    "socket_orientation_deg": 2.0,
    "grasp_position": 0.001,
    "grasp_orientation_deg": 1.0
  },
  "noise": {
    "force": 0.2,
    "torque": 0.02,
    "joint": 2e-05,
    "force_bias": 2.0,
    "torque_bias": 0.1,
    "force_drift": 0.02,
    "torque_drift": 0.001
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
  "scoring": "rack",
  "cameras": null,
  "arm": {
    "name": "ur5e",
    "description": "Universal Robots' UR5e, with six joints",
    "model": "shipped:ur5e.xml",
    "flange": "attachment_site",
    "home": [
      3.4,
      -1.4,
      -1.8,
      -0.8,
      1.55,
      3.3
    ],
    "panel_offset": [
      0.0,
      0.0,
      0.0
    ],
    "max_joint_speed": 3.14159
  },
  "panel": {
    "tilt_deg": [
      0.0,
      90.0
    ],
    "position": 0.05,
    "yaw_deg": 10.0,
    "roll_deg": 5.0,
    "reach": 0.5,
    "sideways": 0.0,
    "heading_deg": 0.0,
    "height": 0.42,
    "occupied": 0.4,
    "start_distance": 0.06,
    "start_position": 0.015
  },
  "cable": {
    "pull": [
      1.0,
      5.0
    ],
    "stiffness": [
      0.0002,
      0.006
    ]
  },
  "grip": [
    50.0,
    80.0
  ],
  "latency": [
    0.0,
    0.04
  ],
  "clearance_scale": 1.0,
  "appearance": {
    "lighting": false,
    "colours": false
  }
}
