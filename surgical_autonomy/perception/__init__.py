"""From a camera frame and the arms' kinematics to the scene and its fluents."""
