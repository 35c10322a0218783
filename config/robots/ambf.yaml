# The AMBF Surgical Robotics Challenge, 2.0 or later, with its launch_crtk_interface.py running.
version: 1
extends: sim
simulator: null

protocol:
  setpoints: false
  jaw_feedback: false
  # A command is the angle of each finger, and both start at 0.5.
  jaw_per_command: 2.0
  initial_jaw: 1.0

# `calibrate` measures where the bases and the camera really are.
arms:
  psm1: {namespace: /CRTK/psm1}
  psm2: {namespace: /CRTK/psm2}

camera:
  colour_topic: /ambf/env/cameras/cameraL/ImageData
  depth_topic: /ambf/env/cameras/cameraL/DepthData
  # AMBF sends no camera info. Recordings store one here, made from `cloud`.
  info_topic: /ambf/env/cameras/cameraL/camera_info
  cloud: {width: 640, height: 480, vertical_field: 0.5236}
  # The image and the cloud are stamped separately.
  max_skew: 0.03

tool:
  insertion_offset: -0.0229
  wrist_length: 0.009
  jaw_limits: [0.0, 1.396]
  jaw_grip: 0.0
