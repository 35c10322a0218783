std_msgs/Header header
uint32 id
# Such as "move(psm1,ring,red)".
string action
