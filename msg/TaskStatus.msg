# The planner's heartbeat. The arms move only while it is fresh and its state is running.
std_msgs/Header header
# waiting, running, paused, succeeded, failed or aborted.
string state
string reason
# For a task that failed, one word for the kind of failure.
string cause
string[] running
uint32 actions_done
uint32 actions_left
uint32 handovers
uint32 replans
# Requests up to this id are no longer wanted.
uint32 withdrawn
