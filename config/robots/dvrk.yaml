# A da Vinci Research Kit, release 2.2 to 2.4, with a RealSense. To change it, write a file that
# begins with `extends: dvrk` and gives only what differs. The tool's sizes are those in sim.yaml.
version: 1
extends: sim
simulated: false
simulator: null
speed: 0.25

protocol:
  operating_state: true
  teleoperation_topics: [/console/teleop/enabled]

# `calibrate` measures where the bases and the camera really are.
arms:
  psm1: {namespace: /PSM1, variant: classic}
  psm2:
    namespace: /PSM2
    variant: classic
    base: {orientation: [0, 0, 0, 1]}

camera:
  colour_topic: /camera/camera/color/image_raw
  depth_topic: /camera/camera/aligned_depth_to_color/image_raw
  info_topic: /camera/camera/color/camera_info

# What each kind of arm and instrument changes in `tool`.
variants:
  classic:
    type: "LARGE_NEEDLE_DRIVER:400006"
  classic_with_long_tool:
    type: "LARGE_NEEDLE_DRIVER:420006"
    insertion_offset: 0.0352
    jaw_limits: [-0.349, 1.396]
  si:
    type: "LARGE_NEEDLE_DRIVER:420006"
    joint_limits: {yaw: [-2.964, 2.964], pitch: [-1.265, 1.301], insertion: [0.0, 0.29]}
    jaw_limits: [-0.349, 1.396]
