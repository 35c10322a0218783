std_msgs/Header header
PlanStep[] steps
# Why a new plan was needed.
string reason
# Time taken by search and check.
float64 plan_ms
# False if the search ran out of time before it could prove that no plan is shorter.
bool shortest
