# Sent when an action starts and when it ends.
std_msgs/Header header
uint32 id
string action
# running, succeeded, failed, interrupted, or cancelled before it began.
string state
string reason
