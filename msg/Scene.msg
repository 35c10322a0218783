# Rings and pegs in the board frame, from the camera frame that has this stamp.
std_msgs/Header header
Ring[] rings
Peg[] pegs
