std_msgs/Header header
uint32 id
# Such as "move(psm1,ring,red)".
string action
# The actions that must succeed first. The controller keeps the request until they have.
uint32[] after
