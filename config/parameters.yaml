# Every setting and its default, by node. Units are metres, seconds and radians.
# To change some, put just those in a file of the same shape, and pass it as params_file:=FILE to
# the launch or --params-file FILE to a command.
version: 1

perception:
  ros__parameters:
    # A pixel counts toward a ring if it is this colourful and bright (0 to 1), and its hue is
    # within hue_tolerance degrees of the ring's.
    min_saturation: 0.4
    min_brightness: 0.12
    hue_tolerance: 20.0
    # How far a peg may stand from its place in the board file.
    peg_search_radius: 0.006
    # How near a gripper must be to count as at something. A ring that slips must go twice as far.
    at_distance: 0.003
    # A ring is gone once its place has been in plain view, and empty, for this long.
    forget_after: 0.5
    # Estimate from the images how far each arm's jaws are from where it reports them. An arm that
    # seems further off than max_correction is not trusted, and holds.
    correct_arms: true
    max_correction: 0.012

task_planner:
  ros__parameters:
    # One action at a time, instead of both arms at once.
    sequential: false
    # How many of an arm's actions may be sent beyond the first that the camera has yet to confirm.
    # With 0, each action ends at rest and waits for a frame.
    look_ahead: 3
    plan_timeout: 10.0
    # How long an action may take, and how long its effect may then take to show.
    action_timeout: 60.0
    effect_timeout: 1.0
    # The task fails after this many replans with no further ring placed.
    max_retries: 5
    # The task pauses when the fluents or the controller's heartbeat are older than this.
    input_timeout: 0.45
    # How long `step` shows an action before it runs.
    step_preview: 1.5

arm_controller:
  ros__parameters:
    rate: 100.0
    # Limits on the jaw hinge and the tips, as vector norms.
    max_speed: 0.1
    max_acceleration: 0.5
    # Braking can take up to 2 * max_acceleration / max_jerk seconds to lower the speed.
    max_jerk: 20.0
    max_turn_rate: 2.5
    max_jaw_rate: 5.0
    # How far above the pegs' tops a gripper travels.
    travel_clearance: 0.009
    # The guard's least gap between the two tools. Paths are planned with twice as much.
    min_arm_gap: 0.002
    # How far a gripper may go beyond its arm's region, and above the board.
    workspace_margin: 0.015
    workspace_height: 0.1
    max_tracking_error: 0.005
    # The arms hold when their state, the scene or the planner's heartbeat is older than this.
    feedback_timeout: 0.12
    scene_timeout: 0.41
    heartbeat_timeout: 0.12

recorder:
  ros__parameters:
    # Colour frames are JPEG of this quality, or PNG if lossless. Depth is always lossless.
    colour_quality: 95
    lossless_colour: false
    # Further topics to record, of any type.
    extra_topics: []

simulator:
  ros__parameters:
    camera_rate: 10.0
    image_width: 640
    image_height: 480
    vertical_field: 0.5236
    # Anything nearer to the camera than this has no depth.
    nearest_range: 0.0
    # The scorer's limit for a tool pressing a peg or the board, in newtons.
    collision_force: 3.0
    conditions:
      nominal:
        # Standard deviations: in levels of 255, and in metres at a range of 0.25 m.
        colour_noise: 3.0
        depth_noise: 0.0003
      realistic:
        colour_noise: 3.0
        # A RealSense D405. Pixels this near to each other share their depth noise.
        depth_noise: 0.00065
        depth_noise_spread: 1.0
        # The share of pixels with no depth, and of those at an edge with a false one.
        depth_holes: 0.03
        false_edges: 0.5
        # What the second lens, this far to the right, cannot see has no depth.
        stereo_baseline: 0.018
        # The least and the most time from a frame's stamp to its delivery.
        image_delay: [0.03, 0.08]
        # The light swings up and down by this share. Each colour is off by up to colour_cast.
        brightness_change: 0.4
        colour_cast: 0.15
        shiny_tools: true
        # How many things in the rings' colours lie beside the board.
        clutter: 8
        # The mean distance of each arm's jaws from where it reports them.
        tip_error: 0.003
        # The camera is off by exactly this much, and the board by up to this much.
        camera_shift: 0.001
        camera_turn: 0.008727
        board_shift: 0.005
        board_turn: 0.08727
      disturbed:
        extends: realistic
        # From one up to this many in an episode.
        mishaps: 2
