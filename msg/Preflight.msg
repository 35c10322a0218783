# The checks of `doctor`. The first start waits for all of them to pass.
std_msgs/Header header
Check[] checks
