std_msgs/Header header
PlanStep[] steps
# Why a new plan was needed.
string reason
# Time taken by search and check.
float64 plan_ms
