# The simulator's verdict when the task ends, from the true state. No robot node reads it.
std_msgs/Header header
bool success
string[] rings
# For each ring, the peg that it is on, or empty.
string[] pegs
string[] collisions
