# Rings and pegs in the board frame, from the camera frame that has this stamp.
std_msgs/Header header
Ring[] rings
Peg[] pegs
Tool[] tools
# True while something hides the board. The arms wait, and go on by themselves.
bool blocked
# Why this scene cannot be trusted, or empty. The arms hold until they are told to go on.
string problem
# The camera's optical frame, levelled on the board, from which the scene was measured.
geometry_msgs/Pose[<=1] camera
