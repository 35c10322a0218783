# The arm controller's heartbeat.
std_msgs/Header header
# The input that is absent or too old to move by. Empty when the controller is ready.
string waiting_for
