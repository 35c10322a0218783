# What was in force during a recording.
std_msgs/Header header
# The version of the recording format.
uint32 version
# Texts by name, such as "board", "robot", "settings" and "axioms".
diagnostic_msgs/KeyValue[] entries
