# The embedded simulator: two Classic PSMs with Large Needle Drivers, and a RealSense-like camera.
# Poses are in the board frame, with quaternions as x, y, z, w. Units are metres and radians.
version: 1
simulated: true
# The node that the launch starts to stand for the robot.
simulator: simulator

# Topics are under the simulator node's name, so that a simulated run cannot reach a real arm.
arms:
  psm1:
    namespace: simulator/PSM1
    base: {position: [0.08, 0.0, 0.12], orientation: [0, 0, 0, 1]}
    park: [0.05, 0.02, 0.04]
  psm2:
    namespace: simulator/PSM2
    base: {position: [-0.08, 0.0, 0.12], orientation: [0, 0, 1, 0]}
    park: [-0.05, 0.02, 0.04]

camera:
  colour_topic: simulator/camera/color/image_raw
  depth_topic: simulator/camera/aligned_depth_to_color/image_raw
  info_topic: simulator/camera/color/camera_info
  # The optical frame: x right, y down, z forward.
  pose: {position: [0.0, -0.177, 0.177], orientation: [-0.9238795, 0, 0, 0.3826834]}

tool:
  # From the remote centre to the wrist is the insertion joint's value plus this.
  insertion_offset: -0.0156
  wrist_length: 0.0091
  jaw_length: 0.0102
  # From the jaw hinge to where the jaws hold a ring's tube.
  pinch_depth: 0.0091
  shaft_diameter: 0.008
  wrist_diameter: 0.006
  joint_limits:
    yaw: [-1.588, 1.588]
    pitch: [-0.925025, 0.925025]
    insertion: [0.0, 0.24]
    roll: [-4.53786, 4.53786]
    wrist_pitch: [-1.39626, 1.39626]
    wrist_yaw: [-1.39626, 1.39626]
  # The full opening. Zero is just closed, and a negative angle squeezes.
  jaw_limits: [-0.698, 1.396]
  jaw_open: 0.698
  jaw_grip: -0.349
